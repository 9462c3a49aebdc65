// The SIMD loops for rows, as cpu/loops.hpp has those for whole arrays.
#pragma once

#include "cpu/loops.hpp"
#include "warpfold/ops/summary.hpp"

namespace warpfold::cpu {

/// A reducer's fold over rows side by side.
struct row_fold_loops {
  static constexpr int most_rows = 512;
  static constexpr int lines_in_registers = 4;

  /// The rows' states, word by word, so that a vector holds the same word of several.
  struct lanes {
    uint64 words[sizeof(any_state) / sizeof(uint64)][most_rows];
    int64 kept[most_rows];  ///< if there is a mask
  };

  /// Some elements of each row, line after line.
  struct block {
    const void* values[max_arity];
    const uint8* mask;  ///< may be null
    int rows;
    int64 first;  ///< the first line's index
    int64 lines;
    bool starts;  ///< whether the lanes hold nothing yet
  };

  void (*fold)(lanes& running, const block& elements);
  void (*close)(const lanes& running, int rows, any_state* states);
};

/// For any type but those of 16 bits.
row_fold_loops find_row_fold(std::string_view reducer, const call::dtype* type);

/// These take floats or doubles, and rescale them where they lie.
struct norm_loops {
  /// Rows of one chunk each, one after the other.
  void (*normalise)(void* values, int64 rows, int length, double epsilon);

  // For a row of several.
  ops::summary (*summarise)(const void* values, int count);
  ops::summary (*merge)(const ops::summary& earlier, const ops::summary& later);
  void (*rescale)(void* values, int count, const ops::summary& row, double epsilon);
};

norm_loops find_norm(std::string_view name, const call::dtype* type);

}  // namespace warpfold::cpu
