// The order in which a back end walks the axes of a call, as rows.
#pragma once

#include "call/shapes.hpp"

namespace warpfold::call {

/// Some axes, the fastest first. Neighbours that are evenly spaced in every array are merged. There is at least one.
struct walk {
  struct axis {
    int64 extent;
    int64 strides[max_operands];
  };

  /// Of an array's element, by its index in the walk.
  [[nodiscard]] int64 offset(int slot, int64 index) const;

  int rank;
  int64 count;
  axis axes[view::max_rank];
};

/// For one item, and any stores that run with it. A plain store's rows lie along its target's fastest axis.
struct arrangement {
  /// `slots` has a bit for each that they read or write.
  arrangement(const description& what, const shaped_call& call, int item, uint32 slots);

  /// For a reduction whose rows count in the order of their axes, the last fastest, however they lie in memory.
  static arrangement in_order(const description& what, const shaped_call& call, int item);

  /// Whether an array's neighbours in memory lie across the rows rather than along them.
  [[nodiscard]] bool lies_across(int slot) const;

  /// Looks for such an input, on any axis across, and makes that axis the first.
  bool find_transposed();

  walk along;
  walk across;
  uint32 arrays = 0;  ///< a bit for each slot that has strides here
  int leader;         ///< the array whose memory is walked in order
};

/// The address of an element of a slot's array.
inline void* address_in(const description& what, const view* operands, int slot, int64 offset) {
  return static_cast<char*>(operands[slot].data) + offset * what.parameters[slot].type->size;
}

}  // namespace warpfold::call
