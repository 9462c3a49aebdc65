// What a call on arrays with axes checks before it runs. A failure throws std::invalid_argument.
#pragma once

#include <algorithm>
#include <cstring>

#include "call/checks.hpp"
#include "warpfold/call/axes.hpp"

namespace warpfold::call {

template <class T>
T immediate_in(const view& slot) {
  T value;
  std::memcpy(static_cast<void*>(&value), slot.data, sizeof(value));
  return value;
}

/// Widens a shape by another, whose axes count from the innermost too. False if the two do not broadcast.
template <class Extent>
bool widen_shape(int& rank, int64* shape, int other_rank, const Extent& other) {
  for (int axis = 0; axis < std::min(rank, other_rank); ++axis) {
    if (other(axis) != shape[axis] && other(axis) != 1 && shape[axis] != 1) return false;
  }
  for (int axis = 0; axis < other_rank; ++axis) {
    if (axis >= rank || shape[axis] == 1) shape[axis] = other(axis);
  }
  rank = std::max(rank, other_rank);
  return true;
}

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

/// What becomes of a call's reductions.
enum class results {
  own,
  pooled,          ///< with other ranks', so a row may be empty here
  pooled_on_host,  ///< and then copied, so the targets may be anywhere
  none,            ///< an accumulator takes them, and the targets are not used
};

struct shape_rules {
  call::results results = results::own;
  fit lengths = fit::broadcast;
};

/// Takes each array's view in its own shape. With a stream, they must be on the GPU.
void check_shaped(const description& what, view* operands, outlet* outlets, std::optional<stream> on, shaped_call& made,
                  shape_rules rules = {});

}  // namespace warpfold::call
