// A sum that does not depend on its order, in one pass: each term is rounded to a fixed grid, and integers are added.
#pragma once

#include "warpfold/exact/bounds.hpp"

namespace warpfold::exact {

/// high + low, where low is far the smaller.
struct two_doubles {
  double high;
  double low;
};

/// Knuth's two-sum: what rounding a + b to `sum` dropped.
template <class Real>
WARPFOLD_INLINE Real dropped_from(Real sum, Real a, Real b) {
  const Real of_b = subtract(sum, a);
  return add(subtract(a, subtract(sum, of_b)), subtract(b, of_b));
}

/// x × 2^exponent, in two steps, since the power itself may be out of range. It rounds to nearest.
WARPFOLD_INLINE double times_power(double x, int exponent) {
  const int held = larger_of(-2044, smaller_of(exponent, 2044));
  return multiply(multiply(x, power_of_two(held / 2)), power_of_two(held - held / 2));
}

/// ⌊log2 |x|⌋. Zero counts as the least subnormal, and what is not finite as just past the largest value.
template <class Real>
WARPFOLD_INLINE int exponent_of(Real x) {
  const decomposed<Real> parts = decompose(x);
  return parts.position + format<Real>::min_exponent + bit_length(static_cast<uint64>(parts.magnitude) | 1) - 1;
}

/// Of up to 2^14 terms, each below 4. The grid is 2^−46, or if `Fine` 2^−94. All zeros is the empty sum.
///
/// A small term plus a large constant is rounded to the constant's last place, and its bits then count those places.
template <bool Fine>
struct grid_sum {
  static constexpr int most_terms = 1 << 14;

  uint64 places[Fine ? 2 : 1];

  WARPFOLD_INLINE void include(double a, double b = 1) {
    const double moved = multiply_add(a, b, coarse);
    places[0] += bits_of(moved);
    if constexpr (Fine) places[1] += bits_of(add(multiply_add(a, b, subtract(coarse, moved)), fine));
  }

  WARPFOLD_INLINE void merge(const grid_sum& other) {
    places[0] += other.places[0];
    if constexpr (Fine) places[1] += other.places[1];
  }

  WARPFOLD_INLINE two_doubles value(int terms) const {
    const auto steps = static_cast<int64>(places[0] - static_cast<uint64>(terms) * bits_of(coarse));
    if constexpr (Fine) {
      const auto rest = static_cast<int64>(places[1] - static_cast<uint64>(terms) * bits_of(fine));
      return {multiply(static_cast<double>(steps & ~1023), 0x1p-46),
              multiply(static_cast<double>((steps & 1023) * (int64{1} << 48) + rest), 0x1p-94)};
    } else {
      return {multiply(static_cast<double>(steps), 0x1p-46), 0};
    }
  }

 private:
  static constexpr double coarse = 0x1.8p6;
  static constexpr double fine = 0x1.8p-42;
};

}  // namespace warpfold::exact
