// float16 and bfloat16, for programs that have no such types of their own.
#pragma once

#include "warpfold/exact/rounding.hpp"

namespace warpfold {

/// Storage only: arithmetic goes through float. No compiler flag changes a conversion.
template <int Precision>
struct half_float {
  uint16 bits;

  half_float() = default;

  // Each rounds once, to nearest. Any other number, such as a _Float16, comes through a double.
  WARPFOLD_INLINE half_float(float x) : half_float(exact::convert<half_float>(x)) {}
  WARPFOLD_INLINE half_float(double x) : half_float(exact::convert<half_float>(x)) {}
  half_float(long double x) = delete;

  template <class T, class = decltype(static_cast<double>(T{}))>
  WARPFOLD_INLINE half_float(T x) : half_float(exact::convert<half_float>(static_cast<exact_type<T>>(x))) {}

  WARPFOLD_INLINE operator float() const { return exact::convert<float>(*this); }

 private:
  template <class T>
  using exact_type = choose<is_same<T, int64> || is_same<T, long long>, int64,
                            choose<is_same<T, uint64> || is_same<T, unsigned long long>, uint64, double>>;
};

}  // namespace warpfold
