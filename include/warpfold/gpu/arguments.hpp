// What the launcher and the kernels agree on: the one argument struct, and the scratch memory.
#pragma once

#include "warpfold/exact/accumulator.hpp"
#include "warpfold/ops/sums.hpp"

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
  static constexpr int max_state_words = 9;

  struct alignas(16) tagged_word {
    uint64 word;
    uint64 launch;
  };

  tagged_word posts[max_state_words][max_blocks];
  alignas(line_bytes) uint64 arrivals;
  alignas(line_bytes) uint64 verdict;

  /// The exact pass has a round for each term.
  struct alignas(line_bytes) round {
    uint64 claims;
    alignas(line_bytes) uint64 shares_done;
    alignas(line_bytes) uint64 limbs[exact::accumulator<double>::size];
  } rounds[ops::max_terms];
};

/// Mapped host memory for one result: each word has 32 of its bits, under the `filled` flag and the status.
struct alignas(64) mailbox {
  static constexpr uint64 filled = uint64{1} << 32;
  static constexpr int status_shift = 33;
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
  bool aligned;  ///< every operand is contiguous, and its packets suit vector loads
};

struct operand {
  void* data;    ///< its element of index 0 in the layout
  int64 stride;  ///< in elements
};

/// What a kernel reads comes first: each further 64 bytes are a miss in the constant cache.
struct arguments {
  gpu::layout layout;
  void* result;  ///< a reduction's: a value in device memory, or a mailbox
  bool to_mailbox;
  warpfold::status* status;  ///< may be null
  gpu::scratch* scratch;     ///< null if the grid is one block or one cluster
  uint64* departures;        ///< counts the blocks that are done with the scratch; may be null
  int64 count;
  int64 ddof;
  operand operands[max_operands];
};

/// Lays out `args.count` elements of the first `operands` operands, whose sizes in bytes are given.
/// Rows start on a cache line of the `anchor`: the output if there is one. Returns the elements in a packet.
WARPFOLD_INLINE int lay_out(arguments& args, const int* sizes, int operands, int anchor) {
  const auto address = [&](int slot) { return reinterpret_cast<uint64>(args.operands[slot].data); };
  const int64 count = args.count;
  int widest = 1;
  int to_line = 0;
  for (int slot = 0; slot < operands; ++slot) {
    widest = larger_of(widest, sizes[slot]);
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): no element size is 0
    if (slot == anchor && args.operands[slot].stride == 1)
      to_line = static_cast<int>(-address(slot) % line_bytes) / sizes[slot];
  }
  const int width = packet_bytes / widest;
  const int row_elements = warp_size * width;

  layout& layout = args.layout;
  layout.head = count < to_line ? static_cast<int>(count) : to_line;
  layout.rows = (count - layout.head) / row_elements;
  layout.loose = static_cast<int>(count - layout.rows * row_elements);
  layout.aligned = true;
  for (int slot = 0; slot < operands; ++slot) {
    args.operands[slot].data =
        static_cast<char*>(args.operands[slot].data) + layout.head * args.operands[slot].stride * sizes[slot];
    layout.aligned &= args.operands[slot].stride == 1 && (address(slot) & (width * sizes[slot] - 1)) == 0;
  }
  return width;
}

}  // namespace warpfold::gpu
