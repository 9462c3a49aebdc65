// Floating-point operations whose rounding no compiler flag changes.
//
// A GPU names the rounding in each instruction. A CPU takes it from a control register, so on the
// host these run only inside src/cpu, which sets that register and fixes its own compiler flags.
#pragma once

#include "warpfold/ptx.hpp"

#ifdef __CUDA_ARCH__
#define WARPFOLD_DEVICE_OR_HOST(device, host) (device)
#else
#define WARPFOLD_DEVICE_OR_HOST(device, host) (host)
#endif

namespace warpfold::exact {

WARPFOLD_INLINE double widen(float x) { return WARPFOLD_DEVICE_OR_HOST(ptx::widen(x), x); }
WARPFOLD_INLINE double widen(double x) { return x; }
WARPFOLD_INLINE double negate(double x) { return -x; }

// Rounded to nearest.

WARPFOLD_INLINE float narrow(double x) { return WARPFOLD_DEVICE_OR_HOST(ptx::narrow(x), static_cast<float>(x)); }
WARPFOLD_INLINE double add(double a, double b) { return WARPFOLD_DEVICE_OR_HOST(__dadd_rn(a, b), a + b); }
WARPFOLD_INLINE double subtract(double a, double b) { return WARPFOLD_DEVICE_OR_HOST(__dsub_rn(a, b), a - b); }
WARPFOLD_INLINE float subtract(float a, float b) { return WARPFOLD_DEVICE_OR_HOST(ptx::subtract(a, b), a - b); }
WARPFOLD_INLINE double multiply(double a, double b) { return WARPFOLD_DEVICE_OR_HOST(__dmul_rn(a, b), a * b); }

// Rounded up: never below the real result.

WARPFOLD_INLINE double add_up(double a, double b) { return WARPFOLD_DEVICE_OR_HOST(__dadd_ru(a, b), a + b); }
WARPFOLD_INLINE double subtract_up(double a, double b) { return WARPFOLD_DEVICE_OR_HOST(__dsub_ru(a, b), a - b); }

/// total + a × b
WARPFOLD_INLINE double add_product_up(double total, double a, double b) {
  return WARPFOLD_DEVICE_OR_HOST(__fma_ru(a, b, total), __builtin_fma(a, b, total));
}

/// total − a × b
WARPFOLD_INLINE double subtract_product_up(double total, double a, double b) { return add_product_up(total, -a, b); }

}  // namespace warpfold::exact
