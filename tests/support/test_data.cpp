// Making values, and laying them out in memory.
#include "support/checking.hpp"

namespace support {

stored_array::stored_array(route via, const type& of, const reals& values, spacing layout) : of_(of) {
  const auto n = static_cast<long>(values.size());
  const long reach = std::max(n - 1, 0L) * std::abs(layout.stride);
  const long first = first_ = layout.offset + (layout.stride < 0 ? reach : 0);
  // Odd sizes end with their allocation, for the sanitizers.
  host_.assign((layout.offset + reach + 1 + (n % 2 == 0 ? 8 : 0)) * of.size, of.is_float() ? 0xff : 0x7f);
  for (long i = 0; i < n; ++i) {
    // Every other NaN is negative and has a payload.
    const unsigned long bits = std::isnan(values[i]) && i % 2 == 1 ? of.encode(-HUGE_VALL) + 1 : of.encode(values[i]);
    std::memcpy(&host_[(first + i * layout.stride) * of.size], &bits, of.size);
  }
  if (via != route::cpu) device_ = warpfold::device_array<unsigned char>(host_);
  view_ = {(via == route::cpu ? host_.data() : device_.data()) + first * of.size, n, layout.stride};
}

reals stored_array::read() const {
  std::vector<unsigned char> all = device_.size() > 0 ? device_.to_vector() : host_;
  const unsigned char guard = of_.is_float() ? 0xff : 0x7f;
  reals values(view_.size());
  for (long i = 0; i < view_.size(); ++i) {
    unsigned char* place = &all[(first_ + i * view_.stride()) * of_.size];
    unsigned long bits = 0;
    std::memcpy(&bits, place, of_.size);
    std::memset(place, guard, of_.size);
    values[i] = of_.decode(bits);
  }
  EXPECT_EQ(std::count(all.begin(), all.end(), guard), all.size()) << "a guard was written";
  return values;
}

reals any_data::mask(std::size_t n) {
  const int percents[] = {0, 1, 50, 50, 99, 100};
  const int percent = percents[between(0, 5)];
  const int start = between(0, 2) == 0 ? between(0, static_cast<int>(n)) : 0;
  reals made(n);
  for (std::size_t i = start; i < n; ++i)
    made[i] = between(1, 100) > percent ? 0 : between(0, 1) == 0 ? 1 : -(1 << between(0, 7));
  return made;
}

/// Of any width, about zero or far from it. Sometimes the extremes come too, or most values cancel.
reals any_data::integers(std::size_t n) {
  const int width = 8 * of_.size;
  const auto of_bits = [&](int bits) { return static_cast<real>(static_cast<long>(engine_()) >> (64 - bits)); };
  const real centre = between(0, 2) == 0 ? of_bits(width - 1) : 0;
  const int bits = between(0, 3) == 0 ? width : between(1, width);
  reals made(n);
  for (real& x : made) x = centre + of_bits(centre == 0 ? bits : std::min(bits, width - 1));

  const real least = -std::ldexp(1.0L, width - 1);
  const int twist = between(0, 5);
  for (std::size_t i = 0; i < n; ++i) {
    if (twist == 0 && between(0, 3) == 0) made[i] = between(0, 1) == 0 ? least : -1 - least;
    if (twist == 1 && i >= (n + 1) / 2) made[i] = -1 - made[n - 1 - i];
    if (twist == 2 && bits % 4 == 0) made[i] = least;
  }
  return made;
}

}  // namespace support
