// Which of a call's kernels is meant. One on whole arrays has one, and one on arrays with axes a few for each item.
#pragma once

namespace warpfold::gpu {

/// What a kernel for arrays with axes may take for granted. It then has no code for anything else.
enum class row_layout {
  any,
  /// Along the rows, every array is whole, aligned packets. Across them, the first is, and the others do not vary.
  dense,
  thin,  ///< a row is a few evenly spaced elements, and has one thread
};

struct kernel_choice {
  enum class loop { whole, reduce_rows, reduce_columns, store_rows, store_tiles };
  loop kind = loop::whole;
  int item = 0;
  row_layout layout = row_layout::any;

  bool operator==(const kernel_choice& other) const {
    return kind == other.kind && item == other.item && layout == other.layout;
  }
};

}  // namespace warpfold::gpu
