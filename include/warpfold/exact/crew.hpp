// A few threads that do one small job in step: some warps on a GPU, or a thread alone.
#pragma once

#include "warpfold/ptx.hpp"

namespace warpfold::exact {

struct solo {
  static constexpr int size = 1;
  static constexpr int voters = 1;
  static WARPFOLD_INLINE int rank() { return 0; }
  /// Bit i is the vote of the member whose rank is i, modulo `voters`.
  static WARPFOLD_INLINE uint32 ballot(bool vote) { return vote ? 1 : 0; }
  /// Orders the members' accesses to memory.
  static WARPFOLD_INLINE void sync() {}
};

#ifdef __CUDACC__
/// The first warps of a one-dimensional block. Each holds its own ballots.
template <int Count>
struct warps {
  static constexpr int voters = 32;
  static constexpr int size = Count * voters;
  static WARPFOLD_INLINE int rank() { return WARPFOLD_DEVICE_OR_HOST(static_cast<int>(threadIdx.x), 0); }
  static WARPFOLD_INLINE uint32 ballot([[maybe_unused]] bool vote) {
    return WARPFOLD_DEVICE_OR_HOST(__ballot_sync(~0U, vote ? 1 : 0), 0);
  }
  static WARPFOLD_INLINE void sync() {
    WARPFOLD_DEVICE_OR_HOST(Count == 1 ? __syncwarp() : ptx::sync_some<size>(), void());
  }
};
#endif

/// The greatest index below `count` for which `holds`, or −1. Every member calls it, and gets it.
template <class Crew, class Condition>
WARPFOLD_INLINE int find_last(int count, const Condition& holds) {
  WARPFOLD_ROLLED
  for (int first = count - Crew::voters; first + Crew::voters > 0; first -= Crew::voters) {
    const int index = first + Crew::rank() % Crew::voters;
    const uint32 votes = Crew::ballot(index >= 0 && holds(index));
    if (votes != 0) return first + bit_length(votes) - 1;
  }
  return -1;
}

}  // namespace warpfold::exact
