// A reducer's result from a tally in host memory.
#pragma once

#include "cpu/loops.hpp"
#include "tally/words.hpp"

namespace warpfold::tally {

class ending {
 public:
  /// `terms` is 0 for a reducer that picks.
  ending(std::string_view reducer, int terms, const call::dtype* type, const call::dtype* result);

  /// Of the tally's first row.
  status finish(const exact::tally& from, int64 ddof, void* result) const;

 private:
  int terms_;
  bool gives_float_;
  cpu::ending_loops loops_;
};

}  // namespace warpfold::tally
