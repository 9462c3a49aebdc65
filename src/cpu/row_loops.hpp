// The SIMD loops for rows, as cpu/loops.hpp has those for whole arrays.
#pragma once

#include "cpu/loops.hpp"
#include "warpfold/ops/summary.hpp"

namespace warpfold::cpu {

/// A reducer's fold over rows side by side.
struct row_fold_loops {
  static constexpr int most_rows = 512;

  /// The rows' states, word by word, so that a vector holds the same word of several.
  struct states {
    uint64 words[sizeof(any_state) / sizeof(uint64)][most_rows];
    int64 kept[most_rows];  ///< if there is a mask
  };

  /// One argument's elements.
  struct grid {
    const void* first;
    int64 line_step;
    int64 row_step;
  };

  /// A line is an element of each row.
  struct lines {
    grid values[max_arity];  ///< whose row steps are 1, or for one of two arguments 0
    const uint8* mask;       ///< with no gaps; may be null
    int rows;
    int weave;    ///< a line is this many of the call's, one after the other, and `rows` counts a row once for each
    int64 first;  ///< the first line's index in the call
    int64 count;
    bool starts;  ///< whether the states hold nothing yet
  };

  void (*fold)(states& running, const lines& elements);
  void (*close)(const states& running, int rows, any_state* closed);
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
