// The GPU loops' tuning table. The times are an H100's, for float32 calls replayed in a graph.
#pragma once

#include "warpfold/base.hpp"
#include "warpfold/gpu/kernel_choice.hpp"

namespace warpfold::gpu::tuning {

// The rows that a warp keeps in flight, given the bytes of a packet of an item's arrays. 64 bytes a thread are
// 3% quicker than 128 for a dot of 10^7 elements; 128 are 1 to 2% quicker at 2^28, and save a round trip in
// a grid that is one round long.
WARPFOLD_INLINE constexpr int usual_depth(int bytes) { return divide_up(64, bytes); }
WARPFOLD_INLINE constexpr int max_depth(int bytes) { return larger_of(128 / bytes, usual_depth(bytes)); }
inline constexpr int64 max_depth_from_bytes = int64{1} << 28;

// A reduction's block grows with its input. A medium block leaves room on its multiprocessor for the
// next call's to start and prefetch: 5.5 µs against 5.9 for a dot of 10^6.
inline constexpr int small_threads = 256;
inline constexpr int medium_threads = 512;

/// A block of 1024 leaves each thread 64 registers, which all but plain work with a small state would spill.
WARPFOLD_INLINE constexpr int most_threads(bool plain, int state_bytes, int bytes) {
  return plain && state_bytes + bytes < 56 ? 1024 : medium_threads;
}

/// A scalar load holds a register for its value and two for its address.
WARPFOLD_INLINE constexpr int scalar_depth(int threads, int depth, int width) {
  return larger_of(1, threads > medium_threads ? smaller_of(depth / 2, 8 / width) : smaller_of(depth, 16 / width));
}

/// The rows that a warp of such a block takes, to keep as many bytes in flight on a multiprocessor.
WARPFOLD_INLINE constexpr int full_depth(int threads, int bytes) {
  return threads > medium_threads ? usual_depth(bytes) : max_depth(bytes);
}

/// From this many rounds, work that is not plain deals its rows out.
inline constexpr int dealt_from_rounds = 4;

// A cluster is a kernel's largest block, cut into this many. More threads would save time, but these fit on one
// multiprocessor, which may be all that another stream leaves. A dot of 4096 takes 0.4 µs less than in one block, and
// one of 16384 takes 0.8 µs less than in a grid.
inline constexpr int cluster_blocks = 4;
inline constexpr int64 cluster_from_bytes = 8 << 10;
inline constexpr int64 cluster_to_bytes = 256 << 10;
/// Narrow elements keep a cluster busy for longer than their bytes suggest.
inline constexpr int64 cluster_to_elements = 1 << 16;

/// The warps that share the digits of a formula over exact sums: one for each scheduler.
inline constexpr int formula_warps = 4;

/// The element-wise loop's warps take one round of rows each, whatever the size.
inline constexpr int map_threads = 512;
inline constexpr int map_warps_at_once = 64;  ///< on a multiprocessor
/// A float64 function holds many registers, so fewer warps must keep as many bytes in flight: 3.04 TB/s against 2.94.
WARPFOLD_INLINE constexpr int map_depth(int bytes, int width) { return bytes >= 32 ? 1 : width == 2 ? 4 : 2; }

// The blocks of each loop over axes that share a multiprocessor, which sets their registers. Turing's holds only four.
#if __CUDA_ARCH__ == 750
inline constexpr int most_blocks = 4;
#else
inline constexpr int most_blocks = 6;
#endif
WARPFOLD_INLINE constexpr int row_blocks(row_layout layout, int state_bytes) {
  return state_bytes > 32 ? 2 : layout == row_layout::thin ? most_blocks : 4;
}
inline constexpr int column_blocks = 3;
inline constexpr int tally_blocks = 4;
/// A light kernel does not spill with five. They hide the wait for a row's loose ends, which is 5 to 13% of the time.
WARPFOLD_INLINE constexpr int store_blocks(row_layout layout, bool is_light) {
  return layout == row_layout::thin || (layout == row_layout::any && is_light) ? smaller_of(5, most_blocks) : 4;
}

// The packets that a thread takes of a short row. More of them spread the cost of its ending: a bfloat16 variance
// of rows of 768 takes 55 µs for 2^26 elements, against 70 with half as many.
inline constexpr int64 reduce_turns = 16;
inline constexpr int64 norm_turns = 8;
inline constexpr int64 store_turns = 8;
inline constexpr int64 merge_turns = 4;  ///< of chunks' states
/// A thread takes a thin row for each this many that a multiprocessor has, up to `thin_rounds`.
inline constexpr int64 thin_rows_per_round = 4096;
inline constexpr int64 thin_rounds = 8;
/// Teams grow until each multiprocessor has this many threads.
inline constexpr int threads_to_fill = 512;

// Rows are cut into chunks if there are few blocks for each multiprocessor, and each has much to read. One wave of
// chunks is 5 to 25% quicker than four.
inline constexpr int64 split_below_blocks = 1;
inline constexpr int64 split_to_blocks = 4;
inline constexpr int64 split_from_bytes = 256 << 10;
/// A row that may be hard is cut from here, however many there are, so that several blocks can share its exact pass.
inline constexpr int64 share_from_bytes = 512 << 10;
inline constexpr int64 least_chunk_bytes = 32 << 10;

/// The chunks of a norm's row that stay on chip: the largest cluster that every GPU allows.
inline constexpr int64 most_in_cluster = 8;

// The column loop has 32 threads side by side, or 16 if its last wave of blocks is then fuller. It has more if a thread
// would otherwise get fewer elements of a row than `least_lines`, or than `ample_lines` while the blocks still fill a
// wave.
inline constexpr int side_shift = 5;
inline constexpr int least_side_shift = 4;
inline constexpr int64 least_percent_of_waves = 75;
inline constexpr int64 least_lines = 16;
inline constexpr int64 ample_lines = 64;
/// With fewer elements for a block, a thread for each row is quicker.
inline constexpr int64 least_tile = 1024;

/// A transposed tile has 64 rows. Below the least side it is mostly empty, and the cache turns the elements as well.
inline constexpr int tile_shift = 6;
inline constexpr int64 least_tile_side = 8;

}  // namespace warpfold::gpu::tuning
