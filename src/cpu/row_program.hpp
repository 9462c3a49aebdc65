// A call on arrays with axes, made ready for the CPU. Its items run one after the other.
#pragma once

#include <deque>
#include <variant>

#include "cpu/row_norm.hpp"
#include "cpu/row_reduction.hpp"

namespace warpfold::cpu {

class row_program {
 public:
  /// The description must outlive it.
  explicit row_program(const call::description& what);

  [[nodiscard]] call::outcomes run(const call::shaped_call& call) const;

  /// Adds the rows of a reduction to a tally, in their order. If it `encloses`, see program::add_bounds_to.
  void add_to(const exact::tally& to, const call::shaped_call& call, int item, bool encloses) const;

 private:
  void store(const part& plain, const call::shaped_call& call, call::arrangement& rows) const;

  const call::description& what_;
  std::deque<std::variant<part, row_reduction, row_norm>> items_;
};

}  // namespace warpfold::cpu
