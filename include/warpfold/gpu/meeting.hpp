// How the blocks of one launch combine their work through the scratch, without being co-resident.
//
// The rule that excludes deadlock: a block waits only after it has seen that every block has
// started. A block that has started posts its state without waiting for anything. The last to start
// leads; it always waits, so someone is there to finish. Others wait if they can, to share an exact pass.
#pragma once

#include "warpfold/gpu/block.hpp"
#include "warpfold/ptx.hpp"

namespace warpfold::gpu {

class meeting {
 public:
  /// Every thread constructs one, before its loads, which hide the ticket's latency.
  WARPFOLD_DEVICE explicit meeting(const arguments& args) : args_(args) {
    // lane() is 0. Given an address that it can see is uniform, ptxas shares the result across the
    // warp at once, and the loads would wait for it.
    if (threadIdx.x == 0 && !alone()) earlier_ = ptx::add_relaxed(&args.scratch->arrivals + ptx::lane(), weight());
  }

  static WARPFOLD_DEVICE bool alone() { return gridDim.x == 1; }

  /// In thread 0: whether this block publishes a result that the first pass has proved.
  WARPFOLD_DEVICE bool leads() const { return alone() || (earlier_ + weight()) % period == 0; }

  /// Merges every thread's state into thread 0 of each block that stays. False in the other blocks.
  template <class Reducer, int Threads>
  WARPFOLD_DEVICE bool merge(typename Reducer::state& state) const {
    __shared__ uint64 awaited;  // this launch's number if the block stays, or else 0
    const bool may_help = Reducer::enclosed && threadIdx.x == 0 && !alone();
    const uint64 arrivals = may_help ? ptx::load_relaxed(&args_.scratch->arrivals) : 0;
    merge_block<Reducer, Threads>(state, Threads, Threads);
    if (alone()) return true;

    if (threadIdx.x == 0) {
      post(state);
      awaited = leads() || arrivals >= launch() * period ? launch() : 0;
    }
    __syncthreads();
    if (awaited == 0) return false;
    state = threadIdx.x < gridDim.x ? collect<typename Reducer::state>(awaited) : Reducer::start();
    merge_block<Reducer, Threads>(state, Threads, static_cast<int>(gridDim.x));
    return true;
  }

  /// In thread 0: takes one of the exact pass's gridDim.x shares. Past the last, a number too large.
  WARPFOLD_DEVICE uint32 claim_share() const {
    // The first claim of a launch lifts the counter to that launch's base, so nobody has to reset it.
    ptx::raise_relaxed(&args_.scratch->claims, launch() * period);
    return static_cast<uint32>(ptx::add_relaxed(&args_.scratch->claims, 1) % period);
  }

  /// Adds one share's sum to the grid's. True for the last share, and `sum` then holds the grid's.
  template <class T>
  WARPFOLD_DEVICE bool deposit(exact::accumulator<T>& sum) const {
    scratch& shared = *args_.scratch;
    const int limb = static_cast<int>(threadIdx.x);
    const bool has_limb = limb < exact::accumulator<T>::size;
    if (has_limb && sum.limbs[limb] != 0) ptx::add_relaxed(&shared.limbs[limb], sum.limbs[limb]);
    // The barriers extend thread 0's release and acquire to the whole block.
    __syncthreads();
    const bool last = threadIdx.x == 0 && ptx::add_acquire_release(&shared.shares_done, 1) == gridDim.x - 1;
    if (__syncthreads_or(last) == 0) return false;

    if (has_limb) {
      sum.limbs[limb] = static_cast<int64>(ptx::load_relaxed(&shared.limbs[limb]));
      shared.limbs[limb] = 0;
    }
    if (threadIdx.x == 0) shared.shares_done = 0;
    __syncthreads();
    return true;
  }

  /// In thread 0, last of all: tells the host, which may then give the scratch to another stream.
  /// The first pass needs no fence: its loads have returned, and the leader has seen its stores.
  WARPFOLD_DEVICE void leave() const {
    if (args_.departures != nullptr) ptx::add_relaxed(args_.departures, 1);
  }

 private:
  /// Each launch adds `period` to the arrivals, whatever its grid. So the counter numbers the
  /// launches, even the replays of a graph, and is a multiple of `period` once all have started.
  static constexpr uint64 period = 4 * scratch::max_blocks;

  static WARPFOLD_DEVICE uint64 weight() { return blockIdx.x == 0 ? period - (gridDim.x - 1) : 1; }

  WARPFOLD_DEVICE uint64 launch() const { return earlier_ / period + 1; }

  /// Each word travels with the launch's number in one atomic store, so it needs no flag or fence.
  template <class State>
  WARPFOLD_DEVICE void post(const State& state) const {
    const auto posted = copy_bits<words_of<uint64, State>>(state);
    static_assert(words_of<uint64, State>::count <= scratch::max_state_words);
#pragma unroll
    for (int i = 0; i < words_of<uint64, State>::count; ++i) {
      ptx::store_pair(&args_.scratch->posts[i][blockIdx.x], posted.words[i], launch());
    }
  }

  /// Waits for the post of the block that has this thread's index.
  template <class State>
  WARPFOLD_DEVICE State collect(uint64 awaited) const {
    words_of<uint64, State> posted;
    for (uint32 polls = 1;; ++polls) {
      bool complete = true;
#pragma unroll
      for (int i = 0; i < words_of<uint64, State>::count; ++i) {
        uint64 launch = 0;
        ptx::load_pair(&args_.scratch->posts[i][threadIdx.x], posted.words[i], launch);
        complete &= launch == awaited;
      }
      if (complete) return copy_bits<State>(posted);
      // Two instances of one captured graph are running at once. Fail the launch rather than hang.
      if (polls % 4096 == 0 && ptx::load_relaxed(&args_.scratch->arrivals) > awaited * period) __trap();
    }
  }

  const arguments& args_;
  uint64 earlier_ = 0;  ///< in thread 0: the arrivals before this block
};

}  // namespace warpfold::gpu
