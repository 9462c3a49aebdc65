// How a small grid combines its work: as one block, or as one cluster, all in shared memory.
#pragma once

#include "warpfold/gpu/merge.hpp"
#include "warpfold/gpu/tuning.hpp"
#include "warpfold/ptx.hpp"

namespace warpfold::gpu {

/// Every thread of the grid calls each of these. Before sm_90 the grid is one block.
class cluster {
 public:
  /// First of all.
  static WARPFOLD_DEVICE void open() {
#if __CUDA_ARCH__ >= 900
    if (gridDim.x == 1) return;
    if (threadIdx.x == 0) ptx::open_barrier(barrier());
    ptx::cluster_arrive();
#endif
  }

  /// Gives thread 0 of every block the grid's state, bit for bit the same, so that all reach one verdict.
  template <class Reducer>
  static WARPFOLD_DEVICE void merge(typename Reducer::state& state) {
#if __CUDA_ARCH__ >= 900
    if (gridDim.x > 1) return exchange<Reducer>(state);
#endif
    __shared__ block_merger<Reducer> threads;
    threads.merge(state, blockDim.x / warp_size);
  }

  /// Adds every block's sum, which lies in shared memory, to block 0's. True there.
  template <class T>
  static WARPFOLD_DEVICE bool gather([[maybe_unused]] exact::accumulator<T>& sum) {
#if __CUDA_ARCH__ >= 900
    if (gridDim.x == 1) return true;
    ptx::cluster_sync();
#pragma unroll 1
    for (uint32 limb = threadIdx.x; blockIdx.x == 0 && limb < exact::accumulator<T>::size; limb += blockDim.x) {
      int64 others = 0;
#pragma unroll
      for (uint32 rank = 1; rank < tuning::cluster_blocks; ++rank)
        others += ptx::load_from_peer(rank, &sum.limbs[limb]);
      sum.limbs[limb] += others;
    }
    ptx::cluster_sync();  // a block's shared memory goes when it exits
#endif
    return blockIdx.x == 0;
  }

#if __CUDA_ARCH__ >= 900
 private:
  static WARPFOLD_DEVICE uint64* barrier() {
    __shared__ uint64 word;
    return &word;
  }

  /// Each warp sends its state to every block. No block exits before all that was sent to it has come.
  template <class Reducer>
  static WARPFOLD_DEVICE void exchange(typename Reducer::state& state) {
    using message = words_of<uint64, typename Reducer::state>;
    static_assert(tuning::cluster_blocks * tuning::small_threads == warp_size * warp_size, "a lane for each warp");
    __shared__ message inbox[warp_size];
    const uint32 lane = threadIdx.x % warp_size;

    merge_warp(Reducer{}, state, warp_size);
    const auto sent = copy_bits<message>(shuffled(state, 0));
    ptx::cluster_wait();
    if (lane < tuning::cluster_blocks) {
      message& place = inbox[(blockIdx.x * tuning::small_threads + threadIdx.x) / warp_size];
#pragma unroll
      for (int i = 0; i < message::count; ++i) ptx::send_to_peer(lane, &place.words[i], sent.words[i], barrier());
    }
    if (threadIdx.x >= warp_size) return;

    if (lane == 0) ptx::expect_bytes(barrier(), sizeof(inbox));
    while (!ptx::bytes_arrived(barrier())) {
    }
    __syncwarp();
    state = copy_bits<typename Reducer::state>(inbox[lane]);
    merge_warp(Reducer{}, state, warp_size);
  }
#endif
};

}  // namespace warpfold::gpu
