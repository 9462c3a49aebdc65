// The CPU loops' tuning table.
#pragma once

#include "warpfold/base.hpp"

namespace warpfold::cpu::tuning {

/// A call takes a thread for each this many bytes that it moves. Waking a team costs about 1 µs.
inline constexpr int64 bytes_per_thread = 128 << 10;

/// A call that outgrows the caches is dealt out in pieces, so that a slow core does not hold it up.
/// A smaller one gives each thread the same part every time, which that thread may still have in cache.
inline constexpr int64 dealt_from_bytes = 32 << 20;
inline constexpr int64 piece_bytes = 2 << 20;

/// From here a call that takes several steps over each block prefetches the next: a third quicker from main
/// memory, and a sixth slower from the cache.
inline constexpr int64 prefetch_from_bytes = 32 << 20;

/// The values of an inner expression that are held at once, so that a few such blocks stay in the L1 cache.
inline constexpr int64 buffer_bytes = 8 << 10;

/// Rows of fewer elements are gathered column by column.
inline constexpr int64 short_row = 16;

/// Elements in a block that needs no buffer. Its sum starts afresh, which keeps an enclosure tight.
inline constexpr int64 direct_block = 1 << 16;

/// The same for several items, which find the block in the L2 cache.
inline constexpr int64 shared_block = 1 << 13;

/// From this length a block is read as two streams, which draw 10% more from main memory than one.
inline constexpr int64 split_from = 1 << 15;

// A run of float64 terms shares an anchor, which is `headroom` times their sum of magnitudes when it is
// chosen. Doubling the run costs the bounds two bits, and doubling the headroom one.
inline constexpr int64 run_steps = 128;
inline constexpr double headroom = 16;

/// The steps that a rough first pass adds up in floats. Each doubling costs the bounds half a bit to a bit.
inline constexpr int64 rough_steps = 32;
/// Past this many, random float16 products cancel too far for it.
inline constexpr int64 rough_float16_products = 1 << 21;

/// The exact pass holds a run of terms in up to this many bins of 42 bits.
inline constexpr int max_bin_levels = 4;
/// The bits by which it lets a run's values exceed the last run's.
inline constexpr int guess_headroom = 1;

/// Past that, it peels 41 bits off a block at a time. After this many rounds, scalar code is quicker.
inline constexpr int max_peels = 8;

// Shorter rows are folded side by side, which is a third quicker at 24 elements and slower from 48.
inline constexpr int64 short_folded_row = 32;
inline constexpr int64 short_masked_row_bytes = 512;
// Rows side by side are cut into stretches, which threads share. Each starts its sums afresh.
inline constexpr int64 longest_stretch = 4096;
inline constexpr int64 shortest_stretch = 256;
// A few long rows side by side take several lines as one, to fill their vectors. If that needs a copy, it pays
// for fewer.
inline constexpr int woven_lines = 16;
inline constexpr int woven_below_rows = 32;
inline constexpr int copied_below_rows = 8;
inline constexpr int64 woven_from_length = 2048;
/// The lines that go into their sums between a load and a store of those.
inline constexpr int64 lines_together = 8;

/// Rows that lie across the memory are tallied this many elements at a time, so that their lines stay in the L2 cache.
inline constexpr int64 tally_stretch = 2048;

/// A norm takes short rows in groups, which stay in the L1 cache.
inline constexpr int64 norm_group_bytes = 16 << 10;

// A transposed store's tile, and its length along the target's rows.
inline constexpr int64 tile_elements = 8192;
inline constexpr int64 tile_length = 64;

}  // namespace warpfold::cpu::tuning
