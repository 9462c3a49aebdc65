// The kernels for a call whose rows go to tallies.
#pragma once

#include "warpfold/call/kernels/find.cuh"
#include "warpfold/gpu/tally_rows.hpp"

namespace warpfold::call {

/// The host ends these.
template <class... Items>
struct kernels_of<loops::tallies, Items...> {
  static auto find(gpu::kernel_choice which) { return among(which, indices_below<sizeof...(Items)>{}); }

 private:
  using layout = gpu::row_layout;
  using kernel = void (*)(typename gpu::row_work<0, layout::any, Items...>::arguments, exact::tally);

  template <int... Index>
  static kernel among(gpu::kernel_choice which, indices<Index...> /*items*/) {
    const kernel each[][2] = {{gpu::tally_rows_kernel<Index, layout::any, Items...>,
                               gpu::tally_rows_kernel<Index, layout::dense, Items...>}...};
    return each[which.item][static_cast<int>(which.layout)];
  }
};

template <class... Items>
struct kernels_of<loops::tallies_and_endings, Items...> {
  static auto find(gpu::kernel_choice which) {
    if (which.kind == gpu::kernel_choice::loop::end_tally) return ending(which.item, indices_below<sizeof...(Items)>{});
    return kernels_of<loops::tallies, Items...>::find(which);
  }

 private:
  template <int... Index>
  static auto ending(int item, indices<Index...> /*items*/) {
    return std::array{gpu::end_tally_kernel<Index, gpu::row_layout::any, Items...>...}[item];
  }
};

}  // namespace warpfold::call
