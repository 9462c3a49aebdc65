// The kernels for a reduction along axes.
#pragma once

#include "warpfold/call/kernels/find.cuh"
#include "warpfold/gpu/reduce_axes.hpp"

namespace warpfold::call {

template <class... Items>
struct kernels_of<loops::reduce_rows, Items...> {
  template <int Index>
  static auto find(gpu::kernel_choice which) {
    using layout = gpu::row_layout;
    if (which.layout == layout::thin) return gpu::reduce_rows_kernel<Index, layout::thin, Items...>;
    return which.layout == layout::dense ? of<Index, layout::dense>(which) : of<Index, layout::any>(which);
  }

 private:
  template <int Index, gpu::row_layout Layout>
  static auto of(gpu::kernel_choice which) {
    if (which.kind == gpu::kernel_choice::loop::reduce_columns)
      return gpu::reduce_columns_kernel<Index, Layout, Items...>;
    return gpu::reduce_rows_kernel<Index, Layout, Items...>;
  }
};

}  // namespace warpfold::call
