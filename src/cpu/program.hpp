// A description made ready for the CPU: it runs block by block over the SIMD loops, on several threads.
#pragma once

#include <optional>
#include <vector>

#include "cpu/expression.hpp"

namespace warpfold::cpu {

class program {
 public:
  explicit program(const call::description& what);

  /// The operands have been checked, and have `call.count` elements. `result` is a reduction's.
  status run(const call::view* operands, const ops::setting& call, void* result) const;

 private:
  template <class Use>
  void each_block(const call::view* operands, int64 begin, int64 end, const Use& use) const;
  int64 gather_kept(const call::view* operands, block& elements, buffer* buffers) const;
  template <class Total, class Fold, class Merge>
  int64 fold_all(const call::view* operands, int64 count, uint64 centre, Total& total, Fold fold, Merge merge) const;
  uint64 choose_centre(const call::view* operands, int64 count) const;
  status reduce(const call::view* operands, ops::setting call, void* result) const;
  void store(const call::view* operands, int64 count) const;

  std::vector<expression> values_;  ///< a store's are its target and its expression
  std::optional<expression> mask_;
  nan_loop replace_nans_ = nullptr;  ///< if that is all the mask does
  // All null for a store.
  fold_loops fold_{};
  ending_loops ending_{};

  int operands_;
  bool needs_buffers_ = false;  ///< even if every operand is contiguous
  int64 buffered_block_ = 0;
  int64 bytes_per_element_ = 0;
};

}  // namespace warpfold::cpu
