// The first pass: bounds on a sum, cheap to keep and nearly always close enough to prove its rounding.
//
// `Real` is double, or a SIMD vector of doubles with the operations of arithmetic.hpp.
// docs/exactness.md has the proofs.
#pragma once

#include "warpfold/exact/arithmetic.hpp"
#include "warpfold/exact/format.hpp"

namespace warpfold::exact {

/// Invariant: −negated_lower ≤ sum ≤ upper. Negating one bound lets both round up.
template <class Real>
struct interval {
  Real upper;
  Real negated_lower;

  WARPFOLD_INLINE void include(const Real& x) {
    upper = add_up(upper, x);
    negated_lower = subtract_up(negated_lower, x);
  }

  WARPFOLD_INLINE void include(const Real& a, const Real& b) {
    upper = add_product_up(upper, a, b);
    negated_lower = subtract_product_up(negated_lower, a, b);
  }

  WARPFOLD_INLINE void merge(const interval& other) {
    upper = add_up(upper, other.upper);
    negated_lower = add_up(negated_lower, other.negated_lower);
  }
};

/// Invariant: sum − head lies in `tail`. This is about twice as precise as an interval alone.
template <class Real>
struct headed_interval {
  Real head;
  interval<Real> tail;

  WARPFOLD_INLINE void include(const Real& x) { tail.merge(difference(x, advance_head(x))); }

  WARPFOLD_INLINE void include(const Real& a, const Real& b) {
    const Real taken = advance_head(multiply(a, b));
    interval<Real> rest{negate(taken), taken};
    rest.include(a, b);
    tail.merge(rest);
  }

  WARPFOLD_INLINE void merge(const headed_interval& other) {
    tail.merge(other.tail);
    include(other.head);
  }

 private:
  static WARPFOLD_INLINE interval<Real> difference(const Real& a, const Real& b) {
    return {subtract_up(a, b), subtract_up(b, a)};
  }

  /// Grows the enclosed sum by exactly the value returned, which is close to x.
  /// The new head equals kept + taken exactly, whether these operations round to nearest or up.
  WARPFOLD_INLINE Real advance_head(const Real& x) {
    const Real next = add(head, x);
    const Real taken = subtract(next, head);
    const Real kept = subtract(next, taken);
    tail.merge(difference(head, kept));
    head = next;
    return taken;
  }
};

/// What encloses a sum of T, or of products of two T. All zeros is the empty sum.
template <class T, class Real = double>
using enclosure = choose<sizeof(T) < sizeof(double), interval<Real>, headed_interval<Real>>;

// Rounding is monotonic: if both bounds round to one value, so does the sum between them.
// Adding +0 turns a bound of −0 into the +0 that an exactly zero sum must give.

WARPFOLD_INLINE bool try_round(const interval<double>& sum, float& result) {
  const float lower = narrow(subtract(0.0, sum.negated_lower));
  const float upper = narrow(add(0.0, sum.upper));
  // float32 terms cannot overflow a double, so a NaN here is the true result.
  result = is_nan(upper) ? quiet_nan<float>() : upper;
  return is_nan(upper) || bits_of(lower) == bits_of(upper);
}

WARPFOLD_INLINE bool try_round(const headed_interval<double>& sum, double& result) {
  const double lower = subtract(sum.head, sum.tail.negated_lower);
  const double upper = add(sum.head, sum.tail.upper);
  result = add(0.0, upper);
  // A NaN may come from an overflow on the way. It compares unequal, and the exact pass decides.
  return lower == upper;
}

}  // namespace warpfold::exact
