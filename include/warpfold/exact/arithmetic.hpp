// Floating-point operations whose rounding no compiler flag changes.
//
// A GPU names the rounding in each instruction. A CPU takes it from a control register, so on the
// host these run only inside src/cpu, which sets that register and fixes its own compiler flags.
#pragma once

#include "warpfold/exact/half.hpp"
#include "warpfold/ptx.hpp"

namespace warpfold::exact {

// Exact.

WARPFOLD_INLINE float to_float(float x) { return x; }
WARPFOLD_INLINE float to_float(float16 x) { return WARPFOLD_DEVICE_OR_HOST(ptx::float16_to_float(x.bits), float{x}); }
WARPFOLD_INLINE float to_float(bfloat16 x) { return copy_bits<float>(uint32{x.bits} << 16); }

WARPFOLD_INLINE double widen(float x) { return WARPFOLD_DEVICE_OR_HOST(ptx::widen(x), x); }
WARPFOLD_INLINE double widen(double x) { return x; }
WARPFOLD_INLINE double widen(float16 x) { return WARPFOLD_DEVICE_OR_HOST(ptx::widen_float16(x.bits), to_float(x)); }
WARPFOLD_INLINE double widen(bfloat16 x) { return widen(to_float(x)); }
WARPFOLD_INLINE float negate(float x) { return WARPFOLD_DEVICE_OR_HOST(ptx::negate(x), -x); }
WARPFOLD_INLINE double negate(double x) { return -x; }

// Each comparison is false if either side is a NaN.

template <class T>
WARPFOLD_INLINE bool at_least(T a, T b) {
  return a >= b;
}

template <class T>
WARPFOLD_INLINE bool below(T a, T b) {
  return a < b;
}

template <class T>
WARPFOLD_INLINE bool equal(T a, T b) {
  return a == b;
}

WARPFOLD_INLINE bool at_least(float a, float b) { return WARPFOLD_DEVICE_OR_HOST(ptx::at_least(a, b), a >= b); }
WARPFOLD_INLINE bool below(float a, float b) { return WARPFOLD_DEVICE_OR_HOST(ptx::below(a, b), a < b); }
WARPFOLD_INLINE bool equal(float a, float b) { return WARPFOLD_DEVICE_OR_HOST(ptx::equal(a, b), a == b); }

// Rounded to nearest.

WARPFOLD_INLINE float add(float a, float b) { return WARPFOLD_DEVICE_OR_HOST(ptx::add(a, b), a + b); }
WARPFOLD_INLINE double add(double a, double b) { return WARPFOLD_DEVICE_OR_HOST(__dadd_rn(a, b), a + b); }
WARPFOLD_INLINE float subtract(float a, float b) { return WARPFOLD_DEVICE_OR_HOST(ptx::subtract(a, b), a - b); }
WARPFOLD_INLINE double subtract(double a, double b) { return WARPFOLD_DEVICE_OR_HOST(__dsub_rn(a, b), a - b); }
WARPFOLD_INLINE float multiply(float a, float b) { return WARPFOLD_DEVICE_OR_HOST(ptx::multiply(a, b), a * b); }
WARPFOLD_INLINE double multiply(double a, double b) { return WARPFOLD_DEVICE_OR_HOST(__dmul_rn(a, b), a * b); }
WARPFOLD_INLINE float divide(float a, float b) { return WARPFOLD_DEVICE_OR_HOST(ptx::divide(a, b), a / b); }
WARPFOLD_INLINE double divide(double a, double b) { return WARPFOLD_DEVICE_OR_HOST(__ddiv_rn(a, b), a / b); }
WARPFOLD_INLINE float root_of(float x) { return WARPFOLD_DEVICE_OR_HOST(ptx::root(x), __builtin_sqrtf(x)); }
WARPFOLD_INLINE double root_of(double x) { return WARPFOLD_DEVICE_OR_HOST(__dsqrt_rn(x), __builtin_sqrt(x)); }

WARPFOLD_INLINE float multiply_add(float a, float b, float c) {
  return WARPFOLD_DEVICE_OR_HOST(ptx::multiply_add(a, b, c), __builtin_fmaf(a, b, c));
}

WARPFOLD_INLINE double multiply_add(double a, double b, double c) {
  return WARPFOLD_DEVICE_OR_HOST(__fma_rn(a, b, c), __builtin_fma(a, b, c));
}

WARPFOLD_INLINE float narrow(double x) { return WARPFOLD_DEVICE_OR_HOST(ptx::narrow(x), static_cast<float>(x)); }

template <class Narrow>
WARPFOLD_INLINE Narrow from_float(float x) {
  if constexpr (!is_half<Narrow>) {
    return x;
  } else if constexpr (is_same<Narrow, float16>) {
    return WARPFOLD_DEVICE_OR_HOST(copy_bits<Narrow>(ptx::narrow_to_float16(x)), convert<Narrow>(x));
  } else {
#if __CUDA_ARCH__ >= 800
    return copy_bits<Narrow>(ptx::narrow_to_bfloat16(x));
#else
    const uint32 bits = bits_of(x);
    const uint32 if_nan = 0 - uint32{!equal(x, x)};  // a choice here would keep g++ from making vectors
    return copy_bits<Narrow>(static_cast<uint16>(((bits + 0x7fff + (bits >> 16 & 1)) | if_nan) >> 16));
#endif
  }
}

template <class Narrow>
WARPFOLD_INLINE Narrow from_double(double x) {
  if constexpr (is_half<Narrow>) {
#if __CUDA_ARCH__ >= 900
    return copy_bits<Narrow>(is_same<Narrow, float16> ? ptx::narrow_to_float16(x) : ptx::narrow_to_bfloat16(x));
#else
    return convert<Narrow>(x);
#endif
  } else {
    return narrow(x);
  }
}

/// Knuth's two-sum: what rounding a + b to `sum` dropped.
template <class Real>
WARPFOLD_INLINE Real dropped_from(Real sum, Real a, Real b) {
  const Real of_b = subtract(sum, a);
  return add(subtract(a, subtract(sum, of_b)), subtract(b, of_b));
}

/// a + b as a float, which is odd unless it is exact. Rounding that to 16 bits then rounds the sum only once.
WARPFOLD_INLINE float sum_to_odd(double a, double b) {
  const double sum = add(a, b);
  const double error = dropped_from(sum, a, b);
  const float nearest = narrow(sum);
  // Only its sign counts. It is a NaN if the sum is not finite.
  const double rest = add(subtract(sum, widen(nearest)), error);
  const double outwards = sum < 0 ? -rest : rest;
  const uint32 truncated = bits_of(nearest) - (outwards < 0 ? 1 : 0);
  return copy_bits<float>(truncated | (outwards < 0 || outwards > 0 ? 1 : 0));
}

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
