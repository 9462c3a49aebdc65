// Reducers. To add one, write its struct and name it in `reducers`.
//
// `Reducer::over<T>` folds elements of type T, in any order and grouping:
//   start()                 the state of no elements
//   step(state, values...)  takes in one element: `arity` values
//   merge(state, other)     takes in another state
//   finish(state, result)   false if the state cannot prove the result
// Only an `enclosed` reducer may fail to finish. The loop then sums its terms exactly.
#pragma once

#include "warpfold/exact/enclosure.hpp"

namespace warpfold::ops {

/// The sum of each element's value, or of the product of its two values.
template <class T>
struct float_sum {
  static constexpr bool enclosed = true;
  using value = T;
  using result = T;
  template <class Real>
  using state_in = exact::enclosure<T, Real>;
  using state = state_in<double>;

  static WARPFOLD_INLINE state start() { return {}; }

  template <class State, class... Values>
  static WARPFOLD_INLINE void step(State& total, const Values&... values) {
    using exact::widen;
    total.include(widen(values)...);
  }

  static WARPFOLD_INLINE void merge(state& total, const state& other) { total.merge(other); }
  static WARPFOLD_INLINE bool finish(const state& total, result& out) { return exact::try_round(total, out); }
};

/// 2^63 products of int32 values fit in 128 bits.
struct integer_dot {
  static constexpr bool enclosed = false;
  using value = int32;
  using result = int64;
  using state = int128;

  static WARPFOLD_INLINE state start() { return 0; }
  static WARPFOLD_INLINE void step(state& total, int32 a, int32 b) { total += static_cast<state>(int64{a} * b); }
  static WARPFOLD_INLINE void merge(state& total, const state& other) { total += other; }

  static WARPFOLD_INLINE bool finish(const state& total, result& out) {
    out = static_cast<int64>(total) == total ? static_cast<int64>(total) : overflowed;
    return true;
  }
};

/// The least or greatest value, by integer keys in the order: NaNs, −inf, …, −0, +0, …, +inf.
/// The greatest is the least of the negated values.
template <class T, bool Greatest>
struct extremum {
  using format = exact::format<T>;
  using bits = typename format::bits;

  static constexpr bool enclosed = false;
  using value = T;
  using result = T;
  using state = typename format::signed_bits;

  static WARPFOLD_INLINE state start() { return static_cast<state>(~format::sign); }

  static WARPFOLD_INLINE void step(state& least, T x) {
    // The addition wraps the positive NaNs round from the top of the order to its bottom.
    merge(least, static_cast<state>(reverse_negatives(exact::bits_of(x) ^ negation) + format::fraction));
  }

  static WARPFOLD_INLINE void merge(state& least, state other) { least = other < least ? other : least; }

  static WARPFOLD_INLINE bool finish(state least, result& out) {
    out = copy_bits<T>(reverse_negatives(static_cast<bits>(least) - format::fraction) ^ negation);
    if (exact::is_nan(out)) out = exact::quiet_nan<T>();
    return true;
  }

 private:
  static constexpr bits negation = Greatest ? format::sign : 0;

  /// Sign and magnitude to two's complement order, and back.
  static WARPFOLD_INLINE bits reverse_negatives(bits x) {
    return x ^ (static_cast<bits>(static_cast<state>(x) >> (format::width - 1)) & ~format::sign);
  }
};

/// What a reducer is unless it says otherwise.
struct reducer {
  static constexpr int arity = 1;
  static constexpr bool needs_elements = false;
  template <class T>
  static constexpr bool accepts = is_float<T>;
};

struct sum : reducer {
  static constexpr const char* name = "sum";
  template <class T>
  using over = float_sum<T>;
};

struct dot : reducer {
  static constexpr const char* name = "dot";
  static constexpr int arity = 2;
  template <class T>
  static constexpr bool accepts = is_float<T> || is_same<T, int32>;
  template <class T>
  using over = choose<is_float<T>, float_sum<T>, integer_dot>;
};

struct min : reducer {
  static constexpr const char* name = "min";
  static constexpr bool needs_elements = true;
  template <class T>
  using over = extremum<T, false>;
};

struct max : reducer {
  static constexpr const char* name = "max";
  static constexpr bool needs_elements = true;
  template <class T>
  using over = extremum<T, true>;
};

using reducers = type_list<sum, dot, min, max>;

}  // namespace warpfold::ops
