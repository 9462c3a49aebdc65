// The whole-array reduction: one launch that encloses the result and, if it must, sums it exactly.
#pragma once

#include "warpfold/exact/rounding.hpp"
#include "warpfold/gpu/cluster.hpp"
#include "warpfold/gpu/columns.hpp"
#include "warpfold/gpu/meeting.hpp"
#include "warpfold/gpu/sweep.hpp"
#include "warpfold/gpu/tuning.hpp"

namespace warpfold::gpu {

template <class Inputs, class Reduction>
class reduce_loop {
 public:
  static WARPFOLD_DEVICE void run(const arguments& args) {
    const sweep<tuning::max_depth(Inputs::size), Inputs> share(args, args.layout.depth, blockIdx.x, gridDim.x);
    const bool clustered = args.scratch == nullptr;
    meeting grid(args);
    if (clustered) cluster::open();
    if (!args.to_mailbox) share.prefetch();  // a caller that waits has seldom left a kernel to overlap
    ptx::wait_for_previous_kernel();
    ptx::let_next_kernel_start();
    if (!clustered) grid.arrive();

    state total = reducer::start();
    for_each_element(share, [&](auto... values) { reducer::step(total, values...); });

    const bool undecided = clustered ? settle_in_cluster(args, total) : settle_in_grid(args, grid, total);
    if constexpr (reducer::enclosed) {
      if (__syncthreads_or(undecided ? 1 : 0) != 0) exact_pass(args, grid);
    }
  }

 private:
  using reducer = typename Reduction::reducer;
  using state = typename reducer::state;
  using result = typename reducer::result;

  template <class Sweep, class Take>
  static WARPFOLD_DEVICE void for_each_element(const Sweep& share, const Take& take) {
    share.run([&](const auto& packet, int64 /*first*/) {
#pragma unroll
      for (int i = 0; i < packet.width; ++i) Reduction::evaluate(packet[i], take);
    });
  }

  // These end the first pass. They are true in thread 0 if its block must join the exact pass.

  static WARPFOLD_DEVICE bool settle_in_cluster(const arguments& args, state& total) {
    cluster::merge<reducer>(total);
    return threadIdx.x == 0 && !try_finish(args, total, blockIdx.x == 0);
  }

  static WARPFOLD_DEVICE bool settle_in_grid(const arguments& args, const meeting& grid, state& total) {
    const bool leads = grid.merge<reducer>(total);
    if (threadIdx.x != 0) return false;
    const bool undecided = leads ? !try_finish(args, total, true) : reducer::enclosed && grid.await_verdict();
    if (reducer::enclosed && leads) grid.announce(undecided);
    if (!undecided) grid.leave();
    return undecided;
  }

  static WARPFOLD_DEVICE bool try_finish(const arguments& args, const state& total, bool publishes) {
    result value{};
    const bool proved = reducer::finish(total, value);
    if (proved && publishes) publish(args, value);
    return proved;
  }

  /// A cluster's blocks each take their own share. In a grid, those that stayed take all of them.
  static WARPFOLD_DEVICE void exact_pass(const arguments& args, const meeting& grid) {
    __shared__ columns<typename reducer::value> sum;
    __shared__ uint32 share;
    const bool clustered = args.scratch == nullptr;
    bool complete = false;
    do {
      if (threadIdx.x == 0) share = clustered ? blockIdx.x : grid.claim_share();
      sum.clear();
      if (share >= gridDim.x) break;
      add_share(args, share, sum);
      complete = clustered ? cluster::gather(sum.total) : grid.deposit(sum.total);
    } while (!complete && !clustered);

    if (threadIdx.x == 0 && complete) publish(args, exact::round_to<result>(sum.total));
    // In another warp, beside the rounding. A barrier has followed the block's last use of the scratch.
    if (threadIdx.x == warp_size && !clustered) {
      __threadfence();
      grid.leave();
    }
  }

  /// Walks a share in pieces that the table can hold, though a piece may get one round more than the mean.
  template <class Table>
  static WARPFOLD_DEVICE void add_share(const arguments& args, uint32 share, Table& sum) {
    constexpr int max_depth = tuning::usual_depth(Inputs::size);
    using piece = sweep<max_depth, Inputs>;
    constexpr int64 piece_rows = Table::capacity / piece::width - max_threads / warp_size * max_depth;
    const int depth = args.layout.depth < max_depth ? args.layout.depth : max_depth;
    uint32 pieces = gridDim.x;
    while (pieces * piece_rows < args.layout.rows) pieces *= 2;

    for (uint32 index = share; index < pieces; index += gridDim.x) {
      for_each_element(piece(args, depth, index, pieces),
                       [&](auto... values) { sum.template include<state::settles_non_finite>(values...); });
      sum.fold();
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
__global__ void __launch_bounds__(max_threads, 1) reduce_kernel(const __grid_constant__ arguments args) {
  reduce_loop<Inputs, Reduction>::run(args);
}

}  // namespace warpfold::gpu
