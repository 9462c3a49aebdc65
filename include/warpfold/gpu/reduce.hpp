// The whole-array reduction: one launch that encloses the result and, if it must, sums it exactly.
#pragma once

#include "warpfold/gpu/exact_pass.hpp"
#include "warpfold/gpu/samples.hpp"
#include "warpfold/gpu/tuning.hpp"

namespace warpfold::gpu {

template <class Inputs, class Reduction>
class reduce_loop {
 public:
  static WARPFOLD_DEVICE void run(const arguments& args) {
    const share_type share(args, blockIdx.x, gridDim.x);
    const bool clustered = args.scratch == nullptr;
    meeting grid(args);
    if (clustered) cluster::open();
    if constexpr (fold::centred) samples<Inputs, Reduction>::prefetch(args);
    if (!args.to_mailbox) share.prefetch();  // a caller that waits has seldom left a kernel to overlap
    ptx::wait_for_previous_kernel();
    ptx::let_next_kernel_start();
    if (!clustered) grid.arrive();

    counted<state> total = first_pass(args, share);
    const bool decides = merge(args, grid, total);
    const bool publishes = decides && (!clustered || blockIdx.x == 0);
    const bool proved = threadIdx.x != 0 || !decides || try_finish(args, total, publishes);
    if constexpr (ending::fallback == ops::recourse::exact_pass) {
      go_on_exactly(args, grid, total, decides, proved);
    } else {
      if (threadIdx.x == 0 && !clustered) grid.leave();
      if constexpr (ending::fallback == ops::recourse::own_sums) round_own_sums(args, total, publishes && !proved);
    }
  }

 private:
  using fold = typename Reduction::fold;
  using state = typename fold::state;
  using ending = typename Reduction::ending;
  using result = typename Reduction::result;
  using share_type = sweep<tuning::max_depth(input_traits<Inputs>::bytes), Inputs>;
  static constexpr bool counts_kept = Reduction::masked && Reduction::reducer::counts;

  static WARPFOLD_DEVICE counted<state> first_pass(const arguments& args, const share_type& share) {
    if constexpr (fold::ordered) {
      return {locate(args, share), args.count};
    } else {
      return accumulate(args, share);
    }
  }

  static WARPFOLD_DEVICE counted<state> accumulate(const arguments& args, const share_type& share) {
    fold own;
    if constexpr (fold::centred) own.centre = fold::choose_centre(samples<Inputs, Reduction>(args));
    int64 count = 0;
    share.run([&](const auto& packet, auto /*at*/) {
      int kept_here = 0;
#pragma unroll
      for (int i = 0; i < packet.width; ++i) {
        Reduction::evaluate(packet[i], [&](bool kept, auto... values) {
          own.step(kept, values...);
          kept_here += kept ? 1 : 0;
        });
      }
      count += kept_here;
    });
    return {own.close(), counts_kept ? count : args.count};
  }

  /// A fold for each packet, so that only its winner gets a 64-bit index.
  static WARPFOLD_DEVICE state locate(const arguments& args, const share_type& share) {
    state best{};
    share.run([&](const auto& packet, auto at) {
      fold own;
#pragma unroll
      for (int i = packet.width - 1; i >= 0; --i) {
        Reduction::evaluate(packet[i], [&](bool kept, auto value) { own.step(i, kept, value); });
      }
      best.merge(own.close(at.first + args.layout.head, at.gap));
    });
    return best;
  }

  /// True in the blocks whose thread 0 then has the whole grid's state.
  static WARPFOLD_DEVICE bool merge(const arguments& args, const meeting& grid, counted<state>& total) {
    const auto across_grid = [&](auto& merged) {
      merge_warp(merged, warp_size);
      if (args.scratch != nullptr) return grid.merge(merged);
      cluster::merge(merged);
      return true;
    };
    if constexpr (counts_kept) {
      return across_grid(total);
    } else {
      return across_grid(total.state);
    }
  }

  static WARPFOLD_DEVICE bool try_finish(const arguments& args, const counted<state>& total, bool publishes) {
    const ops::outcome<result> outcome = ops::decide<result>(ending::estimate(total.state, {total.count, args.ddof}));
    if (outcome.proved && publishes) publish(args, outcome);
    return outcome.proved;
  }

  /// Shares the verdict, which thread 0 of a deciding block has, and joins the exact pass if that is wanted.
  static WARPFOLD_DEVICE void go_on_exactly(const arguments& args, const meeting& grid, const counted<state>& total,
                                            bool decides, bool proved) {
    int verdict = proved ? meeting::settled : 0;
    if (threadIdx.x == 0 && args.scratch != nullptr) {
      if (decides) {
        grid.announce(verdict);
      } else {
        verdict = grid.await_verdict(0);
      }
      if (verdict == meeting::settled) grid.leave();
    }
    if (__syncthreads_or(verdict != meeting::settled ? 1 : 0) == 0) return;
    exact_pass<Inputs, Reduction>::run(args, verdict, total.state, {total.count, args.ddof});
  }

  /// Warp 0 does it, if it is `wanted` in thread 0.
  static WARPFOLD_DEVICE void round_own_sums(const arguments& args, const counted<state>& total, bool wanted) {
    __shared__ counted<state> shared;
    if (threadIdx.x >= warp_size || !from_lane(wanted, 0)) return;
    if (threadIdx.x == 0) shared = total;
    __syncwarp();
    round_apart(args, shared);
  }

  static WARPFOLD_DEVICE_APART void round_apart(const arguments& args, const counted<state>& total) {
    __shared__ int64 workspace[ending::own_workspace];
    const result value =
        ending::template from_own_sums<exact::warps<1>>(total.state, {total.count, args.ddof}, workspace);
    if (threadIdx.x == 0) publish(args, ops::outcome<result>{value});
  }
};

template <class Inputs, class Reduction>
__global__ void __launch_bounds__(tuning::most_threads(sizeof(typename Reduction::fold::state)), 1)
    reduce_kernel(const __grid_constant__ arguments args) {
  reduce_loop<Inputs, Reduction>::run(args);
}

}  // namespace warpfold::gpu
