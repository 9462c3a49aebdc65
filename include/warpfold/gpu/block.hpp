// Merging the states of one block's threads.
#pragma once

#include "warpfold/gpu/arguments.hpp"

namespace warpfold::gpu {

/// A state as an array that can be shuffled or posted a word at a time.
template <class Word, class State>
struct words_of {
  static constexpr int count = (sizeof(State) + sizeof(Word) - 1) / sizeof(Word);
  Word words[count];
};

/// Merges the first `lanes` ≤ MaxLanes lanes into lane 0. The lanes in `mask` call it together.
template <class Reducer, int MaxLanes = warp_size>
WARPFOLD_DEVICE void merge_lanes(typename Reducer::state& state, int lanes, uint32 mask) {
  using state_type = typename Reducer::state;
  const int lane = static_cast<int>(threadIdx.x % warp_size);
#pragma unroll
  for (int distance = MaxLanes / 2; distance > 0; distance /= 2) {
    auto other = copy_bits<words_of<uint32, state_type>>(state);
#pragma unroll
    for (uint32& word : other.words) word = __shfl_down_sync(mask, word, distance);
    if (lanes == MaxLanes || lane + distance < lanes) Reducer::merge(state, copy_bits<state_type>(other));
  }
}

/// Merges the states of the first `holders` threads into thread 0. All `threads` of a
/// one-dimensional block call it, and pass a barrier before they call it again.
/// A thread past `holders` holds the starting state.
template <class Reducer, int MaxThreads = 1024>
WARPFOLD_DEVICE void merge_block(typename Reducer::state& state, int threads, int holders) {
  __shared__ typename Reducer::state warp_states[MaxThreads / warp_size];
  const int thread = static_cast<int>(threadIdx.x);
  const int warp = thread / warp_size;
  const int lanes = threads % warp_size == 0 || warp < threads / warp_size ? warp_size : threads % warp_size;
  const uint32 mask = ~uint32{0} >> (warp_size - lanes);
  const int warps = divide_up(holders, warp_size);

  if (warp < warps) merge_lanes<Reducer>(state, lanes, mask);
  if (warps > 1 && thread % warp_size == 0) warp_states[warp] = state;
  __syncthreads();
  if (warps > 1 && warp == 0) {
    state = thread < warps ? warp_states[thread] : Reducer::start();
    merge_lanes<Reducer, MaxThreads / warp_size>(state, MaxThreads / warp_size, ~uint32{0});
  }
}

}  // namespace warpfold::gpu
