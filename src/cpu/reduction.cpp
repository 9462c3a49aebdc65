// Brings a reduction's elements to its loops.
#include "cpu/reduction.hpp"

#include <algorithm>
#include <cstring>
#include <functional>

#include "cpu/runs.hpp"
#include "warpfold/ops/functions.hpp"
#include "warpfold/ops/sums.hpp"

namespace warpfold::cpu {
namespace {

using role = call::node::role;

call::node as_doubles(const call::node& value) {
  return {role::apply, &call::dtype_of<double>, ops::cast<double>::name, 0, {value}};
}

bool same(const call::node& a, const call::node& b) {
  return a.kind == b.kind && a.slot == b.slot && a.operation == b.operation &&
         std::ranges::equal(a.arguments, b.arguments, same);
}

bool only_skips_nans(const call::node& reduce) {
  const call::node& mask = reduce.arguments[0];
  return reduce.arguments.size() == 2 && mask.operation == ops::is_number::name &&
         same(mask.arguments[0], reduce.arguments[1]);
}

}  // namespace

reduction::reduction(const call::node& root, int& invariants) {
  const std::vector<call::node>& arguments = root.arguments;
  const call::dtype* type = arguments[1].type;
  ending = find_ending(root.operation, type, root.type);
  if (ending.reads_doubles) type = &call::dtype_of<double>;
  fold = find_fold(root.operation, type);
  if (only_skips_nans(root)) replace_nans_ = find_nan_loop(type);
  if (root.type->size > 2) fold.rough_limit = 0;
  if (arguments[0].kind != role::everything) mask_ = expression::of(arguments[0], invariants);
  if (const call::node* small = extended_in(arguments[1])) {
    const bool is_signed = arguments[1].operation == ops::sign_extend::name;
    if (const fold_loop narrow = find_narrow_fold(root.operation, small->type, is_signed)) {
      fold.fold = narrow;
      values_.push_back(expression::of(*small, invariants));
      return;
    }
  }
  for (auto value = arguments.begin() + 1; value != arguments.end(); ++value) {
    values_.push_back(expression::of(ending.reads_doubles ? as_doubles(*value) : *value, invariants));
  }
}

bool reduction::is_direct() const { return !mask_ && std::ranges::all_of(values_, std::mem_fn(&expression::is_array)); }

int64 reduction::gather_kept(const frame& in, block& elements) const {
  buffer* buffers = in.spare;
  const auto evaluate = [&](const expression& part, std::size_t room) {
    return part.evaluate(in.after(own_buffers), elements.first, elements.count, &buffers[room]);
  };
  if (replace_nans_ != nullptr) {
    elements.values[0] = evaluate(values_[0], 0);
    return replace_nans_(elements, buffers + 1, fold.ignores_repeats);
  }
  const uint8* mask = nullptr;
  int64 kept = elements.count;
  if (mask_) {
    mask = static_cast<const uint8*>(evaluate(*mask_, max_arity));
    kept = mask_->copies().count_kept(mask, elements.count);
    if (kept == 0) return 0;
    // Then any repeat comes after the element that it repeats.
    for (; *mask == 0; ++mask, ++elements.first) --elements.count;
  }
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const void* values = evaluate(values_[i], i);
    if (kept < elements.count) {
      values_[i].copies().select(&buffers[i], values, mask, fold.ignores_repeats ? values : &elements.centre,
                                 elements.count);
    }
    elements.values[i] = kept < elements.count ? &buffers[i] : values;
  }
  return kept;
}

uint64 reduction::choose_centre(const call::description& what, const frame& in, int64 count) const {
  const auto samples = static_cast<int>(std::min<int64>(count, ops::max_samples));
  const int64 gap = ops::sample_gap(count);
  call::view spaced[max_operands];
  uint64 gathered[max_operands][ops::max_samples];
  for (int slot = 0; slot < what.slots(); ++slot) {
    const call::view& array = in.operands[slot];
    spaced[slot].data = array.rank == 1 ? array.data : gathered[slot];
    spaced[slot].shape[0] = samples;
    spaced[slot].strides[0] = array.rank == 1 ? array.strides[0] * gap : 1;
    for (int64 i = 0; i < samples && array.rank > 1; ++i) {
      const int size = what.parameters[slot].type->size;
      std::memcpy(static_cast<char*>(spaced[slot].data) + i * size,
                  static_cast<const char*>(array.data) + cursor(array, i * gap).offset() * size, size);
    }
  }
  const frame sampling{spaced, in.invariants, in.spare + own_buffers};
  const void* mask = mask_ ? mask_->evaluate(sampling, 0, samples, in.spare + 1) : nullptr;
  return fold.choose_centre(values_[0].evaluate(sampling, 0, samples, in.spare), static_cast<const uint8*>(mask),
                            samples);
}

}  // namespace warpfold::cpu
