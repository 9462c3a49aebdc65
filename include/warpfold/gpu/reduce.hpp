// The whole-array reduction: one launch that encloses the result and, if it must, sums it exactly.
#pragma once

#include "warpfold/exact/rounding.hpp"
#include "warpfold/gpu/columns.hpp"
#include "warpfold/gpu/meeting.hpp"
#include "warpfold/gpu/sweep.hpp"
#include "warpfold/gpu/tuning.hpp"

namespace warpfold::gpu {

template <class Inputs, class Reduction>
class reduce_loop {
 public:
  static WARPFOLD_DEVICE void run(const arguments& args) {
    const sweep<tuning::reduce_depth(Inputs::size), Inputs> share(args, args.layout.depth, blockIdx.x, gridDim.x);
    if (args.trigger == 0) ptx::let_next_kernel_start();
    if (args.prefetch) share.prefetch();
    ptx::wait_for_previous_kernel();
    if (args.trigger == 1) ptx::let_next_kernel_start();
    const meeting grid(args);

    typename reducer::state state = reducer::start();
    for_each_element(share, [&](auto... values) { reducer::step(state, values...); });
    if (args.trigger == 2) ptx::let_next_kernel_start();
    const bool leads = grid.merge<reducer>(state);

    bool undecided = false;
    if (threadIdx.x == 0) {
      undecided = leads ? !try_publish(args, grid, state) : reducer::enclosed && grid.await_verdict();
      if (!undecided) grid.leave();
    }
    if constexpr (reducer::enclosed) {
      if (__syncthreads_or(undecided) != 0) exact_pass(args, grid);
    }
  }

 private:
  using reducer = typename Reduction::reducer;
  using result = typename reducer::result;

  template <class Sweep, class Take>
  static WARPFOLD_DEVICE void for_each_element(const Sweep& share, const Take& take) {
    share.run([&](const auto& packet, int64 /*first*/) {
#pragma unroll
      for (int i = 0; i < packet.width; ++i) Reduction::evaluate(packet[i], take);
    });
  }

  static WARPFOLD_DEVICE bool try_publish(const arguments& args, const meeting& grid,
                                          const typename reducer::state& state) {
    result value{};
    const bool proved = reducer::finish(state, value);
    if (proved) publish(args, value);
    if (reducer::enclosed && !meeting::alone()) grid.announce(!proved);
    return proved;
  }

  /// The blocks that stayed take shares until none is left.
  static WARPFOLD_DEVICE void exact_pass(const arguments& args, const meeting& grid) {
    using table = columns<typename reducer::value>;
    constexpr int max_depth = tuning::exact_depth(Inputs::size);
    using piece = sweep<max_depth, Inputs>;
    __shared__ table sum;
    __shared__ uint32 claimed;
    const int threads = static_cast<int>(blockDim.x);
    const int depth = args.layout.depth < max_depth ? args.layout.depth : max_depth;
    // A share is walked in pieces that the table can hold, though one may get a round more than the mean.
    constexpr int64 piece_rows = table::capacity / piece::width - max_threads / warp_size * max_depth;
    uint32 pieces = gridDim.x;
    while (pieces * piece_rows < args.layout.rows) pieces *= 2;

    for (;;) {
      if (threadIdx.x == 0) claimed = meeting::alone() ? 0 : grid.claim_share();
      sum.clear(threads);
      const uint32 mine = claimed;
      if (mine >= gridDim.x) break;
      for (uint32 index = mine; index < pieces; index += gridDim.x) {
        for_each_element(piece(args, depth, index, pieces), [&](auto... values) { sum.include(values...); });
        sum.fold(threads);
      }
      if (meeting::alone() || grid.deposit(sum.total)) {
        if (threadIdx.x == 0) publish(args, exact::round_to<result>(sum.total));
        break;
      }
    }
    if (threadIdx.x == 0) {
      __threadfence();
      grid.leave();
    }
  }

  static WARPFOLD_DEVICE void publish(const arguments& args, result value) {
    if (args.to_mailbox) {
      const auto bits = copy_bits<uint64>(value);
      ptx::store_to_host(args.result, mailbox::filled | static_cast<uint32>(bits), mailbox::filled | bits >> 32);
      return;
    }
    *static_cast<result*>(args.result) = value;
    if constexpr (!is_float<result>) {
      if (args.status != nullptr) *args.status = value == overflowed ? status::overflow : status::ok;
    }
  }
};

template <class Inputs, class Reduction>
__global__ void __launch_bounds__(max_threads, 1)
    reduce_kernel(const __grid_constant__ arguments args) {
  reduce_loop<Inputs, Reduction>::run(args);
}

}  // namespace warpfold::gpu
