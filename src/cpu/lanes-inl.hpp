// A SIMD vector of doubles with the operations of exact/arithmetic.hpp, so that the enclosures run on it.
// Highway includes this once for each instruction set.
#if defined(WARPFOLD_CPU_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPFOLD_CPU_LANES_INL
#undef WARPFOLD_CPU_LANES_INL
#else
#define WARPFOLD_CPU_LANES_INL
#endif

#include <hwy/highway.h>

#include "warpfold/exact/half.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpfold::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using doubles = hn::ScalableTag<double>;
inline constexpr int lane_count = static_cast<int>(hn::MaxLanes(doubles{}));

struct lanes {
  hn::Vec<doubles> raw;
};

inline lanes load(const double* from) { return {hn::LoadU(doubles{}, from)}; }
inline lanes broadcast(double x) { return {hn::Set(doubles{}, x)}; }

// A vector of floats from each narrower type.

template <class Floats>
hn::Vec<Floats> load_floats(Floats floats, const float* from) {
  return hn::LoadU(floats, from);
}

template <class Floats>
hn::Vec<Floats> load_floats(Floats floats, const bfloat16* from) {
  return hn::PromoteTo(floats, hn::LoadU(hn::Rebind<hwy::bfloat16_t, Floats>{}, reinterpret_cast<const hwy::bfloat16_t*>(from)));
}

template <class Floats>
hn::Vec<Floats> load_floats(Floats floats, const float16* from) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  return hn::PromoteTo(floats, hn::LoadU(hn::Rebind<hwy::float16_t, Floats>{}, reinterpret_cast<const hwy::float16_t*>(from)));
#else
  // Without the instruction, Highway reads infinities and NaNs as finite. A scaling moves the exponent's bias.
  const hn::Rebind<uint32, Floats> words;
  const auto bits = hn::PromoteTo(words, hn::LoadU(hn::Rebind<uint16, Floats>{}, reinterpret_cast<const uint16*>(from)));
  const auto moved = hn::ShiftLeft<13>(hn::And(bits, hn::Set(words, 0x7fff)));
  const auto size = hn::Mul(hn::BitCast(floats, moved), hn::Set(floats, 0x1p112F));
  const auto top = hn::IfThenElseZero(hn::Ge(size, hn::Set(floats, 0x1p16F)), hn::BitCast(floats, hn::Set(words, 0x7f800000)));
  return hn::CopySignToAbs(hn::Or(size, top), hn::BitCast(floats, hn::ShiftLeft<16>(bits)));
#endif
}

template <class T>
lanes load(const T* from) {
  return {hn::PromoteTo(doubles{}, load_floats(hn::Rebind<float, doubles>{}, from))};
}

inline lanes absolute(const lanes& x) { return {hn::Abs(x.raw)}; }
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

/// a × b − c
inline lanes product_less_up(const lanes& a, const lanes& b, const lanes& c) {
  if constexpr (HWY_NATIVE_FMA != 0 && HWY_ARCH_X86 != 0) return {hn::MulSub(a.raw, b.raw, c.raw)};
  return add_product_up(negate(c), a, b);
}

inline lanes subtract_product_up(const lanes& total, const lanes& a, const lanes& b) {
  // Elsewhere NegMulAdd may round before it negates, and so round down.
  if constexpr (HWY_NATIVE_FMA != 0 && HWY_ARCH_X86 != 0) return {hn::NegMulAdd(a.raw, b.raw, total.raw)};
  return add_product_up(total, negate(a), b);
}

}  // namespace warpfold::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
