// Quotients and square roots of exact numbers. They stay symbolic until they are rounded.
//
// An estimate from the leading bits leaves two candidates, and one exact comparison with the midpoint
// between them decides. So no long number is ever divided.
#pragma once

#include "warpfold/exact/arithmetic.hpp"
#include "warpfold/exact/number.hpp"

namespace warpfold::exact {

/// above / below. The denominator is positive.
template <class Crew>
struct quotient {
  number<Crew> above;
  number<Crew> below;
};

/// ±√square
template <class Crew>
struct root {
  quotient<Crew> square;
  bool negative;
};

template <class Crew>
WARPFOLD_INLINE quotient<Crew> operator/(const number<Crew>& a, const number<Crew>& b) {
  return {a, b};
}

template <class Crew>
WARPFOLD_INLINE root<Crew> square_root(const quotient<Crew>& x) {
  return {x, false};
}

template <class Crew>
WARPFOLD_INLINE root<Crew> square_root(const number<Crew>& x) {
  return square_root(x / constant(1, x));
}

template <class Crew>
WARPFOLD_INLINE root<Crew> operator/(const number<Crew>& a, const root<Crew>& b) {
  return {a * a * b.square.below / b.square.above, (a.sign() < 0) != b.negative};
}

// These estimates are a guess in doubles and a step of Newton's method. In any rounding mode, each
// adds a relative error below 2^−59.

/// residual / slope, for a residual below 2^94, to within 2.
WARPFOLD_INLINE uint64 newton_step(int128 residual, double slope) {
  const auto scaled = static_cast<double>(static_cast<int64>(residual >> 32));
  return static_cast<uint64>(static_cast<int64>(quotient_up(scaled * 0x1p32, slope)));
}

WARPFOLD_FUNCTION leading_bits estimate_quotient(const leading_bits& a, const leading_bits& b) {
  const auto divisor = static_cast<double>(b.significand);
  const auto guess = static_cast<uint64>(quotient_up(static_cast<double>(a.significand), divisor) * 0x1p62);
  const auto residual = static_cast<int128>((uint128{a.significand} << 62) - uint128{guess} * b.significand);
  return leading_bits::of(guess + newton_step(residual, divisor), a.exponent - b.exponent - 62, true, a.negative);
}

WARPFOLD_FUNCTION leading_bits estimate_root(const leading_bits& x, bool negative) {
  const int shift = 62 - (x.exponent & 1);
  const double near = root_up(static_cast<double>(x.significand) * (shift == 62 ? 0x1p62 : 0x1p61));
  const auto guess = static_cast<uint64>(near);
  const auto residual = static_cast<int128>((uint128{x.significand} << shift) - uint128{guess} * guess);
  return leading_bits::of(guess + newton_step(residual, 2 * near), (x.exponent - shift) / 2, true, negative);
}

/// Rounds a value that is within 2^−57 of `estimate`, relatively. `side_of(midpoint)` is the sign of
/// the value's magnitude less the midpoint.
template <class Result, class Crew, class Side>
WARPFOLD_INLINE Result round_near(const leading_bits& estimate, const number<Crew>& like, const Side& side_of) {
  if (estimate.above() < format<Result>::min_exponent - 1 || estimate.above() > format<Result>::max_exponent) {
    return round_to<Result>(estimate);
  }
  const int unit = estimate.unit<Result>();
  const int dropped = unit - estimate.exponent;
  // The estimate is within 128 units of its own last place, so far from a midpoint it is enough.
  const uint64 half = uint64{1} << (smaller_of(dropped, 64) - 1);
  if (dropped <= 64 && (estimate.significand & (2 * half - 1)) - (half - 128) > 256) return round_to<Result>(estimate);
  const auto kept = static_cast<int64>(dropped < 64 ? estimate.significand >> dropped : 0);
  const int side = side_of(like.scaled(2 * kept + 1, unit - 1));
  // The midpoint itself, or a quarter of a unit to that side of it, rounds as the value does.
  return round_to<Result>(
      leading_bits::of(static_cast<uint64>(4 * kept + 2 + side), unit - 2, false, estimate.negative));
}

template <class Result, class Crew>
WARPFOLD_FUNCTION Result round_to(const quotient<Crew>& x) {
  if (is_zero(x.above)) return {};
  const int sign = x.above.sign();
  return round_near<Result>(
      estimate_quotient(x.above.leading(), x.below.leading()), x.above,
      [&](const number<Crew>& midpoint) { return sign * x.above.plus(-sign, midpoint * x.below).sign(); });
}

template <class Result, class Crew>
WARPFOLD_FUNCTION Result round_to(const root<Crew>& x) {
  const quotient<Crew>& square = x.square;
  if (is_zero(square.above)) return {};
  const leading_bits estimate = estimate_quotient(square.above.leading(), square.below.leading());
  return round_near<Result>(estimate_root(estimate, x.negative), square.above, [&](const number<Crew>& midpoint) {
    return (square.above - midpoint * midpoint * square.below).sign();
  });
}

}  // namespace warpfold::exact
