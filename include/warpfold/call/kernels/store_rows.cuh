// The kernels for a store to an array with axes.
#pragma once

#include "warpfold/call/kernels/find.cuh"
#include "warpfold/gpu/store_rows.hpp"
#include "warpfold/gpu/store_tiles.hpp"

namespace warpfold::call {

template <class... Items>
struct kernels_of<loops::store_rows, Items...> {
  template <int Index>
  static auto find(gpu::kernel_choice which) {
    using layout = gpu::row_layout;
    if constexpr (nth_of<Index, Items...>::type::norms::size == 0) {
      if (which.kind == gpu::kernel_choice::loop::store_tiles && which.layout == layout::any)
        return gpu::store_tiles_kernel<Index, layout::any, Items...>;
    }
    if (which.layout == layout::thin) return gpu::store_rows_kernel<Index, layout::thin, Items...>;
    if (which.layout == layout::dense) return gpu::store_rows_kernel<Index, layout::dense, Items...>;
    return gpu::store_rows_kernel<Index, layout::any, Items...>;
  }
};

}  // namespace warpfold::call
