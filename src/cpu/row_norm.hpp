// A store that holds a norm, on the CPU.
#pragma once

#include "cpu/row_loops.hpp"
#include "cpu/row_part.hpp"

namespace warpfold::cpu {

/// A chunk's values go into a buffer and are rescaled there. The store's expression then reads them as an array.
class row_norm {
 public:
  row_norm(const call::description& what, const call::item& item);

  void run(const call::shaped_call& call, const call::arrangement& rows) const;

 private:
  class worker;

  row_norm(const call::description& what, const call::item& item, const call::node& norm);

  const call::description& what_;
  const call::item& item_;
  int size_;  ///< of an element in the buffer
  norm_loops loops_;
  part values_;
  part rest_;
};

}  // namespace warpfold::cpu
