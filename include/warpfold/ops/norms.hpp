// The operations that rescale a row by what all its elements say. To add one, write its struct and name it in `norms`.
//
// `Norm::of<T>` is for elements of type T, which reach it as floats if they have 16 bits:
//   survey                      a fold that finds a chunk's extremes
//   terms(extremes)             add(sums, x) takes each element again, and summarise(sums, count) ends the chunk
//   merge(earlier, later)       of two summaries
//   scaling(summary, epsilon)   apply(x) gives an element's result
// Only IEEE operations are used, rounded to nearest, so a CPU and a GPU agree wherever their `exp` does not come in.
#pragma once

#include "warpfold/ops/softmax.hpp"

namespace warpfold::ops {

/// So that the root of an epsilon is well within float32's range.
inline constexpr double max_epsilon = 1e30;

/// (x − centre) / divisor, where the divisor is the mass, its root, or the root of its mean plus an epsilon.
/// The unit is taken out in two halves, so that nothing overflows or underflows on the way.
template <class Real, int Degree, bool Averages, bool Centres>
class linear_scaling {
 public:
  WARPFOLD_INLINE linear_scaling(summary row, [[maybe_unused]] double epsilon) {
    double divisor = row.mass;  // NOLINT(misc-const-correctness)
    if constexpr (Averages) {
      if (epsilon > 0) row = row.in_unit(larger_of<int64>(row.exponent, exact::exponent_of(epsilon) / 2), Degree);
      divisor = exact::add(exact::divide(row.mass, row.count),
                           exact::times_power(epsilon, static_cast<int>(-2 * row.exponent)));
      // Only a row of equal values falls below this. Its results must be 0, even if the epsilon has underflowed.
      constexpr double least = is_same<Real, double> ? 0x1p-160 : 0x1p-100;
      if (epsilon > 0 && divisor < least) divisor = least;
    }
    // Where one factor will do, a first that scales down would round a subnormal for the second to magnify.
    const int half = row.exponent > 0 && row.exponent < 64 ? 0 : static_cast<int>(row.exponent / 2);
    const int rest = static_cast<int>(row.exponent) - half;
    const Real size = Degree == 2 ? exact::root_of(lower(divisor)) : lower(divisor);
    first_ = lower(exact::power_of_two(-half));
    second_ = exact::divide(lower(exact::power_of_two(-rest)), size);
    if constexpr (Centres) {
      const double high = exact::multiply(row.centre.high, exact::power_of_two(rest));
      high_ = lower(high);
      low_ = lower(
          exact::multiply_add(row.centre.low, exact::power_of_two(rest), exact::subtract(high, exact::widen(high_))));
    }
  }

  WARPFOLD_INLINE Real apply(Real x) const {
    if constexpr (Centres) {
      return exact::multiply(exact::subtract(exact::multiply_add(x, first_, exact::negate(high_)), low_), second_);
    } else {
      return exact::multiply(exact::multiply(x, first_), second_);
    }
  }

 private:
  static WARPFOLD_INLINE Real lower(double x) { return cast<Real>::apply(x); }

  Real first_;
  Real second_;
  Real high_ = 0;
  Real low_ = 0;
};

/// Divides by a norm of the row, or by its root mean square.
template <class T, int Degree, bool Averages>
struct by_size {
  using real = lifted<T>;
  using survey = ops::survey<real, pick::largest_magnitude>;
  using sums = exact::grid_sum<is_same<T, double>>;
  using scaling = linear_scaling<real, Degree, Averages, false>;

  class terms {
   public:
    WARPFOLD_INLINE explicit terms(const typename survey::state& extremes)
        : largest_(survey::template found<pick::largest_magnitude>(extremes.each[0])), unit_(largest_) {}

    WARPFOLD_INLINE void add(sums& to, real x) const {
      const double measured = unit_.measure(x);
      Degree == 2 ? to.include(measured, measured) : to.include(exact::absolute(measured));
    }

    WARPFOLD_INLINE summary summarise(const sums& all, int count) const {
      const exact::two_doubles sum = all.value(count);
      const double mass = exact::is_finite(largest_) ? exact::add(sum.high, sum.low) : exact::quiet_nan<double>();
      return {static_cast<double>(count), {}, mass, unit_.exponent};
    }

   private:
    real largest_;
    unit<real> unit_;
  };

  static WARPFOLD_INLINE summary merge(const summary& earlier, const summary& later) {
    const int64 exponent = larger_of(earlier.exponent, later.exponent);
    const double mass = exact::add(earlier.in_unit(exponent, Degree).mass, later.in_unit(exponent, Degree).mass);
    return {exact::add(earlier.count, later.count), {}, mass, exponent};
  }
};

/// Takes away the mean, and divides by the deviation.
template <class T>
struct by_spread {
  using real = lifted<T>;
  using survey = ops::survey<real, pick::least, pick::greatest>;
  using sums = several<exact::grid_sum<is_same<T, double>>, 2>;
  using scaling = linear_scaling<real, 2, true, true>;

