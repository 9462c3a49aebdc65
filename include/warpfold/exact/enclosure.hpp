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

  WARPFOLD_INLINE void include(const Real& x) {
    const move moved = advance_head(x);
#ifdef __CUDA_ARCH__
    tail.include(add(moved.dropped.upper, subtract(x, moved.taken)));  // Knuth's two-sum, which is exact
#else
    settle(moved, difference(x, moved.taken));
#endif
  }

  WARPFOLD_INLINE void include(const Real& a, const Real& b) {
    const move moved = advance_head(multiply(a, b));
    interval<Real> rest{negate(moved.taken), moved.taken};
    rest.include(a, b);
    settle(moved, rest);
  }

  WARPFOLD_INLINE void merge(const headed_interval& other) {
    tail.merge(other.tail);
    include(other.head);
  }

 private:
  static WARPFOLD_INLINE interval<Real> difference(const Real& a, const Real& b) {
    // A GPU's head rounds to nearest, and what it drops is then a double.
    return {subtract_up(a, b), WARPFOLD_DEVICE_OR_HOST(negate(subtract_up(a, b)), subtract_up(b, a))};
  }

  /// The old head plus `taken` is exactly the new head plus a value in `dropped`.
  struct move {
    Real taken;
    interval<Real> dropped;
  };

  /// Moves the head by about x. The new head is exactly kept + taken, whether these three operations
  /// round to nearest or up.
  WARPFOLD_INLINE move advance_head(const Real& x) {
    const Real old = head;
    head = add(old, x);
    const Real taken = subtract(head, old);
    const Real kept = subtract(head, taken);
    return {taken, difference(old, kept)};
  }

  /// `rest` encloses the term less what the head took of it.
  WARPFOLD_INLINE void settle(const move& moved, interval<Real> rest) {
    rest.merge(moved.dropped);
    tail.merge(rest);
  }
};

// All zeros is the empty sum, of either kind.

// Rounding is monotonic: if both bounds round to one value, so does the real number between them.
// Adding +0 turns a bound of −0 into the +0 that an exact zero must give. A NaN stands for itself.

template <class Result>
WARPFOLD_INLINE bool try_round(const interval<double>& bounds, Result& result) {
  static_assert(sizeof(Result) < sizeof(double));
  const auto lower = from_double<Result>(subtract(0.0, bounds.negated_lower));
  const auto upper = from_double<Result>(add(0.0, bounds.upper));
  result = is_nan(upper) ? quiet_nan<Result>() : upper;
  return is_nan(upper) || bits_of(lower) == bits_of(upper);
}

WARPFOLD_INLINE bool try_round(const headed_interval<double>& bounds, double& result) {
  const double lower = subtract(bounds.head, bounds.tail.negated_lower);
  const double upper = add(bounds.head, bounds.tail.upper);
  result = is_nan(upper) ? quiet_nan<double>() : add(0.0, upper);
  return is_nan(upper) || lower == upper;
}

}  // namespace warpfold::exact
