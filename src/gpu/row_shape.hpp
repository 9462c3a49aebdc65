// Chooses the loop and the grid for a call on arrays with axes.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "warpfold/call/plan.hpp"
#include "warpfold/gpu/row_arguments.hpp"
#include "warpfold/gpu/tuning.hpp"
#include "warpfold/ops/summary.hpp"

namespace warpfold::gpu {

inline int64 knob(const char* name, int64 usual) { const char* v = std::getenv(name); return v ? std::atol(v) : usual; } // KNOB

/// What the choice depends on.
struct row_problem {
  int64 rows;
  int64 length;
  int64 run;  ///< the rows on the first axis across
  int widest;
  bool has_neighbours;  ///< whether the leading array's rows are contiguous
  int multiprocessors;
};

struct row_shape {
  kernel_choice::loop loop;
  int team_shift;
  int chunk;
  int64 chunks;
  int64 blocks;
  int64 tiles = 1;
  bool packed = false;
};

/// log2 of the least power of two that is `count` or more.
inline int shift_to_cover(int64 count) { return count <= 1 ? 0 : bit_length(static_cast<uint64>(count - 1)); }

inline constexpr int block_shift = 8;
static_assert(1 << block_shift == row_threads);

/// About `wanted` chunks, which start on whole packets.
inline int chunk_for(int64 length, int64 wanted) {
  const int64 even = divide_up(std::max<int64>(length, 1), std::max<int64>(wanted, 1));
  return static_cast<int>(std::min<int64>(divide_up<int64>(even, 128) * 128, max_chunk));
}

/// A team for each chunk. Its threads take `turns` packets each, or fewer if that leaves the GPU idle.
inline row_shape teams(kernel_choice::loop loop, const row_problem& job, int chunk, int64 turns) {
  const int width = packet_width(job.widest);
  const bool packed = job.has_neighbours && job.length >= width;
  const int64 chunks = std::max<int64>(1, divide_up<int64>(job.length, chunk));
  const int64 pieces = std::min<int64>(job.length, chunk) / (packed ? width : 1);
  const int to_fill = shift_to_cover(int64{job.multiprocessors} * tuning::threads_to_fill / job.rows);
  // Two packets are a sector.
  const int usual = std::max(shift_to_cover(divide_up(pieces, turns)), packed && pieces > 1 ? 1 : 0);
  const int shift =
      chunks > 1 ? block_shift : std::min(block_shift, std::max(usual, std::min(to_fill, shift_to_cover(pieces))));
  return {loop, shift, chunk, chunks, divide_up(job.rows * chunks, int64{row_threads} >> shift), 1, packed};
}

inline row_shape shape_for_rows(const row_problem& job) {
  const int64 bytes = job.length * job.widest;
  const bool splits = job.rows < knob("SPLIT", tuning::split_below_blocks) * job.multiprocessors && bytes >= tuning::split_from_bytes;
  const int64 wanted = std::min(knob("SPLITTO", tuning::split_to_blocks) * job.multiprocessors / job.rows, bytes / tuning::least_chunk_bytes);
  return teams(kernel_choice::loop::reduce_rows, job, chunk_for(job.length, splits ? wanted : 1), knob("RTURNS", tuning::reduce_turns));
}

inline row_shape shape_for_columns(const row_problem& job, int state_bytes) {
  const int width = column_width(job.widest, state_bytes);
  const int64 runs = job.rows / job.run;
  const int64 wanted = knob("CSPLITTO", tuning::split_to_blocks) * job.multiprocessors;
  const auto tiles_for = [&](int shift) { return divide_up(job.run, int64{width} << shift); };
  // The chunks' states take less than 1% of the input's memory.
  const int64 most_chunks = job.length * job.widest / (state_bytes * int64{128});
  const int for_short_rows = block_shift - std::min(block_shift, shift_to_cover(job.length / tuning::least_lines + 1) );
  const int least = std::max<int>(for_short_rows, knob("CMIN", tuning::least_side_shift));
  int shift = std::max<int>(for_short_rows, knob("CSIDE", tuning::side_shift));
  while (shift > least && tiles_for(shift) * runs * std::max<int64>(most_chunks, 1) < wanted) --shift;
  shift = std::min(shift, shift_to_cover(divide_up<int64>(job.run, width)));

  const int64 blocks = tiles_for(shift) * runs;
  const int64 tile_bytes = std::min(job.run, int64{width} << shift) * job.length * job.widest;
  const bool splits = blocks < knob("CSPLIT", tuning::split_below_blocks) * job.multiprocessors && tile_bytes >= tuning::split_from_bytes;
  const int chunk =
      chunk_for(job.length, splits ? std::min({wanted / blocks, most_chunks, tile_bytes / tuning::least_chunk_bytes}) : 1);
  const int64 chunks = divide_up<int64>(job.length, chunk);
  return {kernel_choice::loop::reduce_columns, shift, chunk, chunks, blocks * chunks, tiles_for(shift)};
}

/// The launch that merges the states of each row's chunks.
inline row_shape shape_to_finish(row_problem job, int64 chunks) {
  job.length = chunks;
  job.has_neighbours = false;
  return teams(kernel_choice::loop::reduce_rows, job, max_chunk, tuning::store_turns);
}

inline row_shape shape_for_stores(const row_problem& job) {
  const int64 most = knob("STURNS", tuning::store_turns) * row_threads * packet_width(job.widest);
  return teams(kernel_choice::loop::store_rows, job, chunk_for(job.length, divide_up(job.length, most)), knob("STURNS", tuning::store_turns));
}

inline row_shape shape_for_norm(const row_problem& job, int value_size) {
  return teams(kernel_choice::loop::store_rows, job, ops::chunk_length(job.length, value_size), knob("NTURNS", tuning::norm_turns));
}

inline row_shape shape_for_tiles(const row_problem& job) {
  const int area_shift = shift_to_cover(int64{row_threads} * tile_width(job.widest));
  const int for_short_rows = area_shift - shift_to_cover(job.length);
  const int shift = std::clamp(std::min(shift_to_cover(job.run), std::max<int>(knob("TILE", tuning::tile_shift), for_short_rows)),
                               area_shift - block_shift, block_shift);
  const int chunk = 1 << (area_shift - shift);
  const int64 chunks = divide_up<int64>(job.length, chunk);
  const int64 tiles = divide_up(job.run, int64{1} << shift);
  return {kernel_choice::loop::store_tiles, shift, chunk, chunks, tiles * chunks * (job.rows / job.run), tiles};
}

}  // namespace warpfold::gpu
