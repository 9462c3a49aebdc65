// Merging the states of a warp's lanes, and of a block's warps.
#pragma once

#include "warpfold/exact/peel.hpp"
#include "warpfold/gpu/arguments.hpp"
#include "warpfold/ops/reducers.hpp"

namespace warpfold::gpu {

/// A state as an array that can be shuffled or posted a word at a time.
template <class Word, class State>
struct words_of {
  static constexpr int count = (sizeof(State) + sizeof(Word) - 1) / sizeof(Word);
  Word words[count];
};

/// The state of the lane whose index differs from this lane's by `flip`, or of lane 0 if that is 0.
template <class State>
WARPFOLD_DEVICE State shuffled(const State& state, int flip) {
  auto other = copy_bits<words_of<uint32, State>>(state);
#pragma unroll
  for (uint32& word : other.words) {
    word = flip == 0 ? __shfl_sync(all_lanes, word, 0) : __shfl_xor_sync(all_lanes, word, flip);
  }
  return copy_bits<State>(other);
}

/// Merges a whole warp into lane 0. Lanes from `holders` up hold the starting state.
template <class Reducer>
WARPFOLD_DEVICE void merge_warp(Reducer /*reducer*/, typename Reducer::state& state, uint32 holders) {
#pragma unroll
  for (int flip = 1; flip < warp_size; flip *= 2) {
    if (static_cast<uint32>(flip) >= holders) break;
    Reducer::merge(state, shuffled(state, flip));
  }
}

// A small call is mostly latency, so the hardware's own warp reductions are worth having.

#if __CUDA_ARCH__ >= 800
template <bool Greatest>
WARPFOLD_DEVICE void merge_warp(ops::extremum<float, Greatest> /*reducer*/, int32& least, uint32 /*holders*/) {
  least = __reduce_min_sync(all_lanes, least);
}
#endif

// The architectures with fast float64 matrix units.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
WARPFOLD_DEVICE void merge_warp(ops::float_sum<float> /*reducer*/, exact::interval<double>& sum, uint32 /*holders*/) {
  sum = {ptx::warp_sum_up(sum.upper), ptx::warp_sum_up(sum.negated_lower)};
}

/// The heads' leading parts add up exactly, and the rest of each joins its tail.
WARPFOLD_DEVICE void merge_warp(ops::float_sum<double> /*reducer*/, exact::headed_interval<double>& sum,
                                uint32 holders) {
  const double pivot = exact::pivot_for<5>(__reduce_max_sync(all_lanes, exact::exponent_field(sum.head)));
  const double leading = exact::leading_part(sum.head, pivot);
  sum.tail.include(exact::subtract(sum.head, leading));
  sum.head = ptx::warp_sum_up(leading);
  merge_warp(ops::float_sum<float>{}, sum.tail, holders);
}
#endif

/// Shared memory through which a block of whole warps merges its states, once.
template <class Reducer>
struct block_merger {
  typename Reducer::state warp_states[max_threads / warp_size];

  /// Merges the first `warps` warps into thread 0. Every thread calls it: it holds a barrier.
  WARPFOLD_DEVICE void merge(typename Reducer::state& state, uint32 warps) {
    if (threadIdx.x / warp_size < warps) {
      merge_warp(Reducer{}, state, warp_size);
      if (threadIdx.x % warp_size == 0) warp_states[threadIdx.x / warp_size] = state;
    }
    __syncthreads();
    if (threadIdx.x < warp_size) {
      state = threadIdx.x < warps ? warp_states[threadIdx.x] : Reducer::start();
      merge_warp(Reducer{}, state, warps);
    }
  }
};

}  // namespace warpfold::gpu
