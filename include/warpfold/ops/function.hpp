// What an element function is.
//
// Its values have one type T. 16-bit values reach it as floats, and its result is rounded back: a float has
// so many more bits that + − × ÷ and the root are still rounded as if once.
#pragma once

#include "warpfold/exact/arithmetic.hpp"

namespace warpfold::ops {

/// A condition's type. It is true if it is not zero, and a function gives 0 or 1.
using flag = uint8;

/// What a function is unless it says otherwise.
template <int Arity>
struct function {
  static constexpr int arity = Arity;
  /// Whether its first argument is a flag rather than a value.
  static constexpr bool takes_condition = false;
  /// Whether it has `apply<true>`, for floats that stand for 16-bit values.
  static constexpr bool knows_halves = false;

  template <class T>
  static constexpr bool accepts = is_float<T> || is_integer<T>;
  template <class T>
  using result = T;
};

template <int Arity>
struct real_function : function<Arity> {
  template <class T>
  static constexpr bool accepts = is_float<T>;
};

/// The type in which a function sees a T.
template <class T>
using lifted = choose<is_half<T>, float, T>;

template <class T>
WARPFOLD_INLINE lifted<T> lift(T x) {
  if constexpr (is_half<T>) {
    return exact::to_float(x);
  } else {
    return x;
  }
}

/// A function of values of type T, which are already lifted.
template <class Function, class T, class... Values>
WARPFOLD_INLINE auto apply_lifted(Values... values) {
  if constexpr (is_half<T> && Function::knows_halves) {
    return Function::template apply<true>(values...);
  } else {
    return Function::apply(values...);
  }
}

}  // namespace warpfold::ops
