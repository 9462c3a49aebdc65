// A reduction along axes on the CPU.
#pragma once

#include <atomic>
#include <deque>

#include "cpu/row_loops.hpp"
#include "cpu/row_part.hpp"

namespace warpfold::cpu {

/// A long row is reduced as a whole array is. Others go in tiles, which share the cost of an ending. Those that are
/// very short, or lie across the memory, are folded side by side, with a vector lane for each.
class row_reduction {
 public:
  row_reduction(const call::description& what, const call::item& item);

  [[nodiscard]] status run(const call::shaped_call& call, const call::arrangement& rows) const;

  [[nodiscard]] const part& whole_row() const { return whole_row_; }

 private:
  class job;

  const call::description& what_;
  const call::item& item_;
  part whole_row_;

  // For tiles of rows.
  std::deque<part> values_;  ///< each fills a buffer
  int arrays_[max_arity];    ///< the slot of each value that is an array and needs no conversion, or −1
  std::optional<part> mask_;
  int value_size_;
  row_fold_loops fold_;
  fold_loops along_;
  ending_loops ending_;
};

}  // namespace warpfold::cpu
