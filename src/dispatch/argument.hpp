// An array or a number, as C and Python hand it over.
#pragma once

#include <variant>

#include "dispatch/operation.hpp"
#include "warpfold/call/view.hpp"

namespace warpfold::dispatch {

/// An operand each, and a place for each item's result.
inline constexpr int max_arguments = max_operands + max_items;
/// Of an argument as it is given. At most view::max_rank may be left once its evenly spaced axes are merged.
inline constexpr int max_axes = 64;

/// An integer that no int64 holds comes as a double.
using host_number = std::variant<int64, double>;

struct argument {
  element type = element::none;  ///< a number's is boolean, int64 or float64
  bool is_number = false;
  host_number number;

  void* data = nullptr;
  call::location where;
  int rank = 0;
  const int64* shape = nullptr;    ///< the outermost axis first
  const int64* strides = nullptr;  ///< in elements, once shifted
  int stride_shift = 0;

  // These count axes from the innermost, as broadcasting does.
  [[nodiscard]] int64 extent(int axis) const { return axis < rank ? shape[rank - 1 - axis] : 1; }
  [[nodiscard]] int64 stride(int axis) const {
    return extent(axis) == 1 ? 0 : strides[rank - 1 - axis] >> stride_shift;
  }

  [[nodiscard]] bool is_single() const {
    for (int axis = 0; axis < rank; ++axis) {
      if (shape[axis] != 1) return false;
    }
    return true;
  }
};

}  // namespace warpfold::dispatch
