// The last step of a norm that divides: (x − centre) / divisor, with factors from the row's summary.
#pragma once

#include "warpfold/ops/summary.hpp"

namespace warpfold::ops {

/// 1 / √x to 34 bits, by Newton's method, from a guess that halves and negates the exponent. For 0 it is over 2^500.
WARPFOLD_INLINE double inverse_root(double x) {
  auto y = copy_bits<double>(0x5fe6'eb50'0000'0000 - (exact::bits_of(x) >> 33 << 32));
  const double half = exact::multiply(x, -0.5);
  for (int step = 0; step < 3; ++step) y = exact::multiply(y, exact::multiply_add(exact::multiply(half, y), y, 1.5));
  return y;
}

/// The divisor is the mass, its root, or the root of its mean plus an epsilon. A first factor, which is a power of two,
/// keeps the distance from the centre and the second factor in range.
template <class Real, int Degree, bool Averages, bool Centres>
class linear_scaling {
 public:
  WARPFOLD_INLINE linear_scaling(const summary& row, double epsilon) {
    if constexpr (is_same<Real, double>) {
      set_from_units(row, epsilon);
    } else {
      set_from_doubles(row, epsilon);
    }
  }

  WARPFOLD_INLINE Real apply(Real x) const {
    if constexpr (Centres) {
      return exact::multiply(exact::subtract(exact::multiply_add(x, first_, exact::negate(high_)), low_), second_);
    } else {
      return exact::multiply(exact::multiply(x, first_), second_);
    }
  }

 private:
  /// The first factor is 1, unless the divisor or the centre is far from that.
  WARPFOLD_INLINE void set_from_doubles(const summary& row, [[maybe_unused]] double epsilon) {
    const double square = Averages      ? exact::multiply_add(row.mass, exact::divide(1, row.count), epsilon)
                          : Degree == 2 ? row.mass
                                        : exact::multiply(row.mass, row.mass);
    const double centre = exact::add(row.centre.high, row.centre.low);
    const double size = Centres ? exact::multiply_add(centre, centre, square) : square;
    const int shift = size > 0x1p128 ? -64 : size < 0x1p-64 ? 64 : 0;
    first_ = copy_bits<float>(static_cast<uint32>(127 + shift) << 23);
    second_ = exact::narrow(exact::multiply(inverse_root(square), exact::power_of_two(-shift)));
    // Only a row of equal values gets so far. Its results must be 0, however small the epsilon is.
    if (Averages && epsilon > 0 && exact::below(0x1p127F, second_)) second_ = 0x1p127F;
    if constexpr (Centres) {
      const double factor = exact::power_of_two(shift);
      high_ = exact::narrow(exact::multiply(centre, factor));
      low_ = exact::narrow(exact::multiply_add(row.centre.low, factor,
                                               exact::multiply_add(row.centre.high, factor, -exact::widen(high_))));
    }
  }

  /// The unit is taken out in two halves.
  WARPFOLD_INLINE void set_from_units(summary row, [[maybe_unused]] double epsilon) {
    double divisor = row.mass;  // NOLINT(misc-const-correctness)
    if constexpr (Averages) {
      if (epsilon > 0) row = row.in_unit<Real>(larger_of<int64>(row.exponent, exact::exponent_of(epsilon) / 2), Degree);
      divisor = exact::add(exact::divide(row.mass, row.count),
                           exact::times_power(epsilon, static_cast<int>(-2 * row.exponent)));
      if (epsilon > 0 && divisor < 0x1p-160) divisor = 0x1p-160;  // equal values again
    }
    // Where one factor will do, a first that scales down would round a subnormal for the second to magnify.
    const int half = row.exponent > 0 && row.exponent < 64 ? 0 : static_cast<int>(row.exponent / 2);
    const int rest = static_cast<int>(row.exponent) - half;
    first_ = exact::power_of_two(-half);
    second_ = exact::divide(exact::power_of_two(-rest), Degree == 2 ? exact::root_of(divisor) : divisor);
    high_ = exact::multiply(row.centre.high, exact::power_of_two(rest));
    low_ = exact::multiply(row.centre.low, exact::power_of_two(rest));
  }

  Real first_;
  Real second_;
  Real high_ = 0;
  Real low_ = 0;
};

}  // namespace warpfold::ops
