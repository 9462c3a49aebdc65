// A call before its arguments' types and shapes are known: a named operation, or a traced function.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <utility>

#include "dispatch/argument.hpp"
#include "warpfold/call/axes.hpp"

namespace warpfold::dispatch {

/// What a reduction along axes or a norm is told. No kernel depends on it.
struct row_settings {
  call::axis_list axes = call::axis_list::last();
  bool keeps_axes = false;
  double epsilon = 0;
};

/// Values are numbered: the arguments, and then each step's result. −1 is none.
struct step {
  const operation* what;
  std::array<int, 4> inputs;  ///< past its operation's arity: a norm's weight, bias and epsilon, or else none
  int mask = -1;
  element dtype = element::none;
  int out = -1;  ///< the argument that receives a reduction, a norm or an assignment; with none, the result is new
  int64 ddof = 0;
  bool has_axes = false;
  row_settings along = {};
};

/// What a kernel depends on, of one argument.
struct form {
  enum class role : uint8 { unused, number, immediate, scalar, array };
  role kind;
  element type;
  uint8 jumps;
};

struct recipe;

/// Shared by all threads. Like a plan, one that has been used is never destroyed.
class formula {
 public:
  /// A bit for each argument.
  using argument_set = uint64;

  /// `items` are the values that are reductions or assignments, in the order in which they run. Each pair in `apart`
  /// is an argument that is read late and one that is written meanwhile, which must therefore differ.
  formula(std::string name, std::vector<std::string> argument_names, std::vector<step> all_steps,
          std::vector<int> item_values, std::vector<std::pair<int, int>> distinct = {});

  [[nodiscard]] int arguments() const { return static_cast<int>(names.size()); }
  [[nodiscard]] const step& step_of(int value) const { return steps[value - arguments()]; }
  [[nodiscard]] const step& step_of_item(int item) const { return step_of(items[item]); }
  [[nodiscard]] bool writes(int argument) const { return (written >> argument & 1) != 0; }

  /// Made at first use. `forms` has one for each argument.
  [[nodiscard]] const recipe& recipe_for(const form* forms) const;

  /// The same with every reduction along axes, as a call over several ranks needs it. Made at first use.
  [[nodiscard]] const formula& along_axes() const;

  template <class Error = std::invalid_argument>
  [[noreturn]] void refuse(const std::string& reason) const {
    throw Error("warpfold::" + title + ": " + reason);
  }

  const std::string title;
  const std::vector<std::string> names;
  const std::vector<step> steps;
  const std::vector<int> items;
  const std::vector<std::pair<int, int>> apart;

  std::vector<argument_set> reach;  ///< by value: the arguments that give it its shape
  argument_set walked = 0;          ///< those that are read or written element by element
  argument_set targets = 0;         ///< those that an assignment writes
  argument_set written = 0;         ///< those, and the ones that a reduction writes
  bool ordered = false;             ///< whether a result is an index
  bool has_axes = false;            ///< whether its operands keep their own

 private:
  void add_step(const step& one);
  void add_item(const step& one);

  mutable std::atomic<const recipe*> recipes_;  ///< a list that only grows, so it is read without a lock
  mutable std::atomic<const formula*> along_axes_;
};

/// What a call of one operation may have besides its inputs. Those that are arguments come in this order.
struct extras {
  bool weight;
  bool bias;
  bool mask;
  bool out;
  bool axes;
};

const formula& formula_for(const operation& what, extras given, element dtype);

/// Of adding values or products to an accumulator.
const formula& addition_formula(bool has_products, bool has_mask);

}  // namespace warpfold::dispatch
