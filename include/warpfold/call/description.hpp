// What a call computes, as a value. The GPU makes a type name of it, and the CPU a list of loops.
#pragma once

#include <string>
#include <vector>

#include "warpfold/call/view.hpp"
#include "warpfold/ops/expression.hpp"

namespace warpfold::call {

/// The run-time twin of a type from ops/expression.hpp.
struct node {
  enum class role { operand, everything, apply, reduce, store };
  role kind;
  const dtype* type;            ///< of the node's value
  std::string operation;        ///< an apply's function or a reduce's reducer, by its name in namespace ops
  int slot;                     ///< an operand's
  std::vector<node> arguments;  ///< a reduce's are its mask and its values, a store's its target and its expression
};

struct parameter {
  std::string name;
  const dtype* type;
};

struct description {
  std::string name;                   ///< for messages
  std::vector<parameter> parameters;  ///< by slot: the inputs, then a store's target
  node root;                          ///< a reduce or a store
  bool needs_elements = false;
  bool ordered = false;  ///< whether the result depends on the order of the elements

  [[nodiscard]] bool reduces() const { return root.kind == node::role::reduce; }
  [[nodiscard]] int operands() const { return static_cast<int>(parameters.size()); }
  [[nodiscard]] int inputs() const { return operands() - (reduces() ? 0 : 1); }
};

template <int Slot, class T>
node describe(ops::operand<Slot, T> /*expression*/) {
  return {node::role::operand, &dtype_of<T>, {}, Slot, {}};
}

inline node describe(ops::everything /*mask*/) { return {node::role::everything, &dtype_of<uint8>, {}, 0, {}}; }

template <class Function, class... Arguments>
node describe(ops::apply<Function, Arguments...> expression) {
  return {
      node::role::apply, &dtype_of<typename decltype(expression)::type>, Function::name, 0, {describe(Arguments{})...}};
}

template <class Reducer, class Result, class... Arguments>
node describe(ops::reduce<Reducer, Result, Arguments...> /*work*/) {
  return {node::role::reduce, &dtype_of<Result>, Reducer::name, 0, {describe(Arguments{})...}};
}

template <class Target, class Expression>
node describe(ops::store<Target, Expression> /*work*/) {
  return {node::role::store, &dtype_of<typename Target::type>, {}, 0, {describe(Target{}), describe(Expression{})}};
}

}  // namespace warpfold::call
