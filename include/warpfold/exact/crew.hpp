// A few threads that do one small job in step: a warp on a GPU, or a thread alone.
#pragma once

#include "warpfold/base.hpp"

namespace warpfold::exact {

struct solo {
  static constexpr int size = 1;
  static WARPFOLD_INLINE int rank() { return 0; }
  /// Bit r is member r's vote.
  static WARPFOLD_INLINE uint32 ballot(bool vote) { return vote ? 1 : 0; }
  /// Orders the members' accesses to memory.
  static WARPFOLD_INLINE void sync() {}
};

#ifdef __CUDACC__
/// All the lanes of a warp, in a one-dimensional block.
struct warp {
  static constexpr int size = 32;
  static WARPFOLD_INLINE int rank() { return WARPFOLD_DEVICE_OR_HOST(static_cast<int>(threadIdx.x % size), 0); }
  static WARPFOLD_INLINE uint32 ballot([[maybe_unused]] bool vote) {
    return WARPFOLD_DEVICE_OR_HOST(__ballot_sync(~0U, vote ? 1 : 0), 0);
  }
  static WARPFOLD_INLINE void sync() { WARPFOLD_DEVICE_OR_HOST(__syncwarp(), void()); }
};
#endif

/// The greatest index below `count` for which `holds`, or −1. Every member calls it, and gets it.
template <class Crew, class Condition>
WARPFOLD_INLINE int find_last(int count, const Condition& holds) {
  for (int first = count - Crew::size; first + Crew::size > 0; first -= Crew::size) {
    const int index = first + Crew::rank();
    const uint32 votes = Crew::ballot(index >= 0 && holds(index));
    if (votes != 0) return first + bit_length(votes) - 1;
  }
  return -1;
}

}  // namespace warpfold::exact
