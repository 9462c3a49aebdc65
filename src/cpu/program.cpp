// Walks a description over blocks and threads.
#include "cpu/program.hpp"

#include <algorithm>
#include <mutex>

#include "cpu/threads.hpp"

namespace warpfold::cpu {
namespace {

void* element_at(const call::view& operand, int element_size, int64 index) {
  return static_cast<char*>(operand.data) + index * element_size;
}

}  // namespace

program::step::step(const call::node& node)
    : slot(node.slot), element_size(node.type->size), arguments(node.arguments.begin(), node.arguments.end()) {
  if (node.kind == call::node::role::apply) loop = find_function(node.operation, node.type);
}

program::program(const call::description& what) : root_(what.root) {
  if (what.reduces()) {
    reducer_ = find_reducer(what.root.operation, what.root.arguments[0].type);
    trusts_first_pass_ = reducer_.add_exactly == nullptr || can_round_up();
  }
  // A reducer reads its operands in place, and a store's outermost function writes in place.
  const std::vector<step>& outermost = what.reduces() ? root_.arguments : root_.arguments[1].arguments;
  const bool buffers = std::any_of(outermost.begin(), outermost.end(), [](const step& s) { return s.loop != nullptr; });
  block_ = buffers ? tuning::buffered_block : tuning::direct_block;
  for (const call::parameter& parameter : what.parameters) bytes_per_element_ += parameter.type->size;
}

void program::run(const call::view* operands, int64 count, void* result) const {
  const rounding_scope scope(rounding::nearest);
  if (reducer_.fold != nullptr) {
    reduce(operands, count, result);
  } else {
    store(operands, count);
  }
}

/// Calls `use(values)` with one block of each of a step's arguments.
template <class Use>
void program::with_arguments(const step& of, const call::view* operands, int64 first, int64 count, const Use& use) {
  alignas(64) unsigned char buffers[max_arity][tuning::buffered_block * sizeof(double)];
  const void* values[max_arity] = {};
  for (std::size_t i = 0; i < of.arguments.size(); ++i) {
    const step& argument = of.arguments[i];
    if (argument.loop != nullptr) apply(argument, operands, first, count, buffers[i]);
    values[i] =
        argument.loop != nullptr ? buffers[i] : element_at(operands[argument.slot], argument.element_size, first);
  }
  use(values);
}

void program::apply(const step& function, const call::view* operands, int64 first, int64 count, void* out) {
  with_arguments(function, operands, first, count,
                 [&](const void* const* values) { function.loop(out, values, count); });
}

template <class Use>
void program::each_block(int64 begin, int64 end, const Use& use) const {
  for (int64 first = begin; first < end; first += block_) use(first, std::min(block_, end - first));
}

/// Folds every element into `total`, which holds no elements yet.
template <class Total, class Fold, class Merge>
void program::fold_all(const call::view* operands, int64 count, Total& total, Fold fold, Merge merge) const {
  const auto fold_range = [&](Total& into, int64 begin, int64 end) {
    each_block(begin, end, [&](int64 first, int64 size) {
      with_arguments(root_, operands, first, size, [&](const void* const* values) { fold(into, values, size); });
    });
  };
  const int64 bytes = count * bytes_per_element_;
  const int threads = team_size(bytes);
  if (threads == 1) return fold_range(total, 0, count);

  const Total empty = total;
  std::mutex merging;
  share_out(threads, count, bytes, [&](const auto& each_piece) {
    Total part = empty;
    each_piece([&](int64 begin, int64 end) { fold_range(part, begin, end); });
    const std::scoped_lock lock(merging);
    merge(total, part);
  });
}

void program::reduce(const call::view* operands, int64 count, void* result) const {
  if (trusts_first_pass_) {
    any_state total;
    reducer_.start(total);
    fold_all(operands, count, total, reducer_.fold, reducer_.merge);
    if (reducer_.finish(total, result)) return;
  }
  exact_sum sum{};
  fold_all(operands, count, sum, reducer_.add_exactly,
           [](exact_sum& into, const exact_sum& part) { into.merge(part); });
  reducer_.round(sum, result);
}

void program::store(const call::view* operands, int64 count) const {
  const step& target = root_.arguments[0];
  const auto store_range = [&](int64 begin, int64 end) {
    each_block(begin, end, [&](int64 first, int64 size) {
      apply(root_.arguments[1], operands, first, size, element_at(operands[target.slot], target.element_size, first));
    });
  };
  const int64 bytes = count * bytes_per_element_;
  const int threads = team_size(bytes);
  if (threads == 1) {
    store_range(0, count);
  } else {
    share_out(threads, count, bytes, [&](const auto& each_piece) { each_piece(store_range); });
  }
}

}  // namespace warpfold::cpu
