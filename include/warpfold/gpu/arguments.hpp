// What the launcher and the kernels agree on: the one argument struct, and the scratch memory.
#pragma once

#include "warpfold/exact/accumulator.hpp"

namespace warpfold::gpu {

inline constexpr int warp_size = 32;
inline constexpr uint32 all_lanes = ~uint32{0};
inline constexpr int max_threads = 1024;
inline constexpr int packet_bytes = 16;
inline constexpr int line_bytes = 128;
inline constexpr int max_operands = 8;

/// Where the blocks of one reduction meet. It starts as zeros, and each launch leaves it ready for
/// the next. Launches that share one must not overlap.
struct alignas(line_bytes) scratch {
  static constexpr int max_blocks = 256;
  static constexpr int max_state_words = 3;

  struct alignas(16) tagged_word {
    uint64 word;
    uint64 launch;
  };

  tagged_word posts[max_state_words][max_blocks];
  alignas(line_bytes) uint64 arrivals;
  alignas(line_bytes) uint64 verdict;
  alignas(line_bytes) uint64 claims;
  uint64 shares_done;
  alignas(line_bytes) uint64 limbs[exact::accumulator<double>::size];
};

/// Mapped host memory for one result: each word has 32 of its bits, under the `filled` flag.
struct alignas(64) mailbox {
  static constexpr uint64 filled = uint64{1} << 32;
  uint64 words[2];
};

/// How a call's elements are dealt to warps. A packet is 16 bytes of the widest operand, and a row
/// is a packet for each lane. The elements are `head` loose ones, then the rows, then the other loose
/// ones. Index 0 is the start of the rows. The grid must have a thread for each loose element.
struct layout {
  int64 rows;
  int32 head;
  int32 loose;
  int32 depth;   ///< rows that a warp loads at once
  bool aligned;  ///< every operand's packets suit vector loads
};

struct arguments {
  gpu::layout layout;
  void* result;  ///< a reduction's: a value in device memory, or a mailbox
  bool to_mailbox;
  warpfold::status* status;      ///< may be null
  gpu::scratch* scratch;         ///< null if the grid is one block or one cluster
  uint64* departures;            ///< counts the blocks that are done with the scratch; may be null
  void* operands[max_operands];  ///< each points to its element of index 0 in the layout
};

/// Lays out `count` elements of the first `operands` operands, whose sizes in bytes are given.
/// Rows start on a cache line of the last operand, which is the output if there is one.
WARPFOLD_INLINE void lay_out(arguments& args, int64 count, const int* sizes, int operands) {
  const auto address = [&](int slot) { return reinterpret_cast<uint64>(args.operands[slot]); };
  int widest = 1;
  int to_line = 0;
  for (int slot = 0; slot < operands; ++slot) {
    widest = sizes[slot] > widest ? sizes[slot] : widest;
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): no element size is 0
    if (slot + 1 == operands) to_line = static_cast<int>(-address(slot) % line_bytes) / sizes[slot];
  }
  const int width = packet_bytes / widest;
  const int row_elements = warp_size * width;

  layout& layout = args.layout;
  layout.head = count < to_line ? static_cast<int>(count) : to_line;
  layout.rows = (count - layout.head) / row_elements;
  layout.loose = static_cast<int>(count - layout.rows * row_elements);
  layout.aligned = true;
  for (int slot = 0; slot < operands; ++slot) {
    args.operands[slot] = static_cast<char*>(args.operands[slot]) + int64{layout.head} * sizes[slot];
    layout.aligned &= (address(slot) & (width * sizes[slot] - 1)) == 0;
  }
}

}  // namespace warpfold::gpu
