// A description made ready for the CPU: it runs block by block, in cache, over the SIMD loops.
#pragma once

#include <vector>

#include "cpu/loops.hpp"
#include "warpfold/call/description.hpp"

namespace warpfold::cpu {

class program {
 public:
  explicit program(const call::description& what);

  /// The operands have been checked. `result` is a reduction's.
  void run(const call::view* operands, int64 count, void* result) const;

 private:
  /// A node of the description, with its loop looked up.
  struct step {
    explicit step(const call::node& node);

    function_loop loop = nullptr;  ///< an apply's
    int slot;
    int element_size;
    std::vector<step> arguments;
  };

  template <class Use>
  static void with_arguments(const step& of, const call::view* operands, int64 first, int64 count, const Use& use);
  static void apply(const step& function, const call::view* operands, int64 first, int64 count, void* out);

  template <class Use>
  void each_block(int64 begin, int64 end, const Use& use) const;
  template <class Total, class Fold, class Merge>
  void fold_all(const call::view* operands, int64 count, Total& total, Fold fold, Merge merge) const;
  void reduce(const call::view* operands, int64 count, void* result) const;
  void store(const call::view* operands, int64 count) const;

  step root_;
  reducer_loops reducer_{};  ///< all null for a store
  bool trusts_first_pass_ = true;
  int64 block_ = 0;
  int64 bytes_per_element_ = 0;
};

}  // namespace warpfold::cpu
