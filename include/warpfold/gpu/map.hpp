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
  using walk = sweep<tuning::map_threads, tuning::map_packets, Inputs>;
  if (args.trigger == 0) ptx::let_next_kernel_start();
  if (args.prefetch && blockIdx.x < args.depth) walk::prefetch(args, blockIdx.x);
  ptx::wait_for_previous_kernel();
  if (args.trigger == 1) ptx::let_next_kernel_start();

  // A thread writes only elements that it has read, so the output may be an input.
  walk::run(args, blockIdx.x, gridDim.x,
      [&](const auto& packet, int64 first) { evaluate<Store>(packet).store(args, first); });
}

}  // namespace warpfold::gpu
