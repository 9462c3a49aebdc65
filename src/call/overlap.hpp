// Which of a call's arrays, scalars and results share memory.
#pragma once

#include <cstdint>

#include "warpfold/call/plan.hpp"

namespace warpfold::call {

/// The addresses of an array's lowest byte, and of the one past its highest.
struct byte_range {
  int128 begin;
  int128 end;

  byte_range(const void* first, int size) : begin(reinterpret_cast<std::uintptr_t>(first)), end(begin + size) {}

  byte_range(const view& operand, int size) : byte_range(operand.data, size) {
    for (int axis = 0; axis < operand.rank; ++axis) {
      const int128 reach = int128{operand.shape[axis] - 1} * operand.strides[axis] * size;
      (reach < 0 ? begin : end) += reach;
    }
  }

  [[nodiscard]] bool meets(const byte_range& other) const { return begin < other.end && other.begin < end; }
};

/// By item, a bit for each earlier reduction that it depends on.
struct hazards {
  uint16 overwrites[max_items];  ///< those whose arrays it writes, and which may need to read them again
  uint16 awaits[max_items];      ///< those whose results it reads
};

/// The slots whose array is the one that an item writes. It refuses any other overlap with that.
uint32 aliases_of(const description& what, const view* operands, int target);

/// Refuses any overlap that a pass would not get right.
hazards check_overlap(const description& what, const view* operands, const outlet* outlets, int64 count);

}  // namespace warpfold::call
