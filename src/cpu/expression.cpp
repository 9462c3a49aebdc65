// Evaluates an expression over one block.
#include "cpu/expression.hpp"

#include <algorithm>

namespace warpfold::cpu {

expression::expression(const call::node& node)
    : slot_(node.slot),
      size_(node.type->size),
      copies_(find_copies(size_)),
      arguments_(node.arguments.begin(), node.arguments.end()) {
  if (node.kind == call::node::role::apply) loop_ = find_function(node.operation, node.arguments[0].type);
}

const void* expression::evaluate(const call::view* operands, int64 first, int64 count, void* room) const {
  if (is_operand()) {
    const int64 stride = operands[slot_].strides[0];
    if (stride == 1) return element_at(operands, first);
    copies_.copy(room, 1, element_at(operands, first), stride, count);
    return room;
  }
  buffer buffers[max_arity];
  const void* values[max_arity] = {};
  for (std::size_t i = 0; i < arguments_.size(); ++i)
    values[i] = arguments_[i].evaluate(operands, first, count, &buffers[i]);
  loop_(room, values, count);
  return room;
}

void expression::store(const expression& target, const call::view* operands, int64 first, int64 count) const {
  void* place = target.element_at(operands, first);
  const int64 stride = operands[target.slot_].strides[0];
  buffer room;
  const void* values = evaluate(operands, first, count, stride == 1 ? place : &room);
  if (values != place) copies_.copy(place, stride, values, 1, count);
}

int expression::widest() const {
  int most = size_;
  for (const expression& argument : arguments_) most = std::max(most, argument.widest());
  return most;
}

void* expression::element_at(const call::view* operands, int64 index) const {
  return static_cast<char*>(operands[slot_].data) + index * operands[slot_].strides[0] * size_;
}

}  // namespace warpfold::cpu
