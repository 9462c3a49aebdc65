// The one rounding: an accumulator to the nearest float, ties to even, in integer arithmetic.
#pragma once

#include "warpfold/exact/accumulator.hpp"

namespace warpfold::exact {

/// (significand + ε) × 2^exponent for some ε in [0, 1), which is non-zero if `inexact`.
/// The significand's top bit is set, unless the whole value is zero.
struct leading_bits {
  uint64 significand;
  int exponent;
  bool inexact;
  bool negative;
};

template <class T>
WARPFOLD_INLINE leading_bits leading_bits_of(const accumulator<T>& sum) {
  constexpr int limbs = accumulator<T>::digit_limbs;
  int64 carry = 0;
  for (int i = 0; i < limbs; ++i) carry = (carry + sum.limbs[i]) >> 32;
  const bool negative = carry < 0;

  // Walk up the digits of |sum|, and remember the last non-zero one with what lay below it.
  struct window {
    uint32 digit;
    uint64 next_two;
    uint32 rest;
    int index;
  };
  window now{};
  window top{};
  carry = 0;
  for (int i = 0; i < limbs; ++i) {
    carry += negative ? -sum.limbs[i] : sum.limbs[i];
    now = {static_cast<uint32>(carry), uint64{now.digit} << 32 | now.next_two >> 32,
           now.rest | static_cast<uint32>(now.next_two), i};
    carry >>= 32;
    if (now.digit != 0) top = now;
  }
  if (top.digit == 0) return {};

#ifdef __CUDA_ARCH__
  const int length = 32 - __clz(static_cast<int>(top.digit));
#else
  const int length = 32 - __builtin_clz(top.digit);
#endif
  return {uint64{top.digit} << (64 - length) | top.next_two >> length,
          32 * top.index + length - 64 + accumulator<T>::lowest_exponent,
          top.rest != 0 || top.next_two << (64 - length) != 0, negative};
}

/// The bits of the Result nearest to |x|.
template <class Result>
WARPFOLD_INLINE uint64 round_magnitude(const leading_bits& x) {
  using target = format<Result>;
  const int above = x.exponent + 64;  // |x| < 2^above
  if (x.significand == 0 || above < target::min_exponent) return 0;
  if (above > target::max_exponent) return target::infinity;

  const int normal_unit = above - target::precision;
  const int unit = normal_unit > target::min_exponent ? normal_unit : target::min_exponent;
  const int dropped = unit - x.exponent;  // 11 to 64
  const uint64 kept = x.significand >> (dropped - 1) >> 1;
  const uint64 remainder = x.significand << (64 - dropped);
  constexpr uint64 half = uint64{1} << 63;
  const bool up = remainder > half || (remainder == half && (x.inexact || kept % 2 == 1));
  // The leading bit, and a carry out of the fraction, add into the exponent field: up to infinity.
  return (static_cast<uint64>(unit - target::min_exponent) << (target::precision - 1)) + kept + (up ? 1 : 0);
}

template <class Result, class T>
WARPFOLD_INLINE Result round_to(const accumulator<T>& sum) {
  using target = format<Result>;
  const bool positive_infinity = sum.limbs[accumulator<T>::positive_infinity_count] != 0;
  const bool negative_infinity = sum.limbs[accumulator<T>::negative_infinity_count] != 0;
  if (sum.limbs[accumulator<T>::nan_count] != 0 || (positive_infinity && negative_infinity)) return quiet_nan<Result>();
  if (positive_infinity || negative_infinity) {
    return copy_bits<Result>(target::infinity | (negative_infinity ? target::sign : 0));
  }
  const leading_bits leading = leading_bits_of(sum);
  return copy_bits<Result>(round_magnitude<Result>(leading) | (leading.negative ? target::sign : 0));
}

}  // namespace warpfold::exact
