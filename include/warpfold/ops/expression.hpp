// Expressions: what to compute for each element, as types that hold no data.
//
// A leaf names a slot in the call's table of operands. So every kernel takes the same argument
// struct, and a type name is all that NVRTC needs to instantiate one.
#pragma once

#include "warpfold/base.hpp"

namespace warpfold::ops {

template <int Slot, class T>
struct operand {
  static constexpr int slot = Slot;
  using type = T;

  template <class Element>
  static WARPFOLD_INLINE T evaluate(const Element& element) {
    return element.value_of(operand{});
  }
};

template <class Function, class First, class... Rest>
struct apply {
  using type = decltype(Function::apply(typename First::type{}, typename Rest::type{}...));

  template <class Element>
  static WARPFOLD_INLINE type evaluate(const Element& element) {
    return Function::apply(First::evaluate(element), Rest::evaluate(element)...);
  }
};

/// The mask of a reduction that has none.
struct everything {
  template <class Element>
  static WARPFOLD_INLINE uint8 evaluate(const Element& /*element*/) {
    return 1;
  }
};

/// Folds expressions, where the mask is not zero, into one Result.
template <class Reducer, class Result, class Mask, class First, class... Rest>
struct reduce {
  using reducer = Reducer;
  using value = typename First::type;
  using result = Result;
  using fold = typename Reducer::template fold<value, Result>;
  using ending = typename Reducer::template ending<value, Result>;
  static constexpr bool masked = !is_same<Mask, everything>;

  /// Calls `take(kept, values...)`.
  template <class Element, class Take>
  static WARPFOLD_INLINE void evaluate(const Element& element, const Take& take) {
    take(Mask::evaluate(element) != 0, First::evaluate(element), Rest::evaluate(element)...);
  }
};

/// Writes an expression to an operand.
template <class Target, class Expression>
struct store {
  using target = Target;
  using expression = Expression;
};

}  // namespace warpfold::ops
