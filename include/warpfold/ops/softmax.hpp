// The method of softmax, in the form that ops/norms.hpp describes.
#pragma once

#include "warpfold/ops/functions.hpp"
#include "warpfold/ops/summary.hpp"

namespace warpfold::ops {

/// Softmax, or its logarithm.
template <class T, bool Logarithm>
struct by_exponentials {
  using real = lifted<T>;
  using survey = ops::survey<real, pick::greatest>;
  using sums = exact::grid_sum<is_same<T, double>>;

  class terms {
   public:
    WARPFOLD_INLINE explicit terms(const typename survey::state& extremes)
        : largest_(survey::template found<pick::greatest>(extremes.each[0])) {}

    WARPFOLD_INLINE void add(sums& to, real x) const {
      to.include(1, exact::widen(math<T>::coarse_decay(exact::subtract(x, largest_))));
    }

    /// A chunk that is masked with −inf has no mass, and spoils nothing.
    WARPFOLD_INLINE summary summarise(const sums& all, int count) const {
      const double peak = exact::widen(largest_);
      const double otherwise = peak < 0 ? 0 : exact::quiet_nan<double>();
      return {0, {peak, 0}, exact::is_finite(peak) ? all.nearest(1, count) : otherwise, 0};
    }

   private:
    real largest_;
  };

  static WARPFOLD_INLINE summary merge(summary earlier, summary later) {
    const bool rises = later.centre.high > earlier.centre.high;
    summary top = rises ? later : earlier;
    const summary other = rises ? earlier : later;
    if (other.mass != 0)
      top.mass = exact::add(top.mass, exp_of_difference<double>(other.centre.high, top.centre.high, other.mass));
    return top;
  }

  class scaling {
   public:
    WARPFOLD_INLINE scaling(const summary& row, double /*epsilon*/) : largest_(cast<real>::apply(row.centre.high)) {
      const real mass = cast<real>::apply(row.mass);
      of_mass_ = Logarithm ? apply_lifted<log, real>(mass) : exact::divide(real{1}, mass);
    }

    WARPFOLD_INLINE real apply(real x) const {
      if constexpr (Logarithm) {
        return exact::subtract(exact::subtract(x, largest_), of_mass_);
      } else {
        return exp_of_difference<T>(x, largest_, of_mass_);
      }
    }

   private:
    real largest_;
    real of_mass_;
  };

 private:
  template <class For>
  using math = elementary<lifted<For>, is_half<For> && exp::knows_halves>;

  /// factor × e^(a − b). Left out, the difference's rounding would cost as many ulps as it is large.
  template <class For>
  static WARPFOLD_INLINE lifted<For> exp_of_difference(lifted<For> a, lifted<For> b, lifted<For> factor) {
    const lifted<For> difference = exact::subtract(a, b);
    const lifted<For> low = is_half<For> ? 0 : exact::dropped_from(difference, a, exact::negate(b));
    return math<For>::decay(difference, low, factor);
  }
};

}  // namespace warpfold::ops
