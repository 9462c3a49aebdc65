// Evaluates an expression over one block.
#include "cpu/expression.hpp"

#include <algorithm>
#include <functional>

#include "cpu/runs.hpp"
#include "warpfold/ops/functions.hpp"

namespace warpfold::cpu {
namespace {

using role = call::node::role;

bool varies(const call::node& node) {
  return node.kind == role::operand || node.kind == role::custom || std::ranges::any_of(node.arguments, varies);
}

}  // namespace

const call::node* extended_in(const call::node& node) {
  const bool extends = node.operation == ops::sign_extend::name || node.operation == ops::zero_extend::name;
  return extends && node.type->size == sizeof(int32) ? node.arguments.data() : nullptr;
}

expression::expression(kind what, int index, int size, function_loop loop, std::vector<expression> arguments)
    : kind_(what),
      index_(index),
      size_(size),
      loop_(loop),
      copies_(find_copies(size)),
      arguments_(std::move(arguments)) {}

expression expression::of(const call::node& node, int& invariants) { return build(node, &invariants); }

/// `invariants` is null inside one.
expression expression::build(const call::node& node, int* invariants) {
  const int size = node.type->size;
  if (invariants != nullptr && !varies(node))
    return {kind::invariant, (*invariants)++, size, nullptr, {build(node, nullptr)}};
  if (node.arguments.empty()) return {node.kind == role::operand ? kind::array : kind::single, node.slot, size};

  if (std::optional<expression> update = build_update(node, invariants)) return std::move(*update);
  if (std::optional<expression> narrow = build_narrow(node, invariants)) return std::move(*narrow);

  const function_loop whole = node.kind == role::apply ? find_half_function(node.operation, node.type) : nullptr;
  std::vector<expression> arguments;
  for (const call::node& argument : node.arguments) {
    const function_loop lift =
        node.kind == role::apply && whole == nullptr ? find_half_loops(argument.type).lift : nullptr;
    if (lift == nullptr) {
      arguments.push_back(build(argument, invariants));
      continue;
    }
    const bool once = invariants != nullptr && !varies(argument);
    const expression lifted{kind::loop, -1, sizeof(float), lift, {build(argument, once ? nullptr : invariants)}};
    arguments.push_back(once ? expression{kind::invariant, (*invariants)++, sizeof(float), nullptr, {lifted}} : lifted);
  }
  if (node.kind == role::custom) return {kind::loop, node.slot, size, node.custom_loop, std::move(arguments)};
  if (whole != nullptr) return {kind::loop, -1, size, whole, std::move(arguments)};

  const function_loop lower = find_half_loops(node.type).lower;
  const function_loop loop = find_function(node.operation, node.arguments.back().type);
  const int lifted_size = lower != nullptr ? sizeof(float) : size;
  expression result =
      loop != nullptr ? expression{kind::loop, -1, lifted_size, loop, std::move(arguments)} : std::move(arguments[0]);
  if (lower == nullptr) return result;
  return {kind::loop, -1, size, lower, {result}};
}

/// x ± a × b, or a × b ± x.
std::optional<expression> expression::build_update(const call::node& node, int* invariants) {
  const bool subtracts = node.operation == ops::subtract::name;
  if (!subtracts && node.operation != ops::add::name) return std::nullopt;
  for (const int side : {0, 1}) {
    const call::node& product = node.arguments[side];
    const function_loop loop = find_product_loop(subtracts, side == 0, node.type);
    if (loop == nullptr || product.operation != ops::multiply::name || !varies(product)) continue;
    return expression{kind::loop,
                      -1,
                      node.type->size,
                      loop,
                      {build(product.arguments[0], invariants), build(product.arguments[1], invariants),
                       build(node.arguments[1 - side], invariants)}};
  }
  return std::nullopt;
}

/// The low bits of wrapping arithmetic, from those of its arguments. A vector holds up to four times as many.
std::optional<expression> expression::build_narrow(const call::node& node, int* invariants) {
  if (node.operation != ops::low_bits<uint8>::name && node.operation != ops::low_bits<uint16>::name)
    return std::nullopt;
  const call::node& wide = node.arguments[0];
  const call::node* small = extended_in(wide);
  if (small != nullptr && small->type->size == node.type->size) return build(*small, invariants);
  const function_loop loop = find_narrow_function(wide.operation, node.type);
  if (loop == nullptr) return std::nullopt;
  std::vector<expression> arguments;
  arguments.reserve(wide.arguments.size());
  for (const call::node& argument : wide.arguments)
    arguments.push_back(build({role::apply, node.type, node.operation, 0, {argument}}, invariants));
  return expression{kind::loop, -1, node.type->size, loop, std::move(arguments)};
}

void expression::fill_invariants(const frame& in, int64 count) const {
  if (kind_ == kind::invariant) {
    copies_.copy(&in.invariants[index_], 1, arguments_[0].evaluate(in.after(1), 0, 1, in.spare), 0, count);
  } else {
    for (const expression& argument : arguments_) argument.fill_invariants(in, count);
  }
}

const void* expression::evaluate(const frame& in, int64 first, int64 count, void* room, bool room_is_free) const {
  if (kind_ == kind::invariant) return &in.invariants[index_];
  if (kind_ == kind::single) return in.operands[index_].data;
  if (kind_ == kind::array) {
    const call::view& array = in.operands[index_];
    if (const auto offset = offset_of_neighbours(array, first, count)) return after(array.data, *offset);
    each_run<true>(array, first, count, [&](const run& part) {
      void* const to = after(room, part.position);
      const void* const from = after(array.data, part.offset);
      part.abreast > 1 ? copies_.transpose(to, from, part.stride, part.count, part.abreast)
                       : copies_.copy(to, part.step, from, part.stride, part.count);
    });
    return room;
  }
  const void* values[call::max_arguments + 1];
  const void** next = values;
  int held = 0;
  for (const expression& argument : arguments_) {
    // A chain of operations then stays in one buffer.
    const bool in_place = room_is_free && argument.size_ == size_;
    buffer* own = &in.spare[held];
    *next = argument.evaluate(in.after(held + (in_place ? 0 : 1)), first, count, in_place ? room : own, true);
    room_is_free = room_is_free && *next != room;
    held += *next++ == own ? 1 : 0;
  }
  if (index_ >= 0) *next = in.operands[index_].data;
  loop_(room, values, count);
  return room;
}

void expression::store(const expression& target, const frame& in, int64 first, int64 count) const {
  const call::view& array = in.operands[target.index_];
  const auto offset = offset_of_neighbours(array, first, count);
  void* place = offset ? after(array.data, *offset) : in.spare;
  const void* values = evaluate(offset ? in : in.after(1), first, count, place, !offset);
  if (offset && values == place) return;
  each_run<false>(array, first, count, [&](const run& part) {
    copies_.copy(after(array.data, part.offset), part.stride, after(values, part.position), part.step, part.count);
  });
}

bool expression::is_direct() const {
  return kind_ != kind::invariant && std::ranges::all_of(arguments_, std::mem_fn(&expression::is_array));
}

int expression::widest() const {
  int most = size_;
  for (const expression& argument : arguments_) most = std::max(most, argument.widest());
  return most;
}

int expression::buffers() const {
  int most = 0;
  int held = 0;
  for (const expression& argument : arguments_) most = std::max(most, held++ + argument.buffers());
  return most + 1;
}

void* expression::after(const void* start, int64 elements) const {
  return static_cast<char*>(const_cast<void*>(start)) + elements * size_;
}

}  // namespace warpfold::cpu
