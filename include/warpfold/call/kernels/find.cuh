// Finds the kernel that nvcc has made for a call.
//
// Each file beside this one brings in a loop, so a program need hold only the loops that it runs.
#pragma once

#include <array>

#include "warpfold/base.hpp"
#include "warpfold/gpu/kernel_choice.hpp"

namespace warpfold::call {

enum class loops { map, reduce, store_rows, reduce_rows, tallies, tallies_and_endings };

template <loops Kind, class... Items>
struct kernels_of {
  static_assert(sizeof...(Items) == 0, "warpfold: the headers included lack this call's kernel; include warpfold.hpp");
};

/// For a call on arrays with axes: each kernel that the launcher may choose.
template <class... Items, int... Index>
auto row_kernel(gpu::kernel_choice which, indices<Index...> /*items*/) {
  const std::array each{kernels_of < Items::reduces ? loops::reduce_rows : loops::store_rows,
                        Items... > ::template find<Index>(which)...};
  return each[which.item];
}

}  // namespace warpfold::call
