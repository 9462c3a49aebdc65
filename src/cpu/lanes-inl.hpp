// A SIMD vector of floats with the operations of exact/arithmetic.hpp, so that the enclosures run on it.
// Highway includes this once for each instruction set.
#if defined(WARPFOLD_CPU_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPFOLD_CPU_LANES_INL
#undef WARPFOLD_CPU_LANES_INL
#else
#define WARPFOLD_CPU_LANES_INL
#endif

#include <hwy/highway.h>

#include <limits>

#include "warpfold/exact/half.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpfold::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class Real>
struct simd {
  using tag = hn::ScalableTag<Real>;
  static constexpr int size = static_cast<int>(hn::MaxLanes(tag{}));
  hn::Vec<tag> raw;
};

using lanes = simd<double>;
using doubles = lanes::tag;
inline constexpr int lane_count = lanes::size;

template <class Real>
simd<Real> broadcast(Real x) {
  return {hn::Set(hn::ScalableTag<Real>{}, x)};
}

// A vector of floats from each narrower type.

template <class Floats>
hn::Vec<Floats> load_floats(Floats floats, const float* from) {
  return hn::LoadU(floats, from);
}

template <class Floats>
hn::Vec<Floats> load_floats(Floats floats, const bfloat16* from) {
  return hn::PromoteTo(
      floats, hn::LoadU(hn::Rebind<hwy::bfloat16_t, Floats>{}, reinterpret_cast<const hwy::bfloat16_t*>(from)));
}

template <class Floats>
hn::Vec<Floats> load_floats(Floats floats, const float16* from) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  return hn::PromoteTo(floats,
                       hn::LoadU(hn::Rebind<hwy::float16_t, Floats>{}, reinterpret_cast<const hwy::float16_t*>(from)));
#else
  // Without the instruction, Highway reads infinities and NaNs as finite. A scaling moves the exponent's bias.
  const hn::Rebind<uint32, Floats> words;
  const auto bits =
      hn::PromoteTo(words, hn::LoadU(hn::Rebind<uint16, Floats>{}, reinterpret_cast<const uint16*>(from)));
  const auto moved = hn::ShiftLeft<13>(hn::And(bits, hn::Set(words, 0x7fff)));
  const auto size = hn::Mul(hn::BitCast(floats, moved), hn::Set(floats, 0x1p112F));
  const auto top =
      hn::IfThenElseZero(hn::Ge(size, hn::Set(floats, 0x1p16F)), hn::BitCast(floats, hn::Set(words, 0x7f800000)));
  return hn::CopySignToAbs(hn::Or(size, top), hn::BitCast(floats, hn::ShiftLeft<16>(bits)));
#endif
}

inline lanes load(const double* from) { return {hn::LoadU(doubles{}, from)}; }

template <class T>
lanes load(const T* from) {
  return {hn::PromoteTo(doubles{}, load_floats(hn::Rebind<float, doubles>{}, from))};
}

/// Half of the 16-bit values that would fill a vector, as floats. Which half is which is up to the type.
template <int Half, class T>
simd<float> load_half(const T* from) {
  constexpr simd<float>::tag floats;
  if constexpr (is_same<T, bfloat16>) {
    const hn::ScalableTag<uint32> words;
    const auto pairs = hn::LoadU(words, reinterpret_cast<const uint32*>(from));
    return {hn::BitCast(floats, Half == 0 ? hn::ShiftLeft<16>(pairs) : hn::And(pairs, hn::Set(words, 0xffff0000)))};
  } else {
    return {load_floats(floats, from + Half * simd<float>::size)};
  }
}

template <class Real>
simd<Real> absolute(const simd<Real>& x) {
  return {hn::Abs(x.raw)};
}

template <class Real>
simd<Real> negate(const simd<Real>& x) {
  return {hn::Neg(x.raw)};
}

// The thread's rounding mode decides which way all of these round.

template <class Real>
simd<Real> add(const simd<Real>& a, const simd<Real>& b) {
  return {hn::Add(a.raw, b.raw)};
}

template <class Real>
simd<Real> subtract(const simd<Real>& a, const simd<Real>& b) {
  return {hn::Sub(a.raw, b.raw)};
}

template <class Real>
simd<Real> multiply(const simd<Real>& a, const simd<Real>& b) {
  return {hn::Mul(a.raw, b.raw)};
}

/// Without an FMA unit this rounds twice.
template <class Real>
simd<Real> multiply_add(const simd<Real>& a, const simd<Real>& b, const simd<Real>& c) {
  return {hn::MulAdd(a.raw, b.raw, c.raw)};
}

template <class Real>
simd<Real> subtract_up(const simd<Real>& a, const simd<Real>& b) {
  return subtract(a, b);
}

/// Without an FMA unit this rounds up twice, which is still an upper bound.
template <class Real>
simd<Real> add_product_up(const simd<Real>& total, const simd<Real>& a, const simd<Real>& b) {
  return multiply_add(a, b, total);
}

template <class Real>
simd<Real> subtract_product_up(const simd<Real>& total, const simd<Real>& a, const simd<Real>& b) {
  // Elsewhere NegMulAdd may round before it negates, and so round down.
  if constexpr (HWY_NATIVE_FMA != 0 && HWY_ARCH_X86 != 0) return {hn::NegMulAdd(a.raw, b.raw, total.raw)};
  return add_product_up(total, negate(a), b);
}

/// Many CPUs have multiply-add units beside their adders, and the enclosures would leave them idle.
template <class Real>
simd<Real> add_up(const simd<Real>& a, const simd<Real>& b) {
  if constexpr (HWY_NATIVE_FMA != 0) return add_product_up(a, b, broadcast(Real{1}));
  return add(a, b);
}

/// From `upper`, a sum of terms that are not negative, with `roundings` roundings up on the way of each:
/// a bound on the negated sum. Each rounding adds at most a part in 2^(precision − 1), or the least subnormal.
/// The least normal number stands in for that, as arithmetic on subnormals can be very slow.
template <class Real>
simd<Real> negated_lower_from(const simd<Real>& upper, int64 roundings) {
  using limits = std::numeric_limits<Real>;
  const auto count = static_cast<Real>(roundings);
  const simd<Real> bound =
      add_product_up(broadcast(count * limits::min()), upper, broadcast(count * limits::epsilon() - 1));
  return {hn::Min(bound.raw, broadcast(Real{0}).raw)};
}

}  // namespace warpfold::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
