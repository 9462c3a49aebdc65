// What a call on arrays with axes checks before it runs. A failure throws std::invalid_argument.
#pragma once

#include "call/checks.hpp"
#include "warpfold/call/axes.hpp"

namespace warpfold::call {

/// As in a view, the innermost axis comes first.
struct extents {
  int rank = 0;
  int64 each[view::max_rank] = {};

  static extents of(const view& array);

  /// As Python prints it.
  [[nodiscard]] std::string text() const;

  /// A bit for each of these axes. `title` is the call's, for a message.
  [[nodiscard]] uint32 bits_of(const std::string& title, axis_list axes) const;
};

/// A call whose arguments are sound. Its shape is what they broadcast to, less the axes of one element.
struct shaped_call {
  const view* operands;
  outlet* outlets;
  location where;
  extents shape;
  uint32 reduced[max_items];                    ///< by item, a bit for each axis that lies along its rows
  int64 strides[max_operands][view::max_rank];  ///< of each array; 0 where it does not have the axis
};

/// Takes each array's view in its own shape. With a stream, they must be on the GPU.
void check_shaped(const description& what, view* operands, outlet* outlets, std::optional<stream> on,
                  shaped_call& made);

}  // namespace warpfold::call
