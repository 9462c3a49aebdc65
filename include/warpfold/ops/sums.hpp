// The fold that adds up terms: one sum for a dot, two for a variance, three for a cosine.
#pragma once

#include "warpfold/exact/bounds.hpp"
#include "warpfold/exact/crew.hpp"

namespace warpfold::ops {

// A term hands its factors to any kind of sum: an enclosure, a SIMD one, an integer, or an exact table.

/// One of an element's values, or the product of two, by their positions.
template <int... Factors>
struct term {
  static constexpr bool non_negative = sizeof...(Factors) == 2 && (Factors ^ ...) == 0;

  template <class Sum, class... Values>
  static WARPFOLD_INLINE void add(Sum& sum, const Values&... values) {
    sum.include(nth<Factors>(values...)...);
  }
};

struct absolute_term {
  static constexpr bool non_negative = true;

  template <class Sum, class Value>
  static WARPFOLD_INLINE void add(Sum& sum, const Value& value) {
    using exact::absolute;
    sum.include(absolute(value));
  }
};

template <class Sum, int Count>
struct several {
  Sum each[Count];

  WARPFOLD_INLINE void merge(const several& other) {
    for (int i = 0; i < Count; ++i) each[i].merge(other.each[i]);
  }
};

inline constexpr int max_terms = 3;

/// A centre is chosen from this many elements, or all if there are fewer.
inline constexpr int max_samples = 32;

/// A call of `count` elements is sampled at multiples of this. It is odd, to stay out of step with a period.
WARPFOLD_INLINE int64 sample_gap(int64 count) { return greater<int64>(1, (count / max_samples - 1) | 1); }

template <class T, class Sum, bool Centred, class Terms>
struct summation;

/// `Sum` is an enclosure or an integer sum. If `Centred`, the terms are the sum and the sum of squares
/// of the distances from a centre, which keeps a variance from cancelling.
template <class T, class Sum, bool Centred, class... Terms>
struct summation<T, Sum, Centred, type_list<Terms...>> {
  static_assert(sizeof...(Terms) <= max_terms);
  using state = several<Sum, sizeof...(Terms)>;
  static constexpr bool centred = Centred;
  static constexpr bool ordered = false;
  /// Only headed sums can overflow on the way, and so turn NaN without having met one.
  static constexpr bool headed = is_same<Sum, exact::headed_bounds>;

  T centre{};
  state sums{};
  bool met_nan = false;

  template <class Sums, class Real, class... Values>
  static WARPFOLD_INLINE void add_terms(Sums& to, [[maybe_unused]] const Real& origin, const Values&... values) {
    int i = 0;
    if constexpr (Centred) {
      using exact::subtract;
      const Real distance = subtract(values..., origin);
      (Terms::add(to.each[i++], distance), ...);
    } else {
      (Terms::add(to.each[i++], values...), ...);
    }
  }

  template <class... Values>
  WARPFOLD_INLINE void step(int64 /*index*/, bool kept, Values... values) {
    if constexpr (is_float<T>) {
      take(exact::widen(kept ? values : centre)...);
    } else {
      add_terms(sums, centre, (kept ? values : 0)...);
    }
  }

  /// From here on, a NaN in a state is the true result, and an overflow is a sum without bounds.
  WARPFOLD_INLINE state close() {
    if constexpr (Centred) allow_for_rounded_distances();
    if constexpr (headed) {
      for (Sum& sum : sums.each) {
        // The margin keeps any number of merges from overflowing.
        if (!(exact::absolute(sum.head) < 0x1p970 && is_bounded(sum.tail))) sum = {0, exact::unbounded()};
        if (met_nan) sum.head = exact::quiet_nan<double>();
      }
    }
    return sums;
  }

  /// One of the kept, finite samples, if there are at least three and all are near it. Otherwise 0. The
  /// choice changes no result. `sample(i, value)` sets the value, and tells whether it is kept.
  template <class Crew, class Sample>
  static WARPFOLD_INLINE T choose_centre(int samples, const Sample& sample) {
    T value{};
    const auto usable = [&](int i) { return sample(i, value) && exact::is_finite(value); };
    const int last = exact::find_last<Crew>(samples, usable);
    if (exact::find_last<Crew>(exact::find_last<Crew>(last, usable), usable) < 0) return {};
    T candidate{};
    sample(last, candidate);
    // Headed sums can lose 20 bits to cancellation, but none to a rounded distance.
    const double reach = exact::absolute(exact::widen(candidate)) * (headed ? 0x1p-10 : 0.5);
    const auto far = [&](int i) {
      return usable(i) && exact::absolute(exact::widen(value) - exact::widen(candidate)) > reach;
    };
    return exact::find_last<Crew>(last, far) < 0 ? candidate : T{};
  }

 private:
  template <class... Doubles>
  WARPFOLD_INLINE void take(Doubles... values) {
    // NOLINTNEXTLINE(misc-redundant-expression): one instruction, where a test of the bits takes three
    if constexpr (headed) met_nan |= ((values != values) || ...);
    add_terms(sums, exact::widen(centre), values...);
  }

  /// By Sterbenz's lemma, only a distance d of at least |centre| / 2 can have rounded. Its error is at
  /// most 2^−52 |d| ≤ 2^−51 d² / |centre|, and that of its square is below 2^−50 d².
  WARPFOLD_INLINE void allow_for_rounded_distances() {
    const double size = exact::absolute(exact::widen(centre));
    const double squares = flatten(sums.each[1]).upper;
    if (size == 0 || squares < -exact::multiply_up(exact::multiply_up(size, -0.25), size)) return;
    const double slack = exact::multiply_up(squares, 0x1p-50);
    const double drift = exact::quotient_up(slack, size);
    tail_of(sums.each[0]).merge({drift, drift});
    tail_of(sums.each[1]).merge({slack, slack});
  }
};

}  // namespace warpfold::ops
