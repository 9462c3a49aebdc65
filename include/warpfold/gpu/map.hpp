// The element-wise loop.
#pragma once

#include "warpfold/gpu/sweep.hpp"
#include "warpfold/gpu/tuning.hpp"

namespace warpfold::gpu {

template <class Inputs, class Store>
class map_loop {
 public:
  WARPFOLD_DEVICE explicit map_loop(const arguments& args) : args_(args), share_(args, blockIdx.x, gridDim.x) {}

  WARPFOLD_DEVICE void prefetch() const { share_.prefetch(); }

  /// A thread writes only elements that it has read, so the output may be an input.
  WARPFOLD_DEVICE void run() const {
    share_.run([&](const auto& packet, auto at) { evaluate(packet).store(args_, at); });
  }

 private:
  template <class Packet>
  static WARPFOLD_DEVICE strip<typename Store::target, Packet::width> evaluate(const Packet& packet) {
    strip<typename Store::target, Packet::width> out;
#pragma unroll
    for (int i = 0; i < Packet::width; ++i) out.set(i, Store::expression::evaluate(packet[i]));
    return out;
  }

  const arguments& args_;
  sweep<1, Inputs> share_;
};

template <class Inputs, class Store>
__global__ void __launch_bounds__(tuning::map_threads) map_kernel(const __grid_constant__ arguments args) {
  const map_loop<Inputs, Store> loop(args);
  loop.prefetch();
  ptx::wait_for_previous_kernel();
  ptx::let_next_kernel_start();
  loop.run();
}

}  // namespace warpfold::gpu
