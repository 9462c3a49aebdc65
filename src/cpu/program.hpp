// A description made ready for the CPU: it runs block by block over the SIMD loops, on several threads.
#pragma once

#include <array>
#include <vector>

#include "call/pass.hpp"
#include "cpu/reduction.hpp"
#include "warpfold/exact/tally.hpp"
#include "warpfold/ops/sums.hpp"

namespace warpfold::cpu {

class program {
 public:
  /// The description must outlive it.
  explicit program(const call::description& what);

  [[nodiscard]] call::outcomes run(const call::checked_call& call) const;

  /// For a program of one store: the call's count of elements from `first`, on this thread.
  void store(const call::checked_call& call, int64 first) const;

  // For a program of one reduction, and a tally's first row. Rounding must be to nearest.
  void add_to(const exact::tally& to, const call::checked_call& call) const;
  /// Bounds on its one sum of floats go to the tally's two sums, the lower first.
  void add_bounds_to(const exact::tally& to, const call::checked_call& call) const;

 private:
  struct assignment {
    expression target;
    expression value;
  };
  /// A reduction during a call.
  struct running {
    any_state state;
    int64 kept;
    uint64 centre;
    bool rough;
  };
  using totals = std::array<running, max_sums>;
  struct exact_sums {
    exact_sum each[ops::max_terms];
    int64 kept;
  };
  class workspace;

  template <class Use>
  void each_expression(int item, const Use& use) const;
  [[nodiscard]] int64 block_size(const call::checked_call& call, call::pass items) const;
  template <class Total, class Visit, class Merge>
  void sweep(const call::checked_call& call, call::pass items, Total& total, const Visit& visit,
             const Merge& merge) const;
  void start(const call::checked_call& call, call::pass items, totals& all) const;
  void run_item(int item, totals& into, const frame& in, block elements) const;
  void first_pass(const call::checked_call& call, call::pass items, totals& all) const;
  [[nodiscard]] running fold_alone(const call::checked_call& call) const;
  /// The terms from `first` to `end`.
  [[nodiscard]] exact_sums sum_exactly(const call::checked_call& call, int item, int first, int end) const;
  status finish(const call::checked_call& call, int item, totals& all) const;

  const call::description& what_;
  std::vector<reduction> reductions_;  ///< by outlet
  std::vector<assignment> stores_;
  std::vector<int> places_;  ///< of each item, in one of those two

  int invariants_ = 0;
  int spare_buffers_ = 0;
  bool direct_ = true;  ///< whether it needs no buffer, if every array is contiguous
  int64 buffered_block_ = 0;
  int64 bytes_per_element_ = 0;
};

}  // namespace warpfold::cpu
