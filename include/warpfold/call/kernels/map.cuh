// The kernel for stores alone, to whole arrays.
#pragma once

#include "warpfold/call/kernels/find.cuh"
#include "warpfold/gpu/map.hpp"

namespace warpfold::call {

template <class... Items>
struct kernels_of<loops::map, Items...> {
  static auto find(gpu::kernel_choice /*only*/) { return gpu::map_kernel<Items...>; }
};

}  // namespace warpfold::call
