// exp, log and their relatives, in IEEE operations and without branches.
//
// So one text serves a GPU's threads and a CPU's vectors, and no compiler flag changes its error.
#pragma once

#include "warpfold/ops/coefficients.hpp"

namespace warpfold::ops {

/// For float and double. If `Rough`, the result is bound for 16 bits, and a GPU's approximations are enough.
template <class Real, bool Rough>
class elementary {
 public:
  static WARPFOLD_INLINE Real exp(Real x) {
    if constexpr (Rough) return power_of(x).significand;
    const power e = power_of(at_most(no_less_than(x, underflowing), overflowing));
    return e.scale(e.significand);
  }

  /// factor × e^(x + low), for an x that is not positive. `low` is what x's own rounding dropped.
  static WARPFOLD_INLINE Real decay(Real x, Real low, Real factor) {
    const bool is_lost = !Rough && exact::below(x, underflowing);
    const power e = power_of(is_lost ? underflowing : x, is_lost ? 0 : low);
    return e.scale(times(e.significand, factor));
  }

  /// e^x for the same, where nothing below 10^−30 counts.
  static WARPFOLD_INLINE Real coarse_decay(Real x) {
    if constexpr (Rough) return exp(x);
    const reduced parts = reduce(no_less_than(x, -80));
    const Real unit = two_to(parts.k + bias);
    return fused(unit, small_exp_minus_one(parts.r), unit);
  }

  /// With x = 2^k (1 + f) and s = f / (2 + f), log(1 + f) = 2 atanh(s), and 2 s = f − s f.
  static WARPFOLD_INLINE Real log(Real x) {
#ifdef __CUDA_ARCH__
    if constexpr (Rough) {
      const Real f = minus(x, 1);
      const Real series = times(f, fits::polynomial<Real>(f, -0.25F, 1.0F / 3, -0.5F, 1.0F));
      return exact::below(exact::absolute(f), series_end) ? series : times(ptx::rough_log2(x), ln2_high);
    }
#endif
    const bool subnormal = exact::below(x, two_to(1));
    const bits moved = exact::bits_of(subnormal ? times(x, two_to(bias + format::precision)) : x) +
                       (exact::bits_of(Real{1}) - exact::bits_of(root_half));
    const Real k = minus(copy_bits<Real>(exact::bits_of(shifter) + (moved >> fraction_bits)),
                         subnormal ? shifter + bias + format::precision : shifter + bias);
    const Real f = minus(copy_bits<Real>((moved & format::fraction) + exact::bits_of(root_half)), 1);
    const Real s = over(f, plus(f, 2));
    const Real z = times(s, s);
    const Real small = fused(s, fused(z, fits::log_rest(z), exact::negate(f)), times(k, ln2_low));
    const Real usual = fused(k, ln2_high, plus(f, small));
    const Real special = exact::equal(x, Real{0}) ? copy_bits<Real>(format::infinity | bits{format::sign})
                         : exact::is_negative(x)  ? exact::quiet_nan<Real>()
                                                  : x;
    return exact::bits_of(x) - 1 < format::infinity - 1 ? usual : special;
  }

  /// m / (m + 2), where m = e^(2 |x|) − 1.
  static WARPFOLD_INLINE Real tanh(Real x) {
    const Real m = exp_minus_one(times(at_most(exact::absolute(x), 20), 2));
    return with_sign_of(x, over(m, plus(m, 2)));
  }

  /// 1 − e^−y, where y = −log(erfc(|x|)) is smooth.
  static WARPFOLD_INLINE Real erf(Real x) {
    const Real a = exact::negate(at_most(exact::absolute(x), is_double ? 6 : 4));
    return with_sign_of(x, exact::absolute(exp_minus_one(fused(a, fits::erf_rest(exact::negate(a)), a))));
  }

  static WARPFOLD_INLINE Real sigmoid(Real x) { return sigmoid_times(x, 1); }
  static WARPFOLD_INLINE Real swish(Real x) { return sigmoid_times(x, no_less_than(x, underflowing)); }

  /// x Φ(x), from the tail on either side, so that nothing cancels.
  static WARPFOLD_INLINE Real gelu(Real x) {
    const Real a = at_most(exact::absolute(x), tail_end);
    return minus(exact::is_negative(x) ? -Real{0} : x, normal_tail(a, a));
  }

 private:
  using format = exact::format<Real>;
  using bits = typename format::bits;
  static constexpr bool is_double = is_same<Real, double>;
  static constexpr int bias = format::max_exponent - 1;
  static constexpr int fraction_bits = format::precision - 1;

  /// Adding this to a small number rounds it to an integer, which the low bits then hold.
  static constexpr Real shifter = is_double ? 0x1.8p52 : 0x1.8p23;
  static constexpr auto log2_e = static_cast<Real>(0x1.71547652b82fep0);
  static constexpr auto root_half = static_cast<Real>(0x1.6a09e667f3bcdp-1);
  static constexpr Real ln2_high = is_double ? 0x1.62e42fefa39efp-1 : 0x1.62e43p-1;
  static constexpr Real ln2_low = is_double ? 0x1.abc9e3b39803fp-56 : -0x1.05c61p-29;