  /// The terms are distances from an origin, and their squares. If all the elements are within a factor of two, the
  /// origin is one of them, and each distance is exact. Otherwise it is 0, and their range is half the largest or more.
  class terms {
   public:
    WARPFOLD_INLINE explicit terms(const typename survey::state& extremes)
        : terms(survey::template found<pick::least>(extremes.each[0]),
                survey::template found<pick::greatest>(extremes.each[1])) {}

    WARPFOLD_INLINE void add(sums& to, real x) const {
      const double distance = reach_.measure(exact::subtract(x, origin_));
      to.each[0].include(distance);
      to.each[1].include(distance, distance);
    }

    /// With q near the mean and R = Σd − n q, the squares about the mean are Σd² − q Σd − q R, less R² / n.
    WARPFOLD_INLINE summary summarise(const sums& all, int count) const {
      const auto n = static_cast<double>(count);
      const exact::two_doubles sum = all.each[0].value(count);
      const exact::two_doubles squares = all.each[1].value(count);
      const double share = exact::divide(1, n);
      const double q = exact::multiply(exact::add(sum.high, sum.low), share);
      const double rest = exact::add(exact::multiply_add(-q, n, sum.high), sum.low);
      const double mass = exact::add(exact::multiply_add(-q, sum.high, squares.high),
                                     exact::multiply_add(-q, exact::add(sum.low, rest), squares.low));
      const unit<real> size(largest_);
      summary made = summary{n, {q, exact::multiply(rest, share)}, mass, reach_.exponent}.in_unit(size.exponent, 2);
      made.centre = moved(made.centre, size.measure(origin_));
      if (!exact::is_finite(largest_)) made.mass = exact::quiet_nan<double>();
      return made;
    }

   private:
    WARPFOLD_INLINE terms(real least, real greatest)
        : largest_(copy_bits<real>(larger_of(exact::magnitude_bits(least), exact::magnitude_bits(greatest)))),
          origin_(are_close(least, greatest) ? least : 0),
          reach_(are_close(least, greatest) ? exact::subtract(greatest, least) : largest_) {}

    WARPFOLD_INLINE bool are_close(real least, real greatest) const {
      return exact::below(exact::multiply(exact::subtract(greatest, least), real{2}), largest_) ||
             exact::equal(least, greatest);
    }

    real largest_;
    real origin_;
    unit<real> reach_;
  };

  /// Chan's formula.
  static WARPFOLD_INLINE summary merge(const summary& earlier, const summary& later) {
    const int64 exponent = larger_of(earlier.exponent, later.exponent);
    const summary a = earlier.in_unit(exponent, 2);
    const summary b = later.in_unit(exponent, 2);
    const double count = exact::add(a.count, b.count);
    const double gap =
        exact::add(exact::subtract(b.centre.high, a.centre.high), exact::subtract(b.centre.low, a.centre.low));
    const double step = exact::multiply(gap, exact::divide(b.count, count));
    return {count, moved(a.centre, step),
            exact::multiply_add(exact::multiply(gap, step), a.count, exact::add(a.mass, b.mass)), exponent};
  }

 private:
  /// Its high part is the double nearest to it.
  static WARPFOLD_INLINE exact::two_doubles moved(const exact::two_doubles& x, double step) {
    const double sum = exact::add(x.high, step);
    const double rest = exact::add(x.low, exact::dropped_from(sum, x.high, step));
    const double high = exact::add(sum, rest);
    return {high, exact::dropped_from(high, sum, rest)};
  }
};

/// What a norm is unless it says otherwise.
struct norm {
  static constexpr bool takes_epsilon = false;  ///< and a weight and a bias
  static constexpr double usual_epsilon = 0;
  template <class T>
  static constexpr bool accepts = is_float<T>;
};

struct rms_norm : norm {
  static constexpr const char* name = "rms_norm";
  static constexpr bool takes_epsilon = true;
  static constexpr double usual_epsilon = 1e-6;
  template <class T>
  using of = by_size<T, 2, true>;
};

struct layer_norm : norm {
  static constexpr const char* name = "layer_norm";
  static constexpr bool takes_epsilon = true;
  static constexpr double usual_epsilon = 1e-5;
  template <class T>
  using of = by_spread<T>;
};

struct normalize_1 : norm {
  static constexpr const char* name = "normalize_1";
  template <class T>
  using of = by_size<T, 1, false>;
};

struct normalize : norm {
  static constexpr const char* name = "normalize";
  template <class T>
  using of = by_size<T, 2, false>;
};

struct softmax : norm {
  static constexpr const char* name = "softmax";
  template <class T>
  using of = by_exponentials<T, false>;
};

struct log_softmax : norm {
  static constexpr const char* name = "log_softmax";
  template <class T>
  using of = by_exponentials<T, true>;
};

using norms = type_list<rms_norm, layer_norm, normalize_1, normalize, softmax, log_softmax>;

}  // namespace warpfold::ops
