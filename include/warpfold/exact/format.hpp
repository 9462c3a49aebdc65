// The IEEE 754 binary formats, read as integers.
#pragma once

#include "warpfold/base.hpp"

namespace warpfold::exact {

template <class T>
struct format {
  static_assert(is_float<T>);
  static constexpr int width = is_half<T> ? 16 : is_same<T, float> ? 32 : 64;
  static constexpr int precision = is_same<T, bfloat16> ? 8 : width == 16 ? 11 : width == 32 ? 24 : 53;
  /// Every finite value is a multiple of 2^min_exponent, and below 2^max_exponent.
  static constexpr int max_exponent = 1 << (width - precision - 1);
  static constexpr int min_exponent = 3 - max_exponent - precision;

  using bits = choose<width <= 32, uint32, uint64>;
  using signed_bits = choose<width <= 32, int32, int64>;
  static constexpr bits sign = bits{1} << (width - 1);
  static constexpr bits fraction = (bits{1} << (precision - 1)) - 1;
  static constexpr bits infinity = sign - 1 - fraction;
  /// The only NaN that a reduction returns.
  static constexpr bits quiet_nan = infinity | (fraction + 1) >> 1;
};

template <class T>
WARPFOLD_INLINE typename format<T>::bits bits_of(T x) {
  return copy_bits<unsigned_of_size<sizeof(T)>>(x);
}

template <class T>
WARPFOLD_INLINE typename format<T>::bits magnitude_bits(T x) {
  return bits_of(x) & (format<T>::sign - 1);
}

template <class T>
WARPFOLD_INLINE bool is_negative(T x) {
  return (bits_of(x) & format<T>::sign) != 0;
}

template <class T>
WARPFOLD_INLINE bool is_finite(T x) {
  return (bits_of(x) & format<T>::infinity) != format<T>::infinity;
}

template <class T>
WARPFOLD_INLINE bool is_nan(T x) {
  if constexpr (is_float<T>) {
    return magnitude_bits(x) > format<T>::infinity;
  } else {
    return false;
  }
}

template <class T>
WARPFOLD_INLINE T quiet_nan() {
  constexpr auto bits = format<T>::quiet_nan;
  return copy_bits<T>(bits);
}

/// |x|. An integer's is unsigned, so that the least value has one too.
template <class T>
WARPFOLD_INLINE auto absolute(T x) {
  if constexpr (is_float<T>) {
    return copy_bits<T>(magnitude_bits(x));
  } else {
    return int128{x} < 0 ? 0 - static_cast<uint64>(x) : static_cast<uint64>(x);
  }
}

/// |x| = magnitude × 2^(position + min_exponent). A non-finite value reads as a large finite one.
template <class T>
struct decomposed {
  typename format<T>::signed_bits magnitude;
  int position;
};

template <class T>
WARPFOLD_INLINE decomposed<T> decompose(T x) {
  using bits = typename format<T>::bits;
  constexpr int fraction_bits = format<T>::precision - 1;
  const int field = static_cast<int>(magnitude_bits(x) >> fraction_bits);
  const int position = (field > 1 ? field : 1) - 1;
  // What remains of the exponent field is the leading bit: 1, or 0 for a subnormal.
  const auto magnitude =
      static_cast<typename format<T>::signed_bits>(magnitude_bits(x) - (static_cast<bits>(position) << fraction_bits));
  return {magnitude, position};
}

}  // namespace warpfold::exact
