// How the summaries of a row's chunks come together, in a cluster or over several launches.
#pragma once

#include "warpfold/gpu/row_work.hpp"
#include "warpfold/ops/summary.hpp"

namespace warpfold::gpu {

template <class Method>
class summaries {
 public:
  /// Each warp merges up to 32 that an earlier launch wrote.
  static WARPFOLD_DEVICE void combine(const row_header& args) {
    const auto groups = divide_up<uint32>(args.written, warp_size);
    const uint32 warp = blockIdx.x * row_warps + threadIdx.x / warp_size;
    const uint32 first = warp % groups * warp_size;
    if (warp / groups >= args.rows) return;
    const ops::summary made = of_written(args, warp / groups, first);
    if (threadIdx.x % warp_size == 0) static_cast<ops::summary*>(args.combined)[warp] = made;
  }

  static WARPFOLD_DEVICE ops::summary of_written(const row_header& args, int64 row, uint32 first = 0) {
    const auto count = smaller_of<uint32>(args.written - first, warp_size);
    const auto* written = static_cast<const ops::summary*>(args.partials) + row * args.written + first;
    return merge_lanes(written[smaller_of(threadIdx.x % warp_size, count - 1)], count);
  }

  /// A cluster has a block for each chunk. Each must call leave() before it exits.
  static WARPFOLD_DEVICE ops::summary of_cluster(const ops::summary& own, [[maybe_unused]] uint32 chunks) {
#if __CUDA_ARCH__ >= 900
    using words = words_of<int64, ops::summary>;
    __shared__ words shown;
    if (threadIdx.x == 0) shown = copy_bits<words>(own);
    ptx::cluster_sync();
    words other{};
#pragma unroll
    for (int i = 0; i < words::count; ++i) {
      if (threadIdx.x % warp_size < chunks)
        other.words[i] = ptx::load_from_peer(threadIdx.x % warp_size, &shown.words[i]);
    }
    const ops::summary made = merge_lanes(copy_bits<ops::summary>(other), chunks);
    ptx::cluster_arrive();
    return made;
#else
    return own;
#endif
  }

  static WARPFOLD_DEVICE void leave() {
#if __CUDA_ARCH__ >= 900
    ptx::cluster_wait();
#endif
  }

 private:
  /// The tree of ops/summary.hpp, over the first lanes.
  static WARPFOLD_DEVICE ops::summary merge_lanes(ops::summary own, uint32 count) {
    const uint32 lane = threadIdx.x % warp_size;
#pragma unroll 1
    for (uint32 gap = 1; gap < count; gap *= 2) {
      const ops::summary later = from_lane(own, static_cast<int>(lane + gap));
      if (lane + gap < count) own = Method::merge(own, later);
    }
    return from_lane(own, 0);
  }
};

}  // namespace warpfold::gpu
