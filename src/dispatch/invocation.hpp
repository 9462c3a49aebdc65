// One call of a formula: the dispatch that C and Python share.
#pragma once

#include "call/room.hpp"
#include "dispatch/layout.hpp"
#include "dispatch/recipe.hpp"
#include "warpfold/call/tallies.hpp"

namespace warpfold::dispatch {

/// Construct it, give each new result that needs one a place, and run it once.
class invocation {
 public:
  /// Checks the shapes and types. With `in_c_order`, new arrays have their last axis fastest. Without, they are laid
  /// out like the operands. Afterwards it reads the arguments' data and nothing else of them.
  /// `along`, if it is not null, stands for the settings of the formula's steps.
  invocation(const formula& what, const argument* arguments, bool in_c_order = false,
             const row_settings* along = nullptr);

  [[nodiscard]] const layout& shape() const { return shape_; }
  /// Of the first operand that is known to be on a GPU; otherwise the host.
  [[nodiscard]] call::location where() const { return where_; }
  [[nodiscard]] const recipe::result& result(int item) const { return recipe_->results[item]; }
  /// A reduction's.
  [[nodiscard]] call::outlet& outlet(int item) { return outlets_.at[result(item).outlet]; }

  /// Whether it is an assignment's, or that of a reduction along axes.
  [[nodiscard]] bool has_array_result(int item) const { return what_.has_axes || result(item).outlet < 0; }
  /// Writes the axes that a new result must have, the outermost first, with strides in elements. Returns the rank.
  int describe(int item, int64* shape, int64* strides) const;

  /// Memory for a result. An assignment needs it, as does a reduction that is queued or read again.
  void place(int item, void* data, call::location where);

  /// Whether only a call that waits can tell that every result exists.
  [[nodiscard]] bool may_fail() const;

  // As their namesakes in call/plan.hpp.
  void run() { what_.has_axes ? run_shaped(std::nullopt) : call::run(*recipe_->plan, slots_.at, outlets_.at); }
  void run_after(stream on) {
    what_.has_axes ? run_shaped(on) : call::run_after(*recipe_->plan, on, slots_.at, outlets_.at);
  }
  void enqueue(stream on) {
    (what_.has_axes ? call::enqueue_shaped : call::enqueue)(*recipe_->plan, on, slots_.at, outlets_.at);
  }

  /// For an addition_formula.
  void add_to(call::any_accumulator& total, std::optional<stream> on, bool waits) {
    total.add(*recipe_->plan, on, waits, slots_.at, call::fit::broadcast);
  }
  /// For a formula whose reductions are all along axes.
  void run_across(std::optional<stream> on, const call::all_reduce& exchange);

 private:
  // For a formula that has axes.
  void run_shaped(std::optional<stream> after) { call::run_shaped(*recipe_->plan, after, slots_.at, outlets_.at); }
  [[nodiscard]] const row_settings& settings_of(const step& one) const {
    return along_ != nullptr ? *along_ : one.along;
  }
  void check_ranks(const argument* arguments) const;
  const argument* reshape(const argument* arguments);
  static void lay_own_axes(const argument& given, call::view& made);
  void lay_result(int item, call::view& made) const;
  [[nodiscard]] uint32 reduced_axes(const step& one) const;

  void broadcast(const argument* arguments);
  void check_item(const step& item, const argument* arguments, const uint64* covered) const;
  [[nodiscard]] const argument* choose_leader(const argument* arguments, const uint64* covered) const;
  form lay(int index, const argument& given, call::view& made);
  void fill(int slot, const argument* arguments, const call::view* laid);
  void fill_outlet(int item, const argument* arguments);
  const void* hold(const host_number& value, element type, element range);

  const formula& what_;
  const row_settings* along_;
  const recipe* recipe_ = nullptr;
  layout shape_;
  call::location where_{call::location::memory::host};
  bool has_array_ = false;
  call::room<call::view, max_operands> slots_;
  call::room<call::outlet, max_sums> outlets_;
  uint64 held_[max_arguments + max_operands];  ///< numbers, in the types that the plan takes
  int numbers_ = 0;
  // A matrix operation's arguments, and the shape and strides of the first.
  call::room<argument, 4> reshaped_;
  int64 new_axes_[2][call::view::max_rank];
};

}  // namespace warpfold::dispatch
