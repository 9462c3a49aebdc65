// The pieces from which the CPU builds a call on arrays with axes: programs for whole arrays, and views for them.
#pragma once

#include "call/arrangement.hpp"
#include "cpu/program.hpp"

namespace warpfold::cpu {

/// One store or reduction, on the slots of the call that it comes from.
class part {
 public:
  explicit part(call::node root) : what_("", {std::move(root)}), code_(what_) {}
  part(const part&) = delete;
  part& operator=(const part&) = delete;

  /// A store of an expression, as `type`, to a buffer that takes over a slot.
  static call::node into_buffer(const call::node& value, const call::dtype& type, int slot) {
    const call::node buffer{call::node::role::operand, &type, "", slot, {}};
    const call::node cast{call::node::role::apply, &type, std::string("cast<") + type.name + ">", 0, {value}};
    return {call::node::role::store, &type, "", 0, {buffer, value.type->name == std::string(type.name) ? value : cast}};
  }

  const program* operator->() const { return &code_; }

 private:
  call::description what_;
  program code_;
};

/// An item's arrays over some of its axes.
class row_views {
 public:
  /// Of one element, to begin with.
  row_views(const call::description& what, const call::shaped_call& call, const call::arrangement& rows)
      : what_(what), call_(call), rows_(rows) {
    for (int slot = 0; slot < what.slots(); ++slot)
      views_[slot] =
          what.parameters[slot].is_array() ? call::view(call.operands[slot].data, 1, {}) : call.operands[slot];
  }

  /// Adds the first `extent` of an axis, outside the others.
  row_views& add(const call::walk::axis& axis, int64 extent) {
    call::each_bit(extent == 1 ? 0 : rows_.arrays, [&](int slot) {
      call::view& array = views_[slot];
      int last = array.rank - 1;
      if (array.shape[last] != 1 && int128{array.shape[last]} * array.strides[last] == axis.strides[slot]) {
        array.shape[last] *= extent;
        return;
      }
      if (array.shape[last] != 1) last = array.rank++;
      array.shape[last] = extent;
      array.strides[last] = axis.strides[slot];
    });
    return *this;
  }

  row_views& add(const call::walk& axes) {
    for (int i = 0; i < axes.rank; ++i) add(axes.axes[i], axes.axes[i].extent);
    return *this;
  }

  /// Starts them at an element of a row.
  row_views& move_to(int64 row, int64 element = 0) {
    call::each_bit(rows_.arrays, [&](int slot) {
      const int64 offset = rows_.across.offset(slot, row) + rows_.along.offset(slot, element);
      views_[slot].data = call::address_in(what_, call_.operands, slot, offset);
    });
    return *this;
  }

  /// Makes a slot a buffer, whose first element has the index `first`.
  row_views& lend(int slot, void* buffer, int64 first, int size) {
    views_[slot] = {copy_bits<void*>(reinterpret_cast<int64>(buffer) - first * size), max_length, {}};
    return *this;
  }

  [[nodiscard]] call::checked_call of(int64 count, call::outlet* outlet = nullptr) const {
    return {views_, outlet, count, {}, {}};
  }

 private:
  const call::description& what_;
  const call::shaped_call& call_;
  const call::arrangement& rows_;
  call::view views_[max_operands];
};

}  // namespace warpfold::cpu
