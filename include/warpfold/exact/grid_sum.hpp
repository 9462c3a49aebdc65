// A sum that does not depend on its order, in one pass: each term is rounded to a fixed grid, and integers are added.
#pragma once

#include "warpfold/exact/bounds.hpp"

namespace warpfold::exact {

/// high + low
struct two_doubles {
  double high;
  double low;
};

/// x × 2^exponent, in two steps, since the power itself may be out of range. It rounds to nearest.
WARPFOLD_INLINE double times_power(double x, int exponent) {
  const int held = larger_of(-2044, smaller_of(exponent, 2044));
  return multiply(multiply(x, power_of_two(held / 2)), power_of_two(held - held / 2));
}

/// ⌊log2 |x|⌋. Zero counts as the least subnormal, and what is not finite as just past the largest value.
WARPFOLD_INLINE int exponent_of(double x) {
  const decomposed<double> parts = decompose(x);
  return parts.position + format<double>::min_exponent + bit_length(static_cast<uint64>(parts.magnitude) | 1) - 1;
}

/// Of up to 2^14 terms, each below 4 × `scale`, which is a power of two. The grid is 2^−46 of that, or if `Fine` 2^−94.
/// All zeros is the empty sum.
///
/// A small term plus a large constant is rounded to the constant's last place, and its bits then count those places.
template <bool Fine>
struct grid_sum {
  uint64 places[Fine ? 2 : 1];

  WARPFOLD_INLINE void include(double scale, double a, double b = 1) {
    const double moved = multiply_add(a, b, coarse * scale);
    places[0] += bits_of(moved);
    if constexpr (Fine) places[1] += bits_of(add(multiply_add(a, b, subtract(coarse * scale, moved)), fine * scale));
  }

  WARPFOLD_INLINE void merge(const grid_sum& other) {
    places[0] += other.places[0];
    if constexpr (Fine) places[1] += other.places[1];
  }

  WARPFOLD_INLINE two_doubles value(double scale, int terms) const {
    const auto steps = static_cast<int64>(places[0] - static_cast<uint64>(terms) * bits_of(coarse * scale));
    if constexpr (Fine) {
      const auto rest = static_cast<int64>(places[1] - static_cast<uint64>(terms) * bits_of(fine * scale));
      return {multiply(static_cast<double>(steps & ~1023), 0x1p-46 * scale),
              multiply(static_cast<double>((steps & 1023) * (int64{1} << 48) + rest), 0x1p-94 * scale)};
    } else {
      return {multiply(static_cast<double>(steps), 0x1p-46 * scale), 0};
    }
  }

  WARPFOLD_INLINE double nearest(double scale, int terms) const {
    const two_doubles sum = value(scale, terms);
    return Fine ? add(sum.high, sum.low) : sum.high;
  }

 private:
  static constexpr double coarse = 0x1.8p6;
  static constexpr double fine = 0x1.8p-42;
};

}  // namespace warpfold::exact
