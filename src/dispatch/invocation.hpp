// One call of a formula: the dispatch that C and Python share.
#pragma once

#include "dispatch/layout.hpp"
#include "dispatch/recipe.hpp"

namespace warpfold::dispatch {

/// Construct it, give each new result that needs one a place, and run it once.
class invocation {
 public:
  /// Checks the shapes and types. With `in_c_order`, new arrays have their last axis fastest. Without, they are laid
  /// out like the operands. Afterwards it reads the arguments' data and nothing else of them.
  invocation(const formula& what, const argument* arguments, bool in_c_order = false);

  [[nodiscard]] const layout& shape() const { return shape_; }
  /// Of the first operand that is known to be on a GPU; otherwise the host.
  [[nodiscard]] call::location where() const { return where_; }
  [[nodiscard]] const recipe::result& result(int item) const { return recipe_->results[item]; }
  /// A reduction's.
  [[nodiscard]] call::outlet& outlet(int item) { return outlets_.at[result(item).outlet]; }

  /// Memory for a result. An assignment needs it, as does a reduction that is queued or read again.
  void place(int item, void* data, call::location where);

  /// Whether only a call that waits can tell that every result exists.
  [[nodiscard]] bool may_fail() const;

  // As their namesakes in call/plan.hpp.
  void run() { call::run(*recipe_->plan, slots_.at, outlets_.at); }
  void run_after(stream on) { call::run_after(*recipe_->plan, on, slots_.at, outlets_.at); }
  void enqueue(stream on) { call::enqueue(*recipe_->plan, on, slots_.at, outlets_.at); }

 private:
  void broadcast(const argument* arguments);
  void check_item(const step& item, const argument* arguments, const uint64* covered) const;
  [[nodiscard]] const argument* choose_leader(const argument* arguments, const uint64* covered) const;
  form lay(int index, const argument& given, call::view& made);
  void fill(int slot, const argument* arguments, const call::view* laid);
  void fill_outlet(int item, const argument* arguments);
  const void* hold(const host_number& value, element type, element range);

  const formula& what_;
  const recipe* recipe_ = nullptr;
  layout shape_;
  call::location where_{call::location::memory::host};
  bool has_array_ = false;
  room<call::view, max_operands> slots_;
  room<call::outlet, max_sums> outlets_;
  uint64 held_[max_arguments + max_operands];  ///< numbers, in the types that the plan takes
  int numbers_ = 0;
};

}  // namespace warpfold::dispatch
