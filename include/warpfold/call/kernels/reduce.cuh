// The kernel for reductions of whole arrays.
#pragma once

#include "warpfold/call/kernels/find.cuh"
#include "warpfold/gpu/reduce.hpp"

namespace warpfold::call {

template <class... Items>
struct kernels_of<loops::reduce, Items...> {
  static auto find(gpu::kernel_choice /*only*/) { return gpu::reduce_kernel<Items...>; }
};

}  // namespace warpfold::call
