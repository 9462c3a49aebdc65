// The GPU loops' tuning table. The times are an H100's, for float32 calls replayed in a graph.
#pragma once

#include "warpfold/base.hpp"

namespace warpfold::gpu::tuning {

// The rows that a warp keeps in flight. Four loads a thread are 3% quicker than eight for a dot of
// 10^7 elements; eight are 1 to 2% quicker at 2^28, and save a round trip in a grid that is one round long.
WARPFOLD_INLINE constexpr int usual_depth(int inputs) { return divide_up(4, inputs); }
WARPFOLD_INLINE constexpr int max_depth(int inputs) { return divide_up(8, inputs); }
inline constexpr int64 max_depth_from_bytes = int64{1} << 28;

// A reduction's block grows with its input. A medium block leaves room on its multiprocessor for the
// next call's to start and prefetch: 5.5 µs against 5.9 for a dot of 10^6.
inline constexpr int tiny_threads = 128;
inline constexpr int small_threads = 256;
inline constexpr int medium_threads = 512;

/// The most input, in bytes, that one block or one cluster takes.
struct limits {
  int64 block;
  int64 cluster;
};
inline constexpr int cluster_blocks = 8;  // the most that every GPU with clusters allows
/// A dot of 4096 takes 1.3 µs in a cluster and 1.7 in a block; one of 16384, 1.5 and 2.5 in a grid.
inline constexpr limits queued{4 << 10, 256 << 10};
/// A cluster takes 0.2 µs longer to launch, which only a waiting caller sees.
inline constexpr limits awaited{16 << 10, 256 << 10};
inline constexpr limits without_clusters{64 << 10, 0};

/// A packet a thread, whatever the size. Two or four were no quicker.
inline constexpr int map_threads = 512;

}  // namespace warpfold::gpu::tuning
