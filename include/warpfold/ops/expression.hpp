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
  using type = typename First::type;

  template <class Element>
  static WARPFOLD_INLINE type evaluate(const Element& element) {
    return Function::apply(First::evaluate(element), Rest::evaluate(element)...);
  }
};

/// Folds expressions into one result.
template <class Reducer, class First, class... Rest>
struct reduce {
  using reducer = typename Reducer::template over<typename First::type>;

  /// Calls `take` with the element's values.
  template <class Element, class Take>
  static WARPFOLD_INLINE void evaluate(const Element& element, const Take& take) {
    take(First::evaluate(element), Rest::evaluate(element)...);
  }
};

/// Writes an expression to an operand.
template <class Target, class Expression>
struct store {
  using target = Target;
  using expression = Expression;
};

}  // namespace warpfold::ops
