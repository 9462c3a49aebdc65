// From a call's arguments to the views and outlets of a plan.
#include "dispatch/invocation.hpp"

#include <algorithm>
#include <new>

#include "dispatch/conversion.hpp"

namespace warpfold::dispatch {
namespace {

using call::each_bit;
using memory = call::location::memory;

bool has(formula::argument_set set, int index) { return (set >> index & 1) != 0; }

/// A view's other axes are left as they are, which is quicker than copying them.
void copy_view(const call::view& from, call::view& to) {
  to.data = from.data;
  to.where = from.where;
  to.rank = from.rank;
  for (int axis = 0; axis < from.rank; ++axis) {
    to.shape[axis] = from.shape[axis];
    to.strides[axis] = from.strides[axis];
  }
}

}  // namespace

invocation::invocation(const formula& what, const argument* arguments, bool in_c_order, const row_settings* along)
    : what_(what), along_(along) {
  if (what.has_axes) {
    check_ranks(arguments);
    arguments = reshape(arguments);
    in_c_order |= what.steps[0].what->matrix != operation::matrix_form::none;
  }
  broadcast(arguments);
  uint64 covered[max_arguments];
  each_bit(what.walked, [&](int i) { covered[i] = shape_.covered_by(arguments[i]); });
  for (const int item : what.items) {
    if (!what.step_of(item).has_axes) check_item(what.step_of(item), arguments, covered);
  }
  for (const step& one : what.steps) {
    if (one.has_axes) static_cast<void>(reduced_axes(one));
  }
  for (const auto& [read, written] : what.apart) {
    const argument& late = arguments[read];
    if (late.is_number || late.data != arguments[written].data || (shape_.count() == 0 && !late.is_single())) continue;
    what.refuse(what.names[read] + " is " + what.names[written] + ", which is written before its old values are used");
  }
  shape_.follow(in_c_order || what.ordered ? nullptr : choose_leader(arguments, covered));

  form forms[max_arguments];
  call::room<call::view, max_arguments> laid;
  for (int i = 0; i < what.arguments(); ++i) forms[i] = lay(i, arguments[i], *new (&laid.at[i]) call::view);
  recipe_ = &what.recipe_for(forms);
  for (int slot = 0; slot < static_cast<int>(recipe_->slots.size()); ++slot) fill(slot, arguments, laid.at);
  for (int item = 0; item < static_cast<int>(what.items.size()); ++item) {
    if (result(item).outlet >= 0) fill_outlet(item, arguments);
  }
}

void invocation::broadcast(const argument* arguments) {
  each_bit(what_.written, [&](int i) {
    if (arguments[i].is_number) what_.refuse<type_error>(what_.names[i] + " is a number; expected an array");
  });
  each_bit(what_.walked, [&](int i) {
    const argument& given = arguments[i];
    if (!shape_.include(given)) {
      what_.refuse(what_.names[i] + " has shape " + shape_text(given) + ", which does not broadcast with " +
                   shape_.text());
    }
    has_array_ |= !given.is_number;
    if (!where_.on_gpu() && given.where.on_gpu()) where_ = given.where;
  });
  if (!shape_.count_elements()) what_.refuse("the shape " + shape_.text() + " has more than 2^46 elements");
}

/// One pass has one shape, so no item may have a smaller one.
void invocation::check_item(const step& item, const argument* arguments, const uint64* covered) const {
  const bool has_target = item.out >= 0 && !item.what->reduces();
  for (int input = 0; input < item.what->arity; ++input) {
    const int value = has_target ? item.out : item.inputs[input];
    uint64 axes = 0;
    each_bit(what_.reach[value], [&](int i) { axes |= covered[i]; });
    if (axes == shape_.all_axes()) continue;
    layout own;
    each_bit(what_.reach[value], [&](int i) { own.include(arguments[i]); });
    const std::string name = value < what_.arguments() ? what_.names[value]
                             : item.what->reduces()    ? "the operand of " + item.what->name
                                                       : "a result";
    what_.refuse(name + " has shape " + own.text() + "; expected " + shape_.text() + ", the shape of the whole call");
  }
  if (item.what->for_matrices != nullptr && shape_.rank() > 1) {
    what_.refuse("an operand has shape " + shape_.text() + "; expected a vector: " + item.what->for_matrices);
  }
}

/// A scattered write costs more than a scattered read.
const argument* invocation::choose_leader(const argument* arguments, const uint64* covered) const {
  const argument* leader = nullptr;
  each_bit(what_.targets != 0 ? what_.targets : what_.walked, [&](int i) {
    if (leader == nullptr && covered[i] == shape_.all_axes()) leader = &arguments[i];
  });
  return leader;
}

form invocation::lay(int index, const argument& given, call::view& made) {
  const auto as = [&](form::role kind, const void* data, int64 count, call::location where) {
    copy_view({data, count, where}, made);
    return form{kind, given.type, 0};
  };
  const bool keeps_axes =
      what_.has_axes && !given.is_number && (given.rank > 0 || shape_.rank() == 0 || what_.writes(index));
  if (keeps_axes) {
    lay_own_axes(given, made);
    return {form::role::array, given.type, 0};
  }
  if (!has(what_.walked, index)) return {form::role::unused, given.type, 0};
  if (given.is_number && has_array_) return {form::role::number, given.type, 0};
  if (given.is_number) return as(form::role::array, hold(given.number, given.type, given.type), 1, {memory::host});

  if (given.rank == 0 && where_.on_gpu() && given.where.kind == memory::host && !what_.writes(index))
    return as(form::role::immediate, given.data, size_of(given.type), {});
  const bool repeats = given.rank == 0 ? shape_.rank() > 0 : shape_.count() != 1 && given.is_single();
  if (repeats) return as(form::role::scalar, given.data, 1, given.where);
  if (!shape_.lay(given, made)) {
    what_.refuse(what_.names[index] + " has more than 8 axes that are not evenly spaced; expected a copy of it");
  }
  return {form::role::array, given.type, static_cast<uint8>(made.rank - 1)};
}

const void* invocation::hold(const host_number& value, element type, element range) {
  const std::optional<uint64> found = bits_of(value, type, range);
  if (!found) {
    const int64* whole = std::get_if<int64>(&value);
    what_.refuse((whole != nullptr ? "the scalar " + std::to_string(*whole) : "a scalar") + " does not fit in " +
                 name_of(range));
  }
  return &(held_[numbers_++] = *found);
}

void invocation::fill(int slot, const argument* arguments, const call::view* laid) {
  using role = recipe::source::role;
  const recipe::source& from = recipe_->slots[slot];
  call::view& made = *new (&slots_.at[slot]) call::view(nullptr, 0, {});
  if (from.kind == role::argument) copy_view(laid[from.index], made);
  if (from.kind == role::result) made.shape[0] = result(from.index).outlet >= 0 ? 1 : shape_.count();
  if (from.kind == role::result && what_.has_axes) lay_result(from.index, made);
  if (from.kind == role::axes) made = {&settings_of(what_.step_of(from.index)).axes, sizeof(call::axis_list), {}};
  if (from.kind == role::epsilon) made = {&settings_of(what_.step_of(from.index)).epsilon, sizeof(double), {}};
  if (from.kind != role::number && from.kind != role::constant) return;
  const host_number value = from.kind == role::number ? arguments[from.index].number : host_number(from.constant);
  copy_view({hold(value, from.type, from.range), size_of(from.type), {}}, made);
}

void invocation::fill_outlet(int item, const argument* arguments) {
  const step& one = what_.step_of_item(item);
  new (&outlet(item)) call::outlet{one.ddof};
  if (one.out < 0 || what_.has_axes) return;
  const argument& out = arguments[one.out];
  if (!out.is_single()) what_.refuse(what_.names[one.out] + " has shape " + shape_text(out) + "; expected one element");
  place(item, out.data, out.where);
}

void invocation::place(int item, void* data, call::location where) {
  const recipe::result& made = result(item);
  if (!has_array_result(item)) {
    outlet(item).has_out = true;
    outlet(item).out = {data, 1};
    outlet(item).where = where;
  }
  if (made.slot < 0) return;
  slots_.at[made.slot].data = data;
  slots_.at[made.slot].where = where;
}

bool invocation::may_fail() const {
  return std::ranges::any_of(
      recipe_->results, [&](const recipe::result& one) { return one.may_be_empty || shape_.count() > one.safe_count; });
}

}  // namespace warpfold::dispatch
