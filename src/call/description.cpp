// What follows from a call's items: its slots, its size, and what its reducers need.
#include "warpfold/call/description.hpp"

#include <algorithm>

#include "call/checks.hpp"
#include "call/search.hpp"
#include "warpfold/call/plan.hpp"
#include "warpfold/ops/reducers.hpp"

namespace warpfold::call {
namespace {

using role = node::role;

void check_limit(const description& what, int count, int limit, const char* things) {
  if (count > limit)
    refuse(what,
           "the call has " + std::to_string(count) + " " + things + "; expected at most " + std::to_string(limit));
}

/// Calls `use` on each node of a tree, parents first.
template <class Use>
void each_node(const node& root, const Use& use) {
  use(root);
  for (const node& argument : root.arguments) each_node(argument, use);
}

int slots_of(const node& one) {
  if (one.kind == role::custom) return ops::closure_slots;
  return one.kind == role::operand || one.kind == role::scalar || one.kind == role::immediate ? 1 + one.jumps : 0;
}

/// Enters a tree's slots, and returns their bits. A slot keeps its first name.
uint32 enter_slots(description& what, const node& root, const std::string& prefix, int& mentions) {
  uint32 found = 0;
  each_node(root, [&](const node& one) {
    if (slots_of(one) == 0 || (found >> one.slot & 1) != 0) return;
    found |= uint32{1} << one.slot;
    if (one.kind != role::custom) ++mentions;
    parameter& entry = what.parameters[one.slot];
    if (entry.type == nullptr) entry = {one.kind, one.type, prefix + "operand " + std::to_string(mentions), one.jumps};
  });
  return found;
}

uint32 slots_in(const node& root) {
  uint32 found = 0;
  each_node(root, [&](const node& one) { found |= slots_of(one) > 0 ? uint32{1} << one.slot : 0; });
  return found;
}

/// One norm may be named several times in a store, with the same slots.
void enter_norms(const description& what, item& one) {
  each_node(one.root, [&](const node& norm) {
    if (norm.kind != role::normalised || norm.arguments[2].slot == one.axes) return;
    if (one.axes >= 0 || one.root.kind != role::store)
      refuse(what,
             norm.operation + " is inside a reduction, or meets another norm; store it in a call of its own first");
    one.axes = norm.arguments[2].slot;
    one.epsilon = norm.arguments[1].slot;
    one.row_reads = one.value_reads = slots_in(norm.arguments[0]);
    one.value_size = norm.arguments[0].type->size;
  });
}

template <class Reducer, class T>
void enter_reducer(item& one, const node& reduce) {
  using usual = ops::usual_result_of<Reducer, T>;
  const bool is_masked = reduce.arguments[0].kind != role::everything;
  one.sums = Reducer::sums;
  one.needs_elements = Reducer::needs_elements;
  one.reads_twice = Reducer::template ending<T, usual>::fallback == ops::recourse::exact_pass;
  one.borrows_sum = one.reads_twice && ops::borrows_sum<Reducer>;
  one.lends_sum = one.reads_twice && ops::lends_sum<Reducer>;
  one.ordered = Reducer::template fold<T, usual>::ordered;
  one.picks = Reducer::template ending<T, usual>::picks;
  one.may_fail = Reducer::needs_elements ? is_masked : is_same<usual, int64>;
  if constexpr (is_float<T>) one.limbs = one.reads_twice ? exact::accumulator<T>::size : 0;
  // Only a result of eight bytes changes the fold.
  const int state = reduce.type->size == 8 ? sizeof(typename Reducer::template fold<T, double>::state)
                                           : sizeof(typename Reducer::template fold<T, float>::state);
  one.state_bytes = is_masked && Reducer::counts ? std::max(state, 8) + 8 : state;
}

void enter_item(description& what, item& one, const std::string& prefix) {
  const bool is_along = one.root.kind == role::along;
  const node& work = is_along ? one.root.arguments[1] : one.root;
  int mentions = 0;
  for (auto value = work.arguments.begin() + 1; value != work.arguments.end(); ++value) {
    one.reads |= enter_slots(what, *value, prefix, mentions);
  }
  enter_norms(what, one);
  if (one.root.kind != role::reduce) {
    const node& target = one.root.arguments[0];
    one.target = target.slot;
    what.parameters[one.target] = {role::operand, target.type, prefix + "out", target.jumps};
  }
  if (one.root.kind == role::store) return;
  one.value_reads = one.reads;
  one.reads |= enter_slots(what, work.arguments[0], prefix, mentions);
  one.outlet = what.reductions++;
  with_operation(ops::reducers{}, work.operation, work.arguments[1].type, [&](auto operation, auto value) {
    enter_reducer<decltype(operation), decltype(value)>(one, work);
    return true;
  });
  what.ordered |= one.ordered;
  if (!is_along) return;
  one.row_reads = one.reads;
  for (auto value = work.arguments.begin() + 1; value != work.arguments.end(); ++value) {
    each_node(*value, [&](const node& leaf) {
      if (leaf.kind == role::operand && one.first_array < 0) one.first_array = leaf.slot;
    });
  }
  one.reads |= enter_slots(what, one.root.arguments[2], prefix, mentions);
  one.axes = one.root.arguments[2].slot;
}

}  // namespace

description::description(std::string title, std::vector<node> roots, const std::vector<std::string>& names)
    : name(std::move(title)) {
  int slots_used = 0;
  int operations = 0;
  for (node& root : roots) {
    each_node(root, [&](const node& one) {
      slots_used = std::max(slots_used, one.slot + slots_of(one));
      has_jumps |= one.jumps > 0;
      operations += one.kind == role::apply || one.kind == role::custom ? 1 : 0;
    });
    items.push_back({std::move(root)});
  }
  check_limit(*this, size(), max_items, "items");
  check_limit(*this, slots_used, max_operands, "operands");
  check_limit(*this, operations, max_operations, "element-wise operations");

  parameters.resize(slots_used);
  int sums = 0;
  for (int i = 0; i < size(); ++i) {
    enter_item(*this, items[i], size() > 1 ? "item " + std::to_string(i + 1) + "'s " : "");
    sums += items[i].sums;
  }
  check_limit(*this, sums, max_sums, "running sums");

  const bool named = names.size() == parameters.size();
  for (int slot = slots() - 1; slot >= 0; --slot) {
    if (named) parameters[slot].name = names[slot];
    if (parameters[slot].is_array()) first_array = slot;
  }
  if (first_array < 0) refuse(*this, "the call has no array to tell its length");
}

int description::widest_of(uint32 slots) const {
  int widest = 1;
  each_bit(slots,
           [&](int slot) { widest = std::max(widest, parameters[slot].is_array() ? parameters[slot].type->size : 1); });
  return widest;
}

void describer::push(role kind, const dtype& type, const char* operation, int slot, int arity,
                     function_loop custom_loop) {
  node made{kind, &type, operation, slot, {roots.end() - arity, roots.end()}, custom_loop};
  roots.resize(roots.size() - arity);
  roots.push_back(std::move(made));
}

plan& make_plan(const title& named, void (*describe)(describer&), gpu::kernel_source source) {
  describer items;
  describe(items);
  const std::vector<std::string> names(std::begin(named.arguments),
                                       std::find(std::begin(named.arguments), std::end(named.arguments), nullptr));
  return *new plan({std::string(named.prefix) + named.name, std::move(items.roots), names}, source);
}

}  // namespace warpfold::call
