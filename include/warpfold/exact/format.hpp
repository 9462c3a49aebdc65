// The IEEE 754 binary formats, read as integers.
#pragma once

#include "warpfold/base.hpp"

namespace warpfold::exact {

template <class T>
struct format {
  static_assert(is_float<T>);
  using bits = choose<sizeof(T) == 4, uint32, uint64>;
  using signed_bits = choose<sizeof(T) == 4, int32, int64>;

  static constexpr int width = 8 * sizeof(T);
  static constexpr int precision = width == 32 ? 24 : 53;
  /// Every finite value is a multiple of 2^min_exponent, and below 2^max_exponent.
  static constexpr int max_exponent = width == 32 ? 128 : 1024;
  static constexpr int min_exponent = 3 - max_exponent - precision;

  static constexpr bits sign = bits{1} << (width - 1);
  static constexpr bits fraction = (bits{1} << (precision - 1)) - 1;
  static constexpr bits infinity = ~sign & ~fraction;
  /// The only NaN that a reduction returns.
  static constexpr bits quiet_nan = infinity | (fraction + 1) >> 1;
};

template <class T>
WARPFOLD_INLINE typename format<T>::bits bits_of(T x) {
  return copy_bits<typename format<T>::bits>(x);
}

template <class T>
WARPFOLD_INLINE typename format<T>::bits magnitude_bits(T x) {
  return bits_of(x) & ~format<T>::sign;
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
  return magnitude_bits(x) > format<T>::infinity;
}

template <class T>
WARPFOLD_INLINE T quiet_nan() {
  constexpr auto bits = format<T>::quiet_nan;
  return copy_bits<T>(bits);
}

}  // namespace warpfold::exact
