// Arithmetic on enclosures: each result encloses the real result, or holds a NaN and says nothing.
//
// Where no step rounds, the bounds stay equal, so exact ties and zeros survive a formula.
#pragma once

#include "warpfold/exact/enclosure.hpp"

namespace warpfold::exact {

using bounds = interval<double>;
using headed_bounds = headed_interval<double>;

/// For an exponent from −1022 to 1023.
WARPFOLD_INLINE double power_of_two(int exponent) {
  return copy_bits<double>(static_cast<uint64>(exponent + 1023) << 52);
}

WARPFOLD_INLINE bounds unbounded() {
  constexpr uint64 bits = format<double>::infinity;
  return {copy_bits<double>(bits), copy_bits<double>(bits)};
}

/// Either kind of enclosure, from a head and bounds on the rest.
template <class Bounds>
WARPFOLD_INLINE Bounds enclose(double head, const bounds& tail = {}) {
  if constexpr (is_same<Bounds, bounds>) {
    return {add_up(head, tail.upper), subtract_up(tail.negated_lower, head)};
  } else {
    return {head, tail};
  }
}

WARPFOLD_INLINE bounds flatten(const bounds& x) { return x; }
WARPFOLD_INLINE bounds flatten(const headed_bounds& x) { return enclose<bounds>(x.head, x.tail); }

/// Where a sum shows its non-finite terms.
WARPFOLD_INLINE double leading_value(const bounds& x) { return x.upper; }
WARPFOLD_INLINE double leading_value(const headed_bounds& x) { return x.head; }

WARPFOLD_INLINE bounds& tail_of(bounds& x) { return x; }
WARPFOLD_INLINE bounds& tail_of(headed_bounds& x) { return x.tail; }

WARPFOLD_INLINE bool is_bounded(const bounds& x) { return is_finite(x.upper) && is_finite(x.negated_lower); }
WARPFOLD_INLINE bool is_bounded(const headed_bounds& x) { return is_finite(x.head) && is_bounded(x.tail); }

/// Whether it is certainly zero.
WARPFOLD_INLINE bool is_zero(const bounds& x) { return x.upper == 0 && x.negated_lower == 0; }
WARPFOLD_INLINE bool is_zero(const headed_bounds& x) { return is_zero(flatten(x)); }

/// An integer below 2^53, as the same kind of number as `like`.
WARPFOLD_INLINE bounds constant(int64 value, const bounds& /*like*/) {
  return {static_cast<double>(value), static_cast<double>(-value)};
}
WARPFOLD_INLINE headed_bounds constant(int64 value, const headed_bounds& /*like*/) {
  return {static_cast<double>(value), {}};
}

// Plain bounds.

WARPFOLD_INLINE bounds operator-(const bounds& x) { return {x.negated_lower, x.upper}; }

WARPFOLD_INLINE bounds operator+(bounds a, const bounds& b) {
  a.merge(b);
  return a;
}

WARPFOLD_INLINE bounds operator-(const bounds& a, const bounds& b) { return a + -b; }

WARPFOLD_INLINE bounds operator*(double a, const bounds& b) {
  const bounds factor = a < 0 ? -b : b;
  return {multiply_up(absolute(a), factor.upper), multiply_up(absolute(a), factor.negated_lower)};
}

WARPFOLD_FUNCTION bounds operator*(const bounds& a, const bounds& b) {
  const auto most = [](double x, double y) { return x > y || is_nan(x) ? x : y; };
  const bounds high = a.upper * b;
  const bounds low = -a.negated_lower * b;
  return {most(high.upper, low.upper), most(high.negated_lower, low.negated_lower)};
}

/// Says nothing unless the divisor is certainly positive.
WARPFOLD_FUNCTION bounds operator/(const bounds& a, const bounds& b) {
  const double least = -b.negated_lower;
  const bool positive = least > 0 && b.upper >= least;  // false for a NaN
  if (!positive) return unbounded();
  const auto divided = [&](double bound) { return quotient_up(bound, bound < 0 ? b.upper : least); };
  return {divided(a.upper), divided(a.negated_lower)};
}

/// Of a real number that is not negative. With x ≥ l and √x ≤ u, √x = x / √x ≥ l / u.
WARPFOLD_FUNCTION bounds square_root(const bounds& x) {
  const double upper = root_up(x.upper);
  return {upper, x.negated_lower >= 0 ? 0 : quotient_up(x.negated_lower, upper)};
}

// Headed bounds. A quotient or root takes any close double as its head, and bounds what that misses.

WARPFOLD_FUNCTION headed_bounds operator-(headed_bounds a, const headed_bounds& b) {
  a.merge({-b.head, -b.tail});
  return a;
}

WARPFOLD_FUNCTION headed_bounds operator*(double a, const headed_bounds& b) {
  const double head = multiply(a, b.head);
  bounds missed{-head, head};
  missed.include(a, b.head);
  return {head, missed + a * b.tail};
}

WARPFOLD_FUNCTION headed_bounds operator*(const headed_bounds& a, const headed_bounds& b) {
  headed_bounds product = a.head * b;
  product.tail.merge(a.tail * flatten(b));
  return product;
}

WARPFOLD_FUNCTION headed_bounds operator/(const headed_bounds& a, const headed_bounds& b) {
  const bounds divisor = flatten(b);
  const double head = quotient_up(flatten(a).upper, divisor.upper);
  return {head, flatten(a - head * b) / divisor};
}

/// √x − h = (x − h²) / (√x + h)
WARPFOLD_FUNCTION headed_bounds square_root(const headed_bounds& x) {
  if (is_zero(x)) return {};
  const bounds root = square_root(flatten(x));
  const headed_bounds head{root.upper, {}};
  return {head.head, flatten(x - head.head * head) / (root + flatten(head))};
}

/// Encloses a real number given by at least 63 leading bits. Nothing here rounds.
template <class Bounds>
WARPFOLD_FUNCTION Bounds enclose_leading(const leading_bits& x) {
  if (x.significand == 0) return {};
  if (x.exponent < -1000 || x.exponent > 900) return enclose<Bounds>(0, unbounded());
  const auto scaled = [&](uint64 part) { return static_cast<double>(part) * power_of_two(x.exponent); };
  constexpr uint64 spare = 1 << 11;  // the part of a significand that a double does not hold
  const uint64 rest = x.significand % spare;
  const uint64 most = rest + (x.inexact ? 2 : 0);
  const bounds tail =
      is_same<Bounds, bounds> ? bounds{scaled(divide_up(most, spare) * spare), 0} : bounds{scaled(most), -scaled(rest)};
  const double head = scaled(x.significand - rest);
  return x.negative ? enclose<Bounds>(-head, -tail) : enclose<Bounds>(head, tail);
}

}  // namespace warpfold::exact
