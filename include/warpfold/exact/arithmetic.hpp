// Floating-point operations whose rounding no compiler flag changes.
//
// A GPU names the rounding in each instruction. A CPU takes it from a control register, so on the
// host these run only inside src/cpu, which sets that register and fixes its own compiler flags.
#pragma once

#include "warpfold/exact/half.hpp"
#include "warpfold/ptx.hpp"

namespace warpfold::exact {

// Exact.

WARPFOLD_INLINE float to_float(float16 x) { return WARPFOLD_DEVICE_OR_HOST(ptx::float16_to_float(x.bits), float{x}); }
WARPFOLD_INLINE float to_float(bfloat16 x) { return copy_bits<float>(uint32{x.bits} << 16); }

WARPFOLD_INLINE double widen(float x) { return WARPFOLD_DEVICE_OR_HOST(ptx::widen(x), x); }
WARPFOLD_INLINE double widen(double x) { return x; }
WARPFOLD_INLINE double widen(float16 x) { return WARPFOLD_DEVICE_OR_HOST(ptx::widen_float16(x.bits), to_float(x)); }
WARPFOLD_INLINE double widen(bfloat16 x) { return widen(to_float(x)); }
WARPFOLD_INLINE double negate(double x) { return -x; }

/// a ≥ b, which is false if either is a NaN.
template <class T>
WARPFOLD_INLINE bool at_least(T a, T b) {
  if constexpr (is_same<T, float>) {
    return WARPFOLD_DEVICE_OR_HOST(ptx::at_least(a, b), a >= b);
  } else {
    return a >= b;
  }
}

// Rounded to nearest.

WARPFOLD_INLINE float narrow(double x) { return WARPFOLD_DEVICE_OR_HOST(ptx::narrow(x), static_cast<float>(x)); }
WARPFOLD_INLINE double add(double a, double b) { return WARPFOLD_DEVICE_OR_HOST(__dadd_rn(a, b), a + b); }
WARPFOLD_INLINE double subtract(double a, double b) { return WARPFOLD_DEVICE_OR_HOST(__dsub_rn(a, b), a - b); }
WARPFOLD_INLINE float subtract(float a, float b) { return WARPFOLD_DEVICE_OR_HOST(ptx::subtract(a, b), a - b); }
WARPFOLD_INLINE double multiply(double a, double b) { return WARPFOLD_DEVICE_OR_HOST(__dmul_rn(a, b), a * b); }

// Rounded up: never below the real result.

WARPFOLD_INLINE double add_up(double a, double b) { return WARPFOLD_DEVICE_OR_HOST(__dadd_ru(a, b), a + b); }
WARPFOLD_INLINE double subtract_up(double a, double b) { return WARPFOLD_DEVICE_OR_HOST(__dsub_ru(a, b), a - b); }
WARPFOLD_INLINE double multiply_up(double a, double b) { return WARPFOLD_DEVICE_OR_HOST(__dmul_ru(a, b), a * b); }
WARPFOLD_INLINE double quotient_up(double a, double b) { return WARPFOLD_DEVICE_OR_HOST(__ddiv_ru(a, b), a / b); }
WARPFOLD_INLINE double root_up(double x) { return WARPFOLD_DEVICE_OR_HOST(__dsqrt_ru(x), __builtin_sqrt(x)); }

/// total + a × b
WARPFOLD_INLINE double add_product_up(double total, double a, double b) {
  return WARPFOLD_DEVICE_OR_HOST(__fma_ru(a, b, total), __builtin_fma(a, b, total));
}

/// total − a × b
WARPFOLD_INLINE double subtract_product_up(double total, double a, double b) { return add_product_up(total, -a, b); }

}  // namespace warpfold::exact
