// The operations that rescale a row by what all its elements say. To add one, write its struct and name it in `norms`.
//
// `Norm::of<T>` is for elements of type T, which reach it as floats if they have 16 bits:
//   survey                      a fold that finds a chunk's extremes
//   terms(extremes)             add(sums, x) takes each element again, and summarise(sums, count) ends the chunk
//   merge(earlier, later)       of two summaries
//   scaling(summary, epsilon)   apply(x) gives an element's result
// Only IEEE operations are used, rounded to nearest, so a CPU and a GPU agree wherever their `exp` does not come in.
#pragma once

#include "warpfold/ops/linear_scaling.hpp"
#include "warpfold/ops/softmax.hpp"

namespace warpfold::ops {

/// So that the root of an epsilon is well within float32's range.
inline constexpr double max_epsilon = 1e30;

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
      to.include(unit_.size(Degree), Degree == 2 ? measured : exact::absolute(measured), Degree == 2 ? measured : 1);
    }

    WARPFOLD_INLINE summary summarise(const sums& all, int count) const {
      const double mass =
          exact::is_finite(largest_) ? all.nearest(unit_.size(Degree), count) : exact::quiet_nan<double>();
      return {static_cast<double>(count), {}, mass, unit_.exponent};
    }

   private:
    real largest_;
    unit<real> unit_;
  };

  static WARPFOLD_INLINE summary merge(const summary& earlier, const summary& later) {
    const int64 exponent = larger_of(earlier.exponent, later.exponent);
    const double mass =
        exact::add(earlier.in_unit<real>(exponent, Degree).mass, later.in_unit<real>(exponent, Degree).mass);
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
      to.each[0].include(reach_.size(1), distance);
      to.each[1].include(reach_.size(2), distance, distance);
    }

    /// With q near the mean and R = Σd − n q, the squares about the mean are Σd² − q Σd − q R, less R² / n.
    /// For floats, R is too small to count.
    WARPFOLD_INLINE summary summarise(const sums& all, int count) const {
      const auto n = static_cast<double>(count);
      const exact::two_doubles sum = all.each[0].value(reach_.size(1), count);
      const exact::two_doubles squares = all.each[1].value(reach_.size(2), count);
      const double share = exact::divide(1, n);
      const double q = exact::multiply(all.each[0].nearest(reach_.size(1), count), share);
      const unit<real> size(largest_);
      summary made{n, {size.measure(origin_), q}, exact::multiply_add(-q, sum.high, squares.high), reach_.exponent};
      if constexpr (is_same<real, double>) {
        const double rest = exact::add(exact::multiply_add(-q, n, sum.high), sum.low);
        made.centre = {q, exact::multiply(rest, share)};
        made.mass = exact::add(made.mass, exact::multiply_add(-q, exact::add(sum.low, rest), squares.low));
        made = made.in_unit<real>(size.exponent, 2);
        made.centre = moved(made.centre, size.measure(origin_));
      }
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
    const summary a = earlier.in_unit<real>(exponent, 2);
    const summary b = later.in_unit<real>(exponent, 2);
    const double count = exact::add(a.count, b.count);
    const double gap =
        exact::add(exact::subtract(b.centre.high, a.centre.high), exact::subtract(b.centre.low, a.centre.low));
    const double step = exact::multiply(gap, exact::divide(b.count, count));
    return {count, moved(a.centre, step),
            exact::multiply_add(exact::multiply(gap, step), a.count, exact::add(a.mass, b.mass)), exponent};
  }

 private:
  /// For doubles, its high part is the one nearest to it. For floats, that stays the first chunk's origin.
  static WARPFOLD_INLINE exact::two_doubles moved(const exact::two_doubles& x, double step) {
    if (is_same<real, float>) return {x.high, exact::add(x.low, step)};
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
