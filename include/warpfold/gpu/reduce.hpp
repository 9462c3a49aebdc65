// The whole-array reduction: one launch that encloses the result and, if it must, sums it exactly.
#pragma once

#include "warpfold/exact/rounding.hpp"
#include "warpfold/gpu/columns.hpp"
#include "warpfold/gpu/meeting.hpp"
#include "warpfold/gpu/sweep.hpp"
#include "warpfold/gpu/tuning.hpp"

namespace warpfold::gpu {

template <class Inputs, class Reduction>
struct reduce_loop {
  using reducer = typename Reduction::reducer;
  using result = typename reducer::result;
  static constexpr int threads = tuning::reduce_threads;
  static constexpr int depth = divide_up(tuning::reduce_loads_in_flight, Inputs::size);
  using walk = sweep<threads, depth, Inputs>;

  static WARPFOLD_DEVICE void run(const arguments& args) {
    if (args.trigger == 0) ptx::let_next_kernel_start();
    for (int i = 0; i < args.depth; ++i) walk::prefetch(args, blockIdx.x + i * gridDim.x);
    ptx::wait_for_previous_kernel();
    if (args.trigger == 1) ptx::let_next_kernel_start();
    const meeting grid(args);

    typename reducer::state state = reducer::start();
    for_each_element(args, blockIdx.x, gridDim.x, [&](auto... values) { reducer::step(state, values...); });
    if (args.trigger == 2) ptx::let_next_kernel_start();

    if (grid.merge<reducer, threads>(state)) {
      result value{};
      const bool proved = threadIdx.x != 0 || reducer::finish(state, value);
      if (threadIdx.x == 0 && proved && grid.leads()) publish(args, value);
      if constexpr (reducer::enclosed) {
        if (__syncthreads_and(proved) == 0) exact_pass(args, grid);
      }
    }
    if (threadIdx.x == 0) grid.leave();
  }

 private:
  template <class Take>
  static WARPFOLD_DEVICE void for_each_element(const arguments& args, int64 tile, int64 step, const Take& take) {
    walk::run(args, tile, step, [&](const auto& packet, int64 /*first*/) {
#pragma unroll
      for (int i = 0; i < packet.width; ++i) Reduction::evaluate(packet[i], take);
    });
  }

  /// The blocks that stayed take shares until none is left.
  static WARPFOLD_DEVICE void exact_pass(const arguments& args, const meeting& grid) {
    using table = columns<typename reducer::value>;
    __shared__ table sum;
    __shared__ uint32 claimed;
    // A share is walked in as many pieces as keep each within the table's capacity.
    constexpr int64 piece_tiles = table::capacity / (threads / warp_size * depth * walk::width);
    int64 pieces = gridDim.x;
    while (pieces * piece_tiles * args.layout.tile_packets < args.layout.packets) pieces *= 2;

    for (;;) {
      if (threadIdx.x == 0) claimed = meeting::alone() ? 0 : grid.claim_share();
      sum.clear(threads);
      const uint32 mine = claimed;
      if (mine >= gridDim.x) break;
      for (int64 piece = mine; piece < pieces; piece += gridDim.x) {
        for_each_element(args, piece, pieces, [&](auto... values) { sum.include(values...); });
        sum.fold(threads);
      }
      if (meeting::alone() || grid.deposit(sum.total)) {
        if (threadIdx.x == 0) publish(args, exact::round_to<result>(sum.total));
        break;
      }
    }
    if (threadIdx.x == 0 && args.departures != nullptr) __threadfence();  // before leave()
  }

  static WARPFOLD_DEVICE void publish(const arguments& args, result value) {
    if (args.mailbox != nullptr) {
      const auto bits = copy_bits<uint64>(value);
      ptx::store_to_host(args.mailbox, mailbox::filled | static_cast<uint32>(bits), mailbox::filled | bits >> 32);
      return;
    }
    *static_cast<result*>(args.result) = value;
    if constexpr (!is_float<result>) {
      if (args.status != nullptr) *args.status = value == overflowed ? status::overflow : status::ok;
    }
  }
};

template <class Inputs, class Reduction>
__global__ void __launch_bounds__(tuning::reduce_threads, tuning::reduce_blocks_per_multiprocessor)
    reduce_kernel(const __grid_constant__ arguments args) {
  reduce_loop<Inputs, Reduction>::run(args);
}

}  // namespace warpfold::gpu
