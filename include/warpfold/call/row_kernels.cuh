// The kernels that nvcc makes for a call on arrays with axes: each that the launcher may choose.
#pragma once

#include "warpfold/gpu/reduce_axes.hpp"
#include "warpfold/gpu/store_rows.hpp"
#include "warpfold/gpu/store_tiles.hpp"
#include "warpfold/gpu/tally_rows.hpp"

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

/// The same for a call whose rows go to tallies. It `Ends` them on the GPU, or else on the host.
template <bool Ends, class... Items>
class tally_kernels {
  using layout = gpu::row_layout;
  using kernel = void (*)(typename gpu::row_work<0, layout::any, Items...>::arguments, exact::tally);

 public:
  static kernel find(gpu::kernel_choice which) { return among(which, indices_below<sizeof...(Items)>{}); }

 private:
  template <int... Index>
  static kernel among(gpu::kernel_choice which, indices<Index...> /*items*/) {
    if constexpr (Ends) {
      const kernel endings[] = {gpu::end_tally_kernel<Index, layout::any, Items...>...};
      if (which.kind == gpu::kernel_choice::loop::end_tally) return endings[which.item];
    }
    const kernel each[][2] = {{gpu::tally_rows_kernel<Index, layout::any, Items...>,
                               gpu::tally_rows_kernel<Index, layout::dense, Items...>}...};
    return each[which.item][static_cast<int>(which.layout)];
  }
};

}  // namespace warpfold::call
