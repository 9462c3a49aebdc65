// Moving digits between layouts.
#include "tally/words.hpp"

#include <algorithm>

#include "call/search.hpp"

namespace warpfold::tally {
namespace {

constexpr sum_layout wide = sum_layout::of<double>();

}  // namespace

sum_layout layout_of(const call::dtype* type) {
  sum_layout found{};
  const auto use = [&](auto value) { found = sum_layout::of<decltype(value)>(); };
  call::with_type(type, use, type_list<float16, bfloat16, float, double, int32, int64>{});
  return found;
}

void add(int64* sum, sum_layout layout, const int64* other, sum_layout narrower) {
  for (int word = 0; word < narrower.size(); ++word) sum[layout.place_of(word, narrower)] += other[word];
  carry(sum, layout);
}

void add(int64* sum, sum_layout layout, const wide_sum& other, bool rounds_up) {
  for (int word = layout.digits; word < layout.size(); ++word) sum[word] += other.limbs[wide.place_of(word, layout)];
  if (other.non_finite_sum() != 0) return;  // its digits mean nothing
  const int64* lowest = other.limbs + wide.place_of(0, layout);
  for (int digit = 0; digit + 1 < layout.digits; ++digit) sum[digit] += lowest[digit];
  sum[layout.digits - 1] += static_cast<int32>(lowest[layout.digits - 1]);  // any above it only extend its sign
  if (rounds_up && std::any_of(other.limbs, lowest, [](int64 digit) { return digit != 0; })) ++sum[0];
  carry(sum, layout);
}

wide_sum widened(const int64* sum, sum_layout layout) {
  wide_sum made{};
  for (int word = 0; word < layout.size(); ++word) made.limbs[wide.place_of(word, layout)] = sum[word];
  return made;
}

}  // namespace warpfold::tally