  // Beyond these, e^x is infinite, x e^x rounds to zero, and so does x Φ(−x).
  static constexpr Real overflowing = is_double ? 710 : 89;
  static constexpr Real underflowing = is_double ? -760 : -112;
  static constexpr Real tail_end = is_double ? 39 : 15;
  /// A rough power or logarithm has an absolute error, so up to here a series takes its place.
  static constexpr Real series_end = 0x1p-4;

  static WARPFOLD_INLINE Real plus(Real a, Real b) { return exact::add(a, b); }
  static WARPFOLD_INLINE Real minus(Real a, Real b) { return exact::subtract(a, b); }
  static WARPFOLD_INLINE Real times(Real a, Real b) { return exact::multiply(a, b); }
  static WARPFOLD_INLINE Real fused(Real a, Real b, Real c) { return exact::multiply_add(a, b, c); }

  /// For a finite `a`, and `b` from 1 to 2^60. A GPU's own division would branch for other cases.
  static WARPFOLD_INLINE Real over(Real a, Real b) {
#ifdef __CUDA_ARCH__
    Real reciprocal = ptx::rough_reciprocal(b);
    if constexpr (is_double) reciprocal = fused(reciprocal, fused(-b, reciprocal, 1), reciprocal);
    const Real first = times(a, reciprocal);
    return Rough ? first : fused(fused(exact::negate(b), first, a), reciprocal, first);
#else
    return exact::divide(a, b);
#endif
  }

  // A NaN passes through both.
  static WARPFOLD_INLINE Real at_most(Real x, Real limit) { return exact::below(limit, x) ? limit : x; }
  static WARPFOLD_INLINE Real no_less_than(Real x, Real limit) { return exact::below(x, limit) ? limit : x; }

  static WARPFOLD_INLINE Real two_to(bits biased) { return copy_bits<Real>(biased << fraction_bits); }

  static WARPFOLD_INLINE Real with_sign_of(Real x, Real magnitude) {
    return copy_bits<Real>(exact::bits_of(magnitude) | (exact::bits_of(x) & format::sign));
  }

  /// k ln 2 + r, with |r| no more than about ln(2) / 2.
  struct reduced {
    bits k;
    Real r;
  };

  /// Of x + `low`, where that is too small to count beside x.
  static WARPFOLD_INLINE reduced reduce(Real x, Real low = 0) {
    const Real shifted = fused(x, log2_e, shifter);
    const Real k = minus(shifted, shifter);
    return {exact::bits_of(shifted) - exact::bits_of(shifter), plus(fused(k, -ln2_high, x), fused(k, -ln2_low, low))};
  }

  static WARPFOLD_INLINE Real small_exp_minus_one(Real r) { return fused(times(r, r), fits::exp_rest(r), r); }

  /// For x from −80 to 80.
  static WARPFOLD_INLINE Real exp_minus_one(Real x) {
    if constexpr (Rough) {
      const Real series = times(x, fits::polynomial<Real>(x, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F));
      return exact::below(exact::absolute(x), series_end) ? series : minus(power_of(x).significand, 1);
    }
    const reduced parts = reduce(x);
    const Real unit = two_to(parts.k + bias);
    return fused(unit, small_exp_minus_one(parts.r), minus(unit, 1));
  }

  /// significand × 2^k. The scaling comes last, so that a subnormal result is rounded only there.
  struct power {
    Real significand;
    bits k;

    /// In two steps, since 2^k itself may be out of range.
    WARPFOLD_INLINE Real scale(Real x) const {
      if constexpr (Rough) return x;
      const bits both = k + 2 * bias;
      return times(times(x, two_to(both / 2)), two_to(both - both / 2));
    }
  };

  /// e^(x + low)
  static WARPFOLD_INLINE power power_of(Real x, [[maybe_unused]] Real low = 0) {
#ifdef __CUDA_ARCH__
    if constexpr (Rough) return {ptx::rough_exp2(times(x, log2_e)), 0};
#endif
    const reduced parts = reduce(x, low);
    return {plus(1, small_exp_minus_one(parts.r)), parts.k};
  }

  /// e^−|x| never overflows, and is the numerator too below zero.
  static WARPFOLD_INLINE Real sigmoid_times(Real x, Real factor) {
    const power e = power_of(exact::negate(at_most(exact::absolute(x), -underflowing)));
    const bool negative = exact::is_negative(x);
    const Real share = times(factor, over(negative ? e.significand : 1, plus(1, e.scale(e.significand))));
    return negative ? e.scale(share) : share;
  }

  /// factor × Φ(−a), for a from 0 to tail_end. An error in a² would be magnified, so that is kept whole.
  static WARPFOLD_INLINE Real normal_tail(Real factor, Real a) {
    const Real reciprocal = over(1, plus(a, fits::tail_pivot));
    const Real ratio = times(reciprocal, fits::normal_tail(fused(a, reciprocal, -0.5)));
    const Real half = times(a, -0.5);
    const Real exponent = times(a, half);
    const power e = power_of(exponent, fused(a, half, exact::negate(exponent)));
    return e.scale(times(factor, times(ratio, e.significand)));
  }
};

}  // namespace warpfold::ops
