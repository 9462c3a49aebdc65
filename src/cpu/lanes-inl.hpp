// A SIMD vector of doubles with the operations of exact/arithmetic.hpp, so that the enclosures run on it.
// Highway includes this once for each instruction set.
#if defined(WARPFOLD_CPU_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPFOLD_CPU_LANES_INL
#undef WARPFOLD_CPU_LANES_INL
#else
#define WARPFOLD_CPU_LANES_INL
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace warpfold::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using doubles = hn::ScalableTag<double>;
inline constexpr int lane_count = static_cast<int>(hn::MaxLanes(doubles{}));

struct lanes {
  hn::Vec<doubles> raw;
};

inline lanes load(const double* from) { return {hn::LoadU(doubles{}, from)}; }
inline lanes load(const float* from) {
  return {hn::PromoteTo(doubles{}, hn::LoadU(hn::Rebind<float, doubles>{}, from))};
}

inline lanes widen(const lanes& x) { return x; }
inline lanes negate(const lanes& x) { return {hn::Neg(x.raw)}; }

// The thread's rounding mode decides which way all of these round.

inline lanes add(const lanes& a, const lanes& b) { return {hn::Add(a.raw, b.raw)}; }
inline lanes subtract(const lanes& a, const lanes& b) { return {hn::Sub(a.raw, b.raw)}; }
inline lanes multiply(const lanes& a, const lanes& b) { return {hn::Mul(a.raw, b.raw)}; }
inline lanes subtract_up(const lanes& a, const lanes& b) { return subtract(a, b); }

/// Many CPUs have multiply-add units beside their adders, and the enclosures would leave them idle.
inline lanes add_up(const lanes& a, const lanes& b) {
  if constexpr (HWY_NATIVE_FMA != 0) return {hn::MulAdd(b.raw, hn::Set(doubles{}, 1), a.raw)};
  return add(a, b);
}

/// Without an FMA unit this rounds up twice, which is still an upper bound.
inline lanes add_product_up(const lanes& total, const lanes& a, const lanes& b) {
  return {hn::MulAdd(a.raw, b.raw, total.raw)};
}

inline lanes subtract_product_up(const lanes& total, const lanes& a, const lanes& b) {
  // Elsewhere NegMulAdd may round before it negates, and so round down.
  if constexpr (HWY_NATIVE_FMA != 0 && HWY_ARCH_X86 != 0) return {hn::NegMulAdd(a.raw, b.raw, total.raw)};
  return add_product_up(total, negate(a), b);
}

}  // namespace warpfold::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
