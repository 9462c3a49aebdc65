// The whole-array reduction: one launch that encloses the result and, if it must, sums it exactly.
#pragma once

#include "warpfold/gpu/exact_pass.hpp"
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
    if (!args.to_mailbox) share.prefetch();  // a caller that waits has seldom left a kernel to overlap
    ptx::wait_for_previous_kernel();
    ptx::let_next_kernel_start();
    if (!clustered) grid.arrive();

    counted<state> total = first_pass(args, share);
    const bool decides = merge(args, grid, total);
    const bool publishes = decides && (!clustered || blockIdx.x == 0);
    const ops::setting call{total.count, args.ddof};

    int verdict = meeting::settled;
    if (threadIdx.x == 0 && decides) {
      const ops::outcome<result> outcome = ops::decide<result>(ending::estimate(total.state, call));
      if (outcome.proved && publishes) publish(args, outcome);
      if (!outcome.proved) verdict = 0;
    }
    if constexpr (ending::fallback == ops::recourse::exact_pass) {
      if (threadIdx.x == 0 && !clustered) {
        decides ? grid.announce(verdict) : void(verdict = grid.await_verdict(0));
        if (verdict == meeting::settled) grid.leave();
      }
      if (__syncthreads_or(verdict != meeting::settled ? 1 : 0) == 0) return;
      exact_pass<Inputs, Reduction>::run(args, grid, verdict, total.state, call);
    } else {
      if (threadIdx.x == 0 && !clustered) grid.leave();
      if constexpr (ending::fallback == ops::recourse::own_sums) {
        if (publishes && threadIdx.x < warp_size && __any_sync(all_lanes, verdict == 0) != 0) round_own_sums(args, total);
      }
    }
  }

 private:
  using fold = typename Reduction::fold;
  using state = typename fold::state;
  using ending = typename Reduction::ending;
  using result = typename Reduction::result;
  using inputs = input_traits<Inputs>;
  using share_type = sweep<sizeof(state) <= tuning::roomy_state_bytes ? tuning::max_depth(inputs::bytes)
                                                                      : tuning::usual_depth(inputs::bytes),
                           Inputs>;
  static constexpr bool counts_kept = Reduction::masked && Reduction::reducer::counts;

  static WARPFOLD_DEVICE counted<state> first_pass(const arguments& args, const share_type& share) {
    fold own;
    if constexpr (fold::centred) own.centre = centre(args);
    int64 count = 0;
    share.template run<fold::ordered>([&](const auto& packet, auto at) {
      int kept_here = 0;
#pragma unroll
      for (int i = 0; i < packet.width; ++i) {
        Reduction::evaluate(packet[i], [&](bool kept, auto... values) {
          own.step(at[i] + args.layout.head, kept, values...);
          kept_here += kept ? 1 : 0;
        });
      }
      count += kept_here;
    });
    return {own.close(), counts_kept ? count : args.count};
  }

  /// Every warp takes the same samples, a lane for each, and so chooses the same centre.
  static WARPFOLD_DEVICE auto centre(const arguments& args) {
    const int64 gap = ops::sample_gap(args.count);
    const auto samples = static_cast<int>(lesser(args.count, int64{ops::max_samples}));
    return fold::template choose_centre<exact::warp>(samples, [&](int i, auto& value) {
      typename inputs::single sample;
      sample.load(args, place<false>{i * gap - args.layout.head});
      bool usable = false;
      Reduction::evaluate(sample[0], [&](bool kept, auto x) {
        usable = kept;
        value = x;
      });
      return usable;
    });
  }

  /// True in the blocks whose thread 0 then has the whole grid's state.
  static WARPFOLD_DEVICE bool merge(const arguments& args, const meeting& grid, counted<state>& total) {
    auto& merged = nth<counts_kept ? 0 : 1>(total, total.state);
    if (args.scratch != nullptr) return grid.merge(merged);
    cluster::merge(merged);
    return true;
  }

  /// In warp 0, from lane 0's state.
  static WARPFOLD_DEVICE void round_own_sums(const arguments& args, const counted<state>& total) {
    __shared__ counted<state> shared;
    __shared__ int64 workspace[ending::own_workspace];
    if (threadIdx.x == 0) shared = total;
    __syncwarp();
    const result value = ending::template from_own_sums<exact::warp>(shared.state, {shared.count, args.ddof}, workspace);
    if (threadIdx.x == 0) publish(args, ops::outcome<result>{value});
  }
};

template <class Inputs, class Reduction>
__global__ void __launch_bounds__(max_threads, 1) reduce_kernel(const __grid_constant__ arguments args) {
  reduce_loop<Inputs, Reduction>::run(args);
}

}  // namespace warpfold::gpu
