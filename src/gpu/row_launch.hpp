// The launches of one item of a call on arrays with axes.
#pragma once

#include "call/arrangement.hpp"
#include "gpu/context.hpp"
#include "gpu/row_shape.hpp"
#include "warpfold/exact/tally.hpp"

namespace warpfold::gpu {

class row_launch {
 public:
  /// For the items from `begin` to `end`, of which all but `item` are plain stores.
  row_launch(call::plan& work, const call::shaped_call& call, context& current, cudaStream_t stream, int item,
             int begin, int end);

  /// For a reduction and the tally of its rows.
  row_launch(call::plan& work, const call::shaped_call& call, context& current, cudaStream_t stream, int item,
             const exact::tally& tally);

  // `outcome` may be null.
  void reduce(status* outcome);
  void store();
  void add_to_tally();
  void end_tally(status* outcome);

 private:
  /// Room for any kernel's `row_arguments`.
  struct any_arguments : row_header {
    operand operands[max_operands + max_operands / 2 + max_further_axes * (1 + max_operands / 2)];
  };

  void fill_slots();
  [[nodiscard]] row_problem problem() const;
  [[nodiscard]] uint32 walked() const;
  [[nodiscard]] uint64 grain_of(int slot, const call::walk& on) const;
  [[nodiscard]] bool has_vectors(const call::walk& on, int width) const;
  [[nodiscard]] row_layout layout_along(const row_problem& job) const;
  [[nodiscard]] bool is_dense_across() const;
  [[nodiscard]] int skew() const;
  void reduce_in_chunks(const row_problem& job, const row_shape& grid);
  void store_plainly();
  void normalise();
  void normalise_in_chunks(const row_problem& job, const row_shape& grid, int shared_bytes);
  void start(const row_shape& grid, row_phase phase, int shared_bytes = 0, int64 helpers = 1, int64 cluster = 1);

  call::plan& work_;
  const call::shaped_call& call_;
  context& context_;
  cudaStream_t stream_;
  int item_;
  bool is_alone_;
  row_layout layout_ = row_layout::any;
  call::arrangement rows_;
  any_arguments args_;
  exact::tally tally_{};
};

}  // namespace warpfold::gpu
