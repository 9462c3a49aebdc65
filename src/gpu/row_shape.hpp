// Chooses the loop and the grid for a call on arrays with axes.
#pragma once

#include <algorithm>

#include "warpfold/call/plan.hpp"
#include "warpfold/gpu/row_arguments.hpp"
#include "warpfold/gpu/tuning.hpp"
#include "warpfold/ops/summary.hpp"

namespace warpfold::gpu {

/// What the choice depends on.
struct row_problem {
  int64 rows;
  int64 length;
  int64 run;  ///< the rows on the first axis across
  int widest;
  bool has_neighbours;  ///< whether the leading array's rows are contiguous
  int multiprocessors;
  row_layout layout = row_layout::any;

  [[nodiscard]] bool is_packed() const {
    return has_neighbours && length >= packet_width(widest) && layout != row_layout::thin;
  }
};

struct row_shape {
  kernel_choice::loop loop;
  int team_shift;
  int chunk;
  int64 chunks;
  int64 blocks;
  int64 tiles = 1;
  int64 rounds = 1;
};

/// log2 of the least power of two that is `count` or more.
inline int shift_to_cover(int64 count) { return count <= 1 ? 0 : bit_length(static_cast<uint64>(count - 1)); }

/// About `wanted` chunks, which start on whole packets.
inline int chunk_for(int64 length, int64 wanted) {
  const int64 even = divide_up(std::max<int64>(length, 1), std::max<int64>(wanted, 1));
  return static_cast<int>(std::min<int64>(divide_up<int64>(even, 128) * 128, max_chunk));
}

/// A team for each chunk. Its threads take `turns` packets each, or fewer if that leaves the GPU idle.
inline row_shape teams(kernel_choice::loop loop, const row_problem& job, int chunk, int64 turns) {
  if (job.layout == row_layout::thin) {
    const int64 rounds =
        std::clamp<int64>(job.rows / job.multiprocessors / tuning::thin_rows_per_round, 1, tuning::thin_rounds);
    return {loop, 0, max_thin, 1, divide_up(job.rows, rounds * row_threads), 1, rounds};
  }
  const int width = packet_width(job.widest);
  const bool packed = job.is_packed();
  const int64 chunks = std::max<int64>(1, divide_up<int64>(job.length, chunk));
  const int64 pieces = std::min<int64>(job.length, chunk) / (packed ? width : 1);
  const int to_fill = shift_to_cover(int64{job.multiprocessors} * tuning::threads_to_fill / job.rows);
  // Two packets are a sector. Stores of two sectors are 10% quicker still.
  const int least = !packed || pieces < 2 ? 0 : pieces < 16 || loop == kernel_choice::loop::reduce_rows ? 1 : 2;
  const int usual = std::max(shift_to_cover(divide_up(pieces, turns)), least);
  const int shift =
      chunks > 1 ? block_shift : std::min(block_shift, std::max(usual, std::min(to_fill, shift_to_cover(pieces))));
  return {loop, shift, chunk, chunks, divide_up(job.rows * chunks, int64{row_threads} >> shift)};
}

inline row_shape shape_for_rows(const row_problem& job, bool may_be_hard) {
  const int64 bytes = job.length * job.widest;
  const bool are_few = job.rows < tuning::split_below_blocks * job.multiprocessors;
  const bool splits = are_few ? bytes >= tuning::split_from_bytes : may_be_hard && bytes >= tuning::share_from_bytes;
  const int64 to_fill = std::max<int64>(2, tuning::split_to_blocks * job.multiprocessors / job.rows);
  const int64 wanted = std::min(to_fill, bytes / tuning::least_chunk_bytes);
  return teams(kernel_choice::loop::reduce_rows, job, chunk_for(job.length, splits ? wanted : 1), tuning::reduce_turns);
}

/// Its blocks are long, so their last wave should be nearly full.
inline row_shape shape_for_columns(const row_problem& job, int state_bytes) {
  const int width = column_width(job.layout, job.widest, state_bytes);
  const int64 wave = int64{tuning::column_blocks} * job.multiprocessors;
  const auto tiles_for = [&](int shift) { return divide_up(job.run, int64{width} << shift); };
  const auto blocks_for = [&](int shift) { return tiles_for(shift) * (job.rows / job.run); };
  const auto chunks_for = [&](int shift) {
    const int64 tile_bytes = std::min(job.run, int64{width} << shift) * job.length * job.widest;
    // The chunks' states, and any ledgers, take less than 1% of the input's memory.
    const int64 most =
        std::min(job.length * job.widest / (state_bytes * int64{128}), tile_bytes / tuning::least_chunk_bytes);
    return tile_bytes < tuning::split_from_bytes ? 1 : std::max<int64>(1, std::min(most, wave / blocks_for(shift)));
  };
  const auto is_even = [&](int shift) {
    const int64 blocks = blocks_for(shift) * chunks_for(shift);
    return 100 * blocks >= tuning::least_percent_of_waves * divide_up(blocks, wave) * wave;
  };
  const int for_short_rows = block_shift - std::min(block_shift, shift_to_cover(job.length / tuning::least_lines + 1));
  const int widest = shift_to_cover(divide_up<int64>(job.run, width));
  int shift = std::min(widest, std::max(for_short_rows, tuning::side_shift));
  while (shift > std::max(for_short_rows, tuning::least_side_shift) && !is_even(shift)) --shift;
  const int for_ample_lines = block_shift - shift_to_cover(divide_up(job.length, tuning::ample_lines));
  while (shift < std::min(widest, for_ample_lines) && blocks_for(shift + 1) >= wave) ++shift;

  const int chunk = chunk_for(job.length, chunks_for(shift));
  const auto chunks = divide_up<int64>(job.length, chunk);
  return {kernel_choice::loop::reduce_columns, shift, chunk, chunks, blocks_for(shift) * chunks, tiles_for(shift)};
}

/// The launch that merges the states of each row's chunks. With `helpers` for each block, it should fill the GPU, since
/// every row may be hard.
inline row_shape shape_to_finish(row_problem job, int64 chunks, int64 helpers) {
  job = {job.rows, chunks, job.run, job.widest, false, job.multiprocessors};
  row_shape grid = teams(kernel_choice::loop::reduce_rows, job, max_chunk, tuning::merge_turns);
  while (helpers > 1 && grid.team_shift < block_shift &&
         2 * grid.blocks * helpers <= tuning::split_to_blocks * job.multiprocessors)
    grid.blocks = divide_up(job.rows, int64{row_threads} >> ++grid.team_shift);
  return grid;
}

/// So that the tallies of 2^20 ranks add up without overflow.
inline constexpr int max_tally_chunks = 1 << 9;

/// One wave of blocks, if the rows are few. Each block adds less than 2^33 to a digit of its row's tally.
inline row_shape shape_for_tally(const row_problem& job) {
  const int64 wave = std::min(tuning::tally_blocks * job.multiprocessors, max_tally_chunks);
  const int chunk =
      chunk_for(job.length, std::min(wave / job.rows, job.length * job.widest / tuning::least_chunk_bytes));
  const auto chunks = divide_up<int64>(job.length, chunk);
  return {kernel_choice::loop::tally_rows, block_shift, chunk, chunks, job.rows * chunks};
}

inline row_shape shape_for_stores(const row_problem& job) {
  const int64 most = tuning::store_turns * row_threads * packet_width(job.widest);
  return teams(kernel_choice::loop::store_rows, job, chunk_for(job.length, divide_up(job.length, most)),
               tuning::store_turns);
}

inline row_shape shape_for_norm(const row_problem& job, int value_size) {
  return teams(kernel_choice::loop::store_rows, job, ops::chunk_length(job.length, value_size), tuning::norm_turns);
}

/// `skew` is a sector of the target's elements, or 0 if its rows all start on one.
inline row_shape shape_for_tiles(const row_problem& job, int skew) {
  const int area_shift = shift_to_cover(int64{row_threads} * tile_width(job.widest));
  const int for_short_rows = area_shift - shift_to_cover(job.length + int64{2} * skew);
  const int usual = tuning::tile_shift - (skew > 0 ? 1 : 0);
  const int shift = std::clamp(std::min(shift_to_cover(job.run), std::max(usual, for_short_rows)),
                               area_shift - block_shift, block_shift);
  const int chunk = (1 << (area_shift - shift)) - skew;
  const auto chunks = divide_up<int64>(job.length + skew, chunk);
  const int64 tiles = divide_up(job.run, int64{1} << shift);
  return {kernel_choice::loop::store_tiles, shift, chunk, chunks, tiles * chunks * (job.rows / job.run), tiles};
}

}  // namespace warpfold::gpu
