// Which of a call's kernels is meant. One on whole arrays has one, and one on arrays with axes a few for each item.
#pragma once

namespace warpfold::gpu {

/// What a kernel for arrays with axes may take for granted. It then has no code for anything else.
enum class row_layout {
  any,
  /// Along the rows, every array is whole, aligned packets, or in a plain store may not vary. Across them, the first is
  /// such packets, and the others do not vary.
  dense,
  thin,  ///< evenly spaced rows of a few evenly spaced elements, of which each thread takes several
};

struct kernel_choice {
  enum class loop { whole, reduce_rows, reduce_columns, store_rows, store_tiles, tally_rows, end_tally };
  loop kind = loop::whole;
  int item = 0;
  row_layout layout = row_layout::any;

  bool operator==(const kernel_choice& other) const {
    return kind == other.kind && item == other.item && layout == other.layout;
  }
};

}  // namespace warpfold::gpu
