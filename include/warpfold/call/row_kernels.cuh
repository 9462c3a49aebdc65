// The kernels that nvcc makes for a call on arrays with axes: each that the launcher may choose.
#pragma once

#include "warpfold/gpu/reduce_axes.hpp"
#include "warpfold/gpu/store_rows.hpp"
#include "warpfold/gpu/store_tiles.hpp"

namespace warpfold::call {

template <class... Items>
class row_kernels {
  using loop = gpu::kernel_choice::loop;
  using layout = gpu::row_layout;
  using kernel = void (*)(typename gpu::row_work<0, layout::any, Items...>::arguments);

 public:
  static kernel find(gpu::kernel_choice which) { return among(which, indices_below<sizeof...(Items)>{}); }

 private:
  template <int... Index>
  static kernel among(gpu::kernel_choice which, indices<Index...> /*items*/) {
    const kernel each[][3] = {{of<Index, layout::any>(which.kind), of<Index, layout::dense>(which.kind),
                               of<Index, layout::thin>(which.kind)}...};
    return each[which.item][static_cast<int>(which.layout)];
  }

  template <int Index, layout Layout>
  static kernel of([[maybe_unused]] loop kind) {
    using item = typename nth_of<Index, Items...>::type;
    if constexpr (item::reduces) {
      if constexpr (Layout != layout::thin) {
        if (kind == loop::reduce_columns) return gpu::reduce_columns_kernel<Index, Layout, Items...>;
      }
      return gpu::reduce_rows_kernel<Index, Layout, Items...>;
    } else {
      if constexpr (item::norms::size == 0 && Layout == layout::any) {
        if (kind == loop::store_tiles) return gpu::store_tiles_kernel<Index, Layout, Items...>;
      }
      return gpu::store_rows_kernel<Index, Layout, Items...>;
    }
  }
};

}  // namespace warpfold::call
