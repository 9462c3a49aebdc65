// A result that is a formula over sums. The formula is written once, and runs on bounds and on exact numbers.
#pragma once

#include "warpfold/exact/integer_sum.hpp"
#include "warpfold/exact/quotient.hpp"
#include "warpfold/ops/outcome.hpp"
#include "warpfold/ops/sums.hpp"

namespace warpfold::ops {

/// `Formula` has `terms`, `centred`, `formula(sums, setting)` and `undefined(sums, setting)`.
/// Its first sum is non-finite if any element is. That is then the result, or NaN if it has more sums.
template <class Formula, class Sum, class Result>
struct statistic {
  using terms = typename Formula::terms;
  using state = several<Sum, terms::size>;
  static constexpr bool picks = false;
  static constexpr bool encloses = is_same<Sum, exact::bounds> || is_same<Sum, exact::headed_bounds>;
  static constexpr recourse fallback = encloses           ? recourse::exact_pass
                                       : is_float<Result> ? recourse::own_sums
                                                          : recourse::none;

  static WARPFOLD_INLINE auto estimate(const state& sums, const setting& call) {
    if constexpr (!is_float<Result>) {
      const int64 value = sums.each[0].to_int64();
      return outcome<Result>{value, true, value == overflowed ? status::overflow : status::ok};
    } else if constexpr (is_same<Result, double>) {
      return bound(sums, call);
    } else {
      return flatten(bound(sums, call));
    }
  }

  static constexpr int own_workspace = exact::workspace_words(exact::integer_sum<int64>::digits);

  /// From integer sums. `workspace` has that many words.
  template <class Crew>
  static WARPFOLD_INLINE Result from_own_sums(const state& sums, const setting& call, int64* workspace) {
    exact::number<Crew> numbers[terms::size];
    for (int i = 0; i < terms::size; ++i) {
      numbers[i] = exact::number<Crew>::of(&workspace, Sum::digits, 0, [&](int k) { return sums.each[i].digit(k); });
    }
    return from_numbers(numbers, call);
  }

  /// From the first of several exact sums, if that is enough. It asks `finish(state)` with the first pass's bounds
  /// on the others. So the cosine of orthogonal vectors sums only one term again.
  template <class Crew, class T, class Finish>
  static WARPFOLD_INLINE outcome<Result> from_first_sum(const exact::accumulator<T>& sum,
                                                        [[maybe_unused]] state first_pass,
                                                        [[maybe_unused]] int64* workspace,
                                                        [[maybe_unused]] const Finish& finish) {
    if (sum.non_finite_sum() != 0) return {exact::quiet_nan<Result>()};
    if constexpr (Formula::centred) {
      return {{}, false};  // its first pass summed other terms
    } else {
      first_pass.each[0] = exact::enclose_leading<Sum>(exact::number<Crew>::of(&workspace, sum).leading());
      return finish(first_pass);
    }
  }

  template <class Crew, class T>
  static WARPFOLD_INLINE Result from_all_sums(const exact::accumulator<T>* sums, const setting& call,
                                              int64* workspace) {
    const double special = sums[0].non_finite_sum();
    if (special != 0) return exact::convert<Result>(non_finite_result(special));
    exact::number<Crew> numbers[terms::size];
    for (int i = 0; i < terms::size; ++i) numbers[i] = exact::number<Crew>::of(&workspace, sums[i]);
    return from_numbers(numbers, call);
  }

 private:
  static WARPFOLD_INLINE double non_finite_result(double first_sum) {
    return terms::size == 1 ? first_sum : exact::quiet_nan<double>();
  }

  /// A NaN, or an infinity at both ends, is the true result.
  static WARPFOLD_INLINE auto bound(const state& sums, const setting& call) {
    if constexpr (encloses) {
      return bound_formula(sums.each, call);
    } else {
      const state moved = centred(sums, call.count);
      exact::headed_bounds enclosures[terms::size];
      for (int i = 0; i < terms::size; ++i) enclosures[i] = moved.each[i].enclosure();
      return bound_formula(enclosures, call);
    }
  }

  /// Turns Σx and Σx² into the sums for x − c, with c near the mean: Σ(x − c)² = Σx² − c (Σx + Σ(x − c)).
  /// Only int64 needs it: two doubles would not hold what is left when squares of 126 bits cancel.
  static WARPFOLD_INLINE state centred(state sums, [[maybe_unused]] int64 count) {
    if constexpr (Formula::centred && is_same<Sum, exact::integer_sum<int64>>) {
      const double mean = flatten(sums.each[0].enclosure()).upper / static_cast<double>(larger_of<int64>(count, 1));
      const auto c = static_cast<int64>(larger_of(smaller_of(mean, 0x1p63 - 1024), -0x1p63));
      const int128 sum = sums.each[0].to_int128();
      sums.each[0].subtract_product(c, count);
      sums.each[1].subtract_product(c, sum + sums.each[0].to_int128());
    }
    return sums;
  }

  template <class Bounds>
  static WARPFOLD_INLINE Bounds bound_formula(const Bounds* sums, const setting& call) {
    if constexpr (Formula::is_plain_sum) {
      return sums[0];
    } else {
      const double first = leading_value(sums[0]);
      if (!exact::is_finite(first)) return exact::enclose<Bounds>(non_finite_result(first));
      if (Formula::undefined(sums, call)) return exact::enclose<Bounds>(exact::quiet_nan<double>());
      const Bounds result = Formula::formula(sums, call);
      return is_bounded(result) ? result : exact::enclose<Bounds>(0, exact::unbounded());
    }
  }

  template <class Number>
  static WARPFOLD_INLINE Result from_numbers(const Number* sums, const setting& call) {
    if (Formula::undefined(sums, call)) return exact::quiet_nan<Result>();
    return exact::round_to<Result>(Formula::formula(sums, call));
  }
};

}  // namespace warpfold::ops
