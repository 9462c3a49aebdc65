// Expressions and the items of a call: what to compute for each element, as types that hold no data.
//
// A leaf names a slot in the call's table of operands. So one launcher serves every kernel, and a type
// name is all that NVRTC needs to instantiate one.
#pragma once

#include "warpfold/ops/function.hpp"

namespace warpfold::ops {

/// The types of some lists, each once.
template <class... Lists>
struct joined {
  using type = type_list<>;
};
template <class... Known>
struct joined<type_list<Known...>> {
  using type = type_list<Known...>;
};
template <class... Known, class... Lists>
struct joined<type_list<Known...>, type_list<>, Lists...> : joined<type_list<Known...>, Lists...> {};
template <class... Known, class Next, class... Rest, class... Lists>
struct joined<type_list<Known...>, type_list<Next, Rest...>, Lists...>
    : joined<choose<(is_same<Next, Known> || ...), type_list<Known...>, type_list<Known..., Next>>, type_list<Rest...>,
             Lists...> {};

/// What every node tells a loop: the `arrays` that it reads, its `invariants`, which are its largest parts that
/// are the same for every element, its `norms`, and how many slots and operations it needs.
template <class... Parts>
struct made_of {
  using arrays = typename joined<typename Parts::arrays...>::type;
  using invariants = typename joined<typename Parts::invariants...>::type;
  using norms = typename joined<typename Parts::norms...>::type;
  static constexpr bool varies = (Parts::varies || ...);
  static constexpr int slots = largest_of(0, Parts::slots...);
  static constexpr int operations = (0 + ... + Parts::operations);
};

template <int Slot, class T>
struct leaf : made_of<> {
  using type = T;
  static constexpr int slot = Slot;
  static constexpr int slots = Slot + 1;
};

/// An array. Each axis but its innermost is a jump, and takes one more slot.
template <int Slot, class T, int Jumps = 0>
struct operand : leaf<Slot, T> {
  using arrays = type_list<operand>;
  static constexpr bool varies = true;
  static constexpr int jumps = Jumps;
  static constexpr int slots = Slot + 1 + Jumps;

  template <class Element>
  static WARPFOLD_INLINE T evaluate(const Element& element) {
    return element.value_of(operand{});
  }
};

/// One value in memory, read as the call starts.
template <int Slot, class T>
struct scalar : leaf<Slot, T> {
  using invariants = type_list<scalar>;

  template <class Element>
  static WARPFOLD_INLINE T evaluate(const Element& element) {
    return element.invariant(scalar{});
  }
};

/// One value that the slot itself holds.
template <int Slot, class T>
struct immediate : leaf<Slot, T> {
  template <class Element>
  static WARPFOLD_INLINE T evaluate(const Element& element) {
    return element.template held<T>(Slot);
  }
};

template <class Function, class... Arguments>
struct apply : made_of<Arguments...> {
  using value = typename last_of<Arguments...>::type;
  using type = typename Function::template result<value>;
  using invariants = choose<apply::varies, typename made_of<Arguments...>::invariants, type_list<apply>>;
  static constexpr int operations = made_of<Arguments...>::operations + 1;

  template <class Element>
  static WARPFOLD_INLINE type evaluate(const Element& element) {
    if constexpr (apply::varies) {
      return compute(element);
    } else {
      return element.invariant(apply{});
    }
  }

  template <class Element>
  static WARPFOLD_INLINE type compute(const Element& element) {
    const auto result = apply_lifted<Function, value>(lift(Arguments::evaluate(element))...);
    if constexpr (is_half<type>) {
      return exact::from_float<type>(result);
    } else {
      return result;
    }
  }
};

/// A caller's own function takes this many slots, which hold its captures.
inline constexpr int closure_slots = 4;
inline constexpr int max_closure_bytes = 64;

/// `Adapter::apply(closure, values...)` calls a caller's own function.
template <int Slot, class Adapter, class... Arguments>
struct custom : made_of<Arguments...> {
  using type = typename Adapter::result;
  static constexpr bool varies = true;
  static constexpr int slots = larger_of(Slot + closure_slots, made_of<Arguments...>::slots);
  static constexpr int operations = made_of<Arguments...>::operations + 1;

  template <class Element>
  static WARPFOLD_INLINE type evaluate(const Element& element) {
    const type result =
        Adapter::apply(element.template held<typename Adapter::closure>(Slot), Arguments::evaluate(element)...);
    if constexpr (is_float<type> && !is_half<type>) {
      return exact::multiply(result, type{1});  // so that its last product is not fused into the next one's sum
    } else {
      return result;
    }
  }
};

/// A norm of a row's values, before it is rounded. The loop has read those by the time it evaluates this, so their
/// arrays are not among the node's. `Epsilon` and `Axes` are immediates.
template <class Norm, class Value, class Epsilon, class Axes>
struct normalised : made_of<Value, Epsilon, Axes> {
  using value = Value;
  using epsilon = Epsilon;
  using method = typename Norm::template of<typename Value::type>;
  using type = lifted<typename Value::type>;
  using arrays = type_list<>;
  using norms = typename joined<type_list<normalised>, typename Value::norms>::type;
  static constexpr bool varies = true;

  template <class Element>
  static WARPFOLD_INLINE type evaluate(const Element& element) {
    return element.normalised;
  }
};

template <class Norms>
struct values_of;
template <class... Norms>
struct values_of<type_list<Norms...>> : made_of<typename Norms::value...> {};

/// The mask of a reduction that has none.
struct everything : made_of<> {
  template <class Element>
  static WARPFOLD_INLINE flag evaluate(const Element& /*element*/) {
    return 1;
  }
};

// A call is a list of these kinds of item, which behave as if run in order.

/// Folds expressions, where the mask is not zero, into one Result.
template <class Reducer, class Result, class Mask, class First, class... Rest>
struct reduce : made_of<First, Rest..., Mask> {
  using reducer = Reducer;
  using value = typename First::type;
  using result = Result;
  using fold = typename Reducer::template fold<value, Result>;
  using ending = typename Reducer::template ending<value, Result>;
  using touched = typename reduce::arrays;
  static constexpr bool reduces = true;
  static constexpr bool masked = !is_same<Mask, everything>;
  static constexpr int sums = Reducer::sums;

  /// Calls `take(kept, values...)`.
  template <class Element, class Take>
  static WARPFOLD_INLINE void evaluate(const Element& element, const Take& take) {
    take(Mask::evaluate(element) != 0, First::evaluate(element), Rest::evaluate(element)...);
  }
};

/// Writes an expression to an operand.
template <class Target, class Expression>
struct store : made_of<Expression> {
  using target = Target;
  using expression = Expression;
  using touched = typename made_of<Expression, values_of<typename store::norms>, Target>::arrays;
  static constexpr bool reduces = false;
  static constexpr int sums = 0;
  static constexpr int slots = made_of<Expression, Target>::slots;
};

/// Reduces each row, and writes the results to an operand. `Axes` is an immediate.
template <class Target, class Reduction, class Axes>
struct along : made_of<Reduction, Target, Axes> {
  using target = Target;
  using reduction = Reduction;
  using touched = typename along::arrays;
  static constexpr bool reduces = true;
  static constexpr int sums = Reduction::sums;
};

template <class Item>
inline constexpr bool is_plain_store = !Item::reduces && Item::norms::size == 0;

}  // namespace warpfold::ops
