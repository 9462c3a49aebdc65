// The element-wise loop.
#pragma once

#include "warpfold/gpu/sweep.hpp"
#include "warpfold/gpu/tuning.hpp"

namespace warpfold::gpu {

template <class Store, class Packet>
WARPFOLD_DEVICE strip<typename Store::target, Packet::width> evaluate(const Packet& packet) {
  strip<typename Store::target, Packet::width> out;
#pragma unroll
  for (int i = 0; i < Packet::width; ++i) out.values[i] = Store::expression::evaluate(packet[i]);
  return out;
}

template <class Inputs, class Store>
__global__ void __launch_bounds__(tuning::map_threads) map_kernel(const __grid_constant__ arguments args) {
  const sweep<1, Inputs> share(args, 1, blockIdx.x, gridDim.x);
  if (args.prefetch > blockIdx.x) share.prefetch();
  ptx::wait_for_previous_kernel();
  ptx::let_next_kernel_start();
  // A thread writes only elements that it has read, so the output may be an input.
  share.run([&](const auto& packet, int64 first) { evaluate<Store>(packet).store(args, first); });
}

}  // namespace warpfold::gpu
