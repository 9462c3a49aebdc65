// What the launcher and the kernels for arrays with axes agree on.
//
// Such a call is `rows` rows of `length` elements. Several axes may lie along a row, and several across the rows.
#pragma once

#include "warpfold/gpu/arguments.hpp"
#include "warpfold/gpu/jump.hpp"
#include "warpfold/gpu/kernel_choice.hpp"

namespace warpfold::gpu {

inline constexpr int block_shift = 8;
inline constexpr int row_threads = 1 << block_shift;
inline constexpr int row_warps = row_threads / warp_size;
inline constexpr int sector_bytes = 32;
/// Besides the first along a row and the first across.
inline constexpr int max_further_axes = 7;
/// The most elements in a thin row.
inline constexpr int max_thin = 4;
/// So that an index within a chunk is an int.
inline constexpr int max_chunk = 1 << 30;

/// What a launch does of a row that has several chunks.
enum class row_phase : uint8 {
  whole,    ///< all of it: the row is one chunk, or a cluster holds it
  partial,  ///< each chunk writes its state or summary
  combine,  ///< each warp merges up to 32 summaries into one
  finish,   ///< merges what is written, and makes the results
};

struct row_header {
  int64 rows;
  int64 length;
  int chunk;  ///< the elements in each of a row's chunks but the last
  uint32 chunks;
  uint16 skipped;  ///< a bit for each item that another launch runs
  row_phase phase;
  uint8 team_shift;  ///< log2 of the threads that share a chunk, or that lie side by side across the rows
  uint8 further_along;
  uint8 further_across;
  bool packed;         ///< whether a thread takes neighbours along a row
  bool packed_across;  ///< the same, across the rows
  uint8 held_turns;    ///< the packets that a norm's thread holds in shared memory, ahead of its loose elements
  uint8 skew;          ///< of a tile: the elements by which it overlaps the one before
  uint8 rounds;        ///< the thin rows that a thread takes
  int64 run;           ///< the rows on the first axis across
  uint32 tiles;        ///< that cover a run
  uint32 written;      ///< the states or summaries that each row has in `partials`
  void* partials;      ///< of the chunks
  void* combined;      ///< where a launch writes its own
  uint64* ledgers;     ///< where several blocks add up a row's exact sums; null if one block does
  int64 ledger_words;
  warpfold::status* status;  ///< written only if a row has no result; may be null
  int64 ddof;
};

/// Element j of row r is at j × stride + r × row_stride, plus a jump's term for each further axis.
template <int Slots>
struct row_arguments : row_header {
  struct further_axis {
    jump periods;  ///< of distance 1
    int64 distances[Slots];
  };

  operand operands[Slots];
  int64 row_strides[Slots];
  further_axis further[max_further_axes];  ///< those along a row come first
};

/// The rows that a thread of the column loop takes. Their states stay in its registers, and so does each scalar load.
WARPFOLD_INLINE constexpr int column_width(row_layout layout, int widest, int state_bytes) {
  int width = layout == row_layout::dense ? packet_width(widest) : smaller_of(packet_width(widest), 4);
  while (width * state_bytes > 128) width /= 2;
  return width;
}

/// The elements that a thread of the tile loop moves.
WARPFOLD_INLINE constexpr int tile_width(int widest) { return widest <= 2 ? 32 : 16; }

/// A row's exact sums, then the elements that it keeps and the blocks that have added theirs.
WARPFOLD_INLINE constexpr int ledger_words(int sums, int limbs) { return sums * limbs + 2; }

}  // namespace warpfold::gpu
