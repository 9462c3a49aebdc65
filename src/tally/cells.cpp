// Merging and checking states.
#include "tally/cells.hpp"

#include <algorithm>

#include "call/checks.hpp"
#include "dispatch/conversion.hpp"

namespace warpfold::tally {
namespace {

constexpr int64 most_cells = int64{1} << 22;  // so that an int counts the words, as MPI's must
/// Any word of a state that is adopted is below this, so that no carry overflows.
constexpr int64 word_limit = max_count + (int64{1} << 61);

}  // namespace

std::string kind_text(call::element type, const std::vector<int64>& shape) {
  return std::format("{} of shape {}", dispatch::name_of(type),
                     call::shape_text(shape.data(), static_cast<int>(shape.size())));
}

cells::cells(call::element type, const std::vector<int64>& shape) : kind_(kind_text(type, shape)) {
  if (!is_real(type) && type != call::element::int32 && type != call::element::int64) {
    refuse<dispatch::type_error>("the type is {}; expected a float type, int32 or int64", dispatch::name_of(type));
  }
  uint32 hash = 0;
  bool fits = shape.size() < call::view::max_rank;
  for (const int64 extent : shape) {
    fits = fits && extent >= 0 && extent <= most_cells && (count_ *= extent) <= most_cells;
    hash = mixed(hash, extent);
  }
  if (!fits) refuse("there is no accumulator for {}; expected at most 7 axes and 2^22 cells", kind_);
  layout_ = layout_of(&dispatch::carrier_of(type));
  pitch_ = first_sum + int64{2} * layout_.size();
  signature_ = format_version << 36 | static_cast<int64>(type) << 32 | hash;
}

std::vector<int64> cells::empty_state() const {
  std::vector<int64> made{1, signature_};
  made.resize(size());
  return made;
}

void cells::add(int64* state, const int64* other) const {
  // Two counts of max_count would overflow, and settle() refuses what they wrap to.
  for (int64 i = header_size; i < size(); ++i)
    state[i] = static_cast<int64>(static_cast<uint64>(state[i]) + static_cast<uint64>(other[i]));
}

void cells::settle(int64* state) const {
  state[parts] = 1;
  state[signatures] = signature_;
  for (int64* own = state + header_size; own != state + size(); own += pitch_) {
    if (int128{static_cast<uint64>(own[value_count])} + static_cast<uint64>(own[product_count]) > max_count)
      refuse<std::overflow_error>("it would hold more than 2^62 elements");
    for (int64* sum : {own + first_sum, own + first_sum + layout_.size()}) {
      int64* counters = sum + layout_.digits;
      if (std::any_of(counters, sum + layout_.size(), [](int64 each) { return each != 0; }))
        std::fill(sum, counters, 0);
      carry(sum, layout_);
    }
  }
}

/// Of a settled cell. No term is larger than 2^−34 of the top digit's weight.
bool cells::is_possible(const int64* own) const {
  const auto is_sum_of = [&](const int64* sum, int64 terms, bool are_squares) {
    const int64* counters = sum + layout_.digits;
    const int64 reach = (terms >> 32) + 1;
    const auto is_zero = [](int64 word) { return word == 0; };
    return std::min({counters[0], counters[1], counters[2]}) >= 0 &&
           int128{counters[0]} + counters[1] + counters[2] <= (layout_.fraction > 0 ? terms : 0) &&
           counters[-1] >= (are_squares ? 0 : -reach) && counters[-1] < reach &&
           (terms > 0 || std::all_of(sum, counters, is_zero));
  };
  return is_sum_of(own + first_sum, own[value_count] + own[product_count], false) &&
         is_sum_of(own + first_sum + layout_.size(), own[value_count], true);
}

std::vector<int64> cells::adopt(const int64* words, int64 count) const {
  if (count != size()) refuse("the state has {} words; expected {}, for {}", count, size(), kind_);
  if (words == nullptr) refuse("the state is a null pointer");
  if (words[parts] < 1 || int128{words[parts]} * signature_ != words[signatures])
    refuse("the state is not that of an accumulator for {}, nor a sum of such states", kind_);
  std::vector<int64> made(words, words + count);
  bool is_sound =
      std::all_of(words + header_size, words + count, [](int64 x) { return x > -word_limit && x < word_limit; });
  for (int64 i = header_size; i < count; i += pitch_)
    is_sound &= words[i + value_count] >= 0 && words[i + product_count] >= 0;
  if (is_sound) settle(made.data());
  for (int64 i = header_size; i < count && is_sound; i += pitch_) is_sound = is_possible(&made[i]);
  if (!is_sound) refuse("the state is damaged: no elements have such counts and sums");
  return made;
}

}  // namespace warpfold::tally
