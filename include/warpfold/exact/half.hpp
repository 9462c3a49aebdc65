// float16 and bfloat16, for programs that have no such types of their own.
#pragma once

#include "warpfold/exact/rounding.hpp"

namespace warpfold {

/// Storage only: arithmetic goes through float. No compiler flag changes a conversion.
template <int Precision>
struct half_float {
  uint16 bits;

  half_float() = default;

  /// From a float, a double, an integer or the other 16-bit type: rounded once, to nearest.
  template <class T, class = decltype(T{} * 2.0)>
  WARPFOLD_INLINE half_float(T x) : half_float(exact::convert<half_float>(x)) {
    static_assert(sizeof(T) <= sizeof(double), "warpfold: convert it to double first");
  }

  WARPFOLD_INLINE operator float() const { return exact::convert<float>(*this); }
};

}  // namespace warpfold
