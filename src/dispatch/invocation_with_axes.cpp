// What an invocation does differently if its operands keep their axes.
#include <algorithm>
#include <bitset>

#include "call/shapes.hpp"
#include "dispatch/invocation.hpp"

namespace warpfold::dispatch {

using matrix_form = operation::matrix_form;

/// An argument's own axes, in the order of a view.
void invocation::lay_own_axes(const argument& given, call::view& made) {
  made = {given.data, 1, given.where};
  made.rank = std::max(given.rank, 1);
  for (int axis = 0; axis < given.rank; ++axis) {
    made.shape[axis] = given.extent(axis);
    made.strides[axis] = given.stride(axis);
  }
}

/// A matrix operation is a plain one on its operands, seen with other axes.
const argument* invocation::reshape(const argument* arguments) {
  const matrix_form form = what_.steps[0].what->matrix;
  if (form == matrix_form::none) return arguments;
  argument* seen = std::uninitialized_copy_n(arguments, what_.arguments(), reshaped_.at) - what_.arguments();
  argument& first = seen[0];
  if (form == matrix_form::transpose) {
    if (first.is_number) what_.refuse<type_error>("x is a number; expected an array");
    first.shape = std::reverse_copy(first.shape, first.shape + first.rank, new_axes_[0]) - first.rank;
    first.strides = std::reverse_copy(first.strides, first.strides + first.rank, new_axes_[1]) - first.rank;
    return seen;
  }
  call::view both[2];
  for (const int i : {0, 1}) {
    if (seen[i].rank == 0) what_.refuse(what_.names[i] + " has no axes; expected an array that has");
    lay_own_axes(seen[i], both[i]);
  }
  (form == matrix_form::matvec ? call::check_matvec : call::check_outer)(both[0], both[1]);
  if (form == matrix_form::matvec) return seen;
  new_axes_[0][0] = first.shape[0];
  new_axes_[1][0] = first.strides[0];
  new_axes_[0][1] = new_axes_[1][1] = 1;
  first.rank = 2;
  first.shape = new_axes_[0];
  first.strides = new_axes_[1];
  return seen;
}

void invocation::check_ranks(const argument* arguments) const {
  for (int i = 0; i < what_.arguments(); ++i) {
    if (arguments[i].rank > call::view::max_rank)
      what_.refuse(what_.names[i] + " has shape " + shape_text(arguments[i]) + "; expected at most 8 axes");
  }
}

uint32 invocation::reduced_axes(const step& one) const {
  call::extents whole;
  whole.rank = shape_.rank();
  for (int axis = 0; axis < whole.rank; ++axis) whole.each[axis] = shape_.extent(axis);
  const uint32 bits = whole.bits_of(what_.title, settings_of(one).axes);
  if (one.what->means_a_matrix_norm && __builtin_popcount(bits) > 1)
    what_.refuse("there are several axes; expected one: " + std::string(one.what->for_matrices));
  return bits;
}

void invocation::run_across(std::optional<stream> on, const call::all_reduce& exchange) {
  for (const step& one : what_.steps) {
    if (one.what->for_matrices != nullptr && settings_of(one).axes.is_all() && shape_.rank() > 1)
      what_.refuse("an operand has shape " + shape_.text() + "; expected a vector: " + one.what->for_matrices);
  }
  call::run_across(*recipe_->plan, on, slots_.at, outlets_.at, call::fit::broadcast, exchange);
}

int invocation::describe(int item, int64* shape, int64* strides) const {
  if (!has_array_result(item)) return 0;
  if (result(item).outlet < 0) {
    shape_.describe(shape, strides);
    return shape_.rank();
  }
  const step& one = what_.step_of_item(item);
  const std::bitset<call::view::max_rank> reduced = reduced_axes(one);
  int rank = 0;
  for (int axis = shape_.rank() - 1; axis >= 0; --axis) {
    const bool is_reduced = reduced.test(axis);
    if (!is_reduced || settings_of(one).keeps_axes) shape[rank++] = is_reduced ? 1 : shape_.extent(axis);
  }
  int64 stride = 1;
  for (int axis = rank - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= std::max<int64>(shape[axis], 1);
  }
  return rank;
}

void invocation::lay_result(int item, call::view& made) const {
  int64 shape[call::view::max_rank];
  int64 strides[call::view::max_rank];
  argument fresh;
  fresh.rank = describe(item, shape, strides);
  fresh.shape = shape;
  fresh.strides = strides;
  lay_own_axes(fresh, made);
}

}  // namespace warpfold::dispatch
