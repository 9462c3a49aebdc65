// A formula for given types and layouts: the plan that C++ would make, and how to fill its slots.
#pragma once

#include "dispatch/formula.hpp"
#include "warpfold/call/plan.hpp"

namespace warpfold::dispatch {

struct recipe {
  /// Where a slot's view comes from.
  struct source {
    enum class role { blank, argument, number, constant, result, axes, epsilon };
    role kind = role::blank;
    int index = 0;  ///< of the argument, of the item whose result it is, or of the value whose setting it is
    /// A number or a constant is written as `type`. If that is an integer, it must lie within `range`.
    element type = element::none;
    element range = element::none;
    int64 constant = 0;
  };

  /// An item's.
  struct result {
    element type;
    int outlet = -1;                ///< a reduction's
    int slot = -1;                  ///< through which a new array is written, or a reduction's result read again
    int64 safe_count = max_length;  ///< up to which it cannot overflow
    bool may_be_empty = false;
  };

  std::vector<form> forms;
  std::vector<source> slots;
  std::vector<result> results;
  std::unique_ptr<call::plan> plan;
  const recipe* next = nullptr;
};

/// Throws type_error if an operation does not take its types, and std::invalid_argument past a limit.
std::unique_ptr<recipe> lower(const formula& what, const form* forms);

}  // namespace warpfold::dispatch
