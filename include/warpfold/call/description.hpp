// What a call computes, as a value. The GPU makes a type name of it, and the CPU a list of loops.
#pragma once

#include <string>
#include <vector>

#include "warpfold/call/view.hpp"
#include "warpfold/ops/expression.hpp"

namespace warpfold::call {

/// A function over a block, on the CPU. `values` points to an array for each argument, and then to any closure.
/// The output is one of the arrays, or apart from all.
using function_loop = void (*)(void* out, const void* const* values, int64 count);
inline constexpr int max_arguments = 8;

/// The run-time twin of a type from ops/expression.hpp.
struct node {
  enum class role { everything, operand, scalar, immediate, custom, apply, normalised, reduce, along, store };
  role kind;
  const dtype* type;            ///< of the node's value
  std::string operation;        ///< a function, a norm or a reducer, by its name in namespace ops
  int slot;                     ///< a leaf's, or a closure's first
  std::vector<node> arguments;  ///< in the order of the type's own parameters
  function_loop custom_loop = nullptr;
  int jumps = 0;  ///< an operand's
};

/// What a slot holds. The kind of a closure's or an array's further slots is `everything`.
struct parameter {
  node::role kind = node::role::everything;
  const dtype* type = nullptr;
  std::string name;
  int jumps = 0;

  [[nodiscard]] bool is_array() const { return kind == node::role::operand; }
  [[nodiscard]] bool is_in_memory() const { return is_array() || kind == node::role::scalar; }
};

/// A reduce, an along or a store.
struct item {
  node root;
  uint32 reads = 0;  ///< a bit for each slot
  int target = -1;   ///< the slot of a store or an along
  int outlet = -1;   ///< a reduction's place among the others
  int sums = 0;
  bool reads_twice = false;  ///< whether it may need an exact pass
  bool needs_elements = false;
  bool borrows_sum = false;
  bool lends_sum = false;
  bool ordered = false;
  bool picks = false;     ///< whether its state is one element
  bool may_fail = false;  ///< whether its status can be other than ok

  // Of an along, or a store that holds a norm.
  int axes = -1;           ///< their slot
  uint32 row_reads = 0;    ///< the slots of what it reduces or normalises
  uint32 value_reads = 0;  ///< the same without a mask's
  int first_array = -1;    ///< among those, as they are written
  int epsilon = -1;        ///< a norm's slot
  int value_size = 0;      ///< of a norm's elements
  int state_bytes = 0;     ///< of a fold, with its count if it keeps one
  int limbs = 0;           ///< of each exact sum, if it reads twice

  [[nodiscard]] bool reduces() const { return outlet >= 0; }
};

struct description {
  /// `names` are for messages, and are used if there is one for each slot.
  /// Throws std::invalid_argument past a limit.
  description(std::string title, std::vector<node> roots, const std::vector<std::string>& names = {});

  std::string name;
  std::vector<item> items;
  std::vector<parameter> parameters;  ///< by slot
  int reductions = 0;
  int first_array = -1;
  bool has_jumps = false;
  bool ordered = false;  ///< whether a result depends on the order of the elements

  [[nodiscard]] int slots() const { return static_cast<int>(parameters.size()); }
  [[nodiscard]] int size() const { return static_cast<int>(items.size()); }
  [[nodiscard]] bool stores() const { return reductions < size(); }
  /// The largest element size among some slots' arrays.
  [[nodiscard]] int widest_of(uint32 slots) const;
};

/// Calls `use(index)` for each bit that is set.
template <class Use>
void each_bit(uint64 bits, const Use& use) {
  for (; bits != 0; bits &= bits - 1) use(__builtin_ctzl(bits));
}

/// Turns types from ops/expression.hpp into nodes. The work is out of line, which keeps a caller's build quick.
class describer {
 public:
  /// The items so far.
  std::vector<node> roots;

  template <int Slot, class T>
  void add(ops::operand<Slot, T> /*expression*/) {
    push(role::operand, dtype_of<T>, "", Slot, 0);
  }

  template <int Slot, class T>
  void add(ops::scalar<Slot, T> /*expression*/) {
    push(role::scalar, dtype_of<T>, "", Slot, 0);
  }

  template <int Slot, class T>
  void add(ops::immediate<Slot, T> /*expression*/) {
    push(role::immediate, dtype_of<T>, "", Slot, 0);
  }

  void add(ops::everything /*mask*/) { push(role::everything, dtype_of<uint8>, "", 0, 0); }

  template <class Function, class... Arguments>
  void add(ops::apply<Function, Arguments...> expression) {
    (add(Arguments{}), ...);
    push(role::apply, dtype_of<typename decltype(expression)::type>, Function::name, 0, sizeof...(Arguments));
  }

  template <int Slot, class Adapter, class... Arguments>
  void add(ops::custom<Slot, Adapter, Arguments...> /*expression*/) {
    (add(Arguments{}), ...);
    push(role::custom, dtype_of<typename Adapter::result>, "", Slot, sizeof...(Arguments), Adapter::loop);
  }

  template <class Reducer, class Result, class... Arguments>
  void add(ops::reduce<Reducer, Result, Arguments...> /*item*/) {
    (add(Arguments{}), ...);
    push(role::reduce, dtype_of<Result>, Reducer::name, 0, sizeof...(Arguments));
  }

  template <class Norm, class Value, class Epsilon, class Axes>
  void add(ops::normalised<Norm, Value, Epsilon, Axes> expression) {
    (add(Value{}), add(Epsilon{}), add(Axes{}));
    push(role::normalised, dtype_of<typename decltype(expression)::type>, Norm::name, 0, 3);
  }

  template <class Target, class Reduction, class Axes>
  void add(ops::along<Target, Reduction, Axes> /*item*/) {
    (add(Target{}), add(Reduction{}), add(Axes{}));
    push(role::along, dtype_of<typename Target::type>, "", 0, 3);
  }

  template <class Target, class Expression>
  void add(ops::store<Target, Expression> /*item*/) {
    add(Target{});
    add(Expression{});
    push(role::store, dtype_of<typename Target::type>, "", 0, 2);
  }

 private:
  using role = node::role;

  /// A node takes the last `arity` roots as its arguments.
  void push(role kind, const dtype& type, const char* operation, int slot, int arity,
            function_loop custom_loop = nullptr);
};

}  // namespace warpfold::call
