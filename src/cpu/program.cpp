// Walks a description over blocks and threads.
#include "cpu/program.hpp"

#include <algorithm>
#include <functional>
#include <mutex>

#include "cpu/threads.hpp"
#include "warpfold/ops/functions.hpp"
#include "warpfold/ops/sums.hpp"

namespace warpfold::cpu {
namespace {

using role = call::node::role;

call::node as_doubles(const call::node& value) {
  return {role::apply, &call::dtype_of<double>, ops::promote<double>::name, 0, {value}};
}

bool only_skips_nans(const call::node& reduce) {
  const call::node& mask = reduce.arguments[0];
  const call::node& value = reduce.arguments[1];
  return reduce.arguments.size() == 2 && mask.operation == ops::is_number::name && value.kind == role::operand &&
         mask.arguments[0].kind == role::operand && mask.arguments[0].slot == value.slot;
}

}  // namespace

program::program(const call::description& what) : operands_(what.operands()) {
  const std::vector<call::node>& arguments = what.root.arguments;
  if (what.reduces()) {
    const call::dtype* type = arguments[1].type;
    ending_ = find_ending(what.root.operation, type, what.root.type);
    if (ending_.reads_doubles) type = &call::dtype_of<double>;
    fold_ = find_fold(what.root.operation, type);
    if (only_skips_nans(what.root)) replace_nans_ = find_nan_loop(type);
    if (what.root.type->size > 2) fold_.rough_limit = 0;
    if (arguments[0].kind != role::everything) mask_.emplace(arguments[0]);
    for (auto value = arguments.begin() + 1; value != arguments.end(); ++value) {
      values_.emplace_back(ending_.reads_doubles ? as_doubles(*value) : *value);
    }
  } else {
    values_ = {expression(arguments[0]), expression(arguments[1])};
  }
  // A reducer reads its operands in place, and a store's outermost function writes in place.
  const std::vector<expression>& outermost = what.reduces() ? values_ : values_[1].arguments();
  needs_buffers_ = mask_ || !std::all_of(outermost.begin(), outermost.end(), std::mem_fn(&expression::is_operand));
  int widest = mask_ ? mask_->widest() : 1;
  for (const expression& value : values_) widest = std::max(widest, value.widest());
  buffered_block_ = tuning::buffer_bytes / widest;
  for (const call::parameter& parameter : what.parameters) bytes_per_element_ += parameter.type->size;
}

status program::run(const call::view* operands, const ops::setting& call, void* result) const {
  const rounding_scope scope(rounding::nearest);
  if (fold_.fold != nullptr) return reduce(operands, call, result);
  store(operands, call.count);
  return status::ok;
}

/// Calls `use(first, count)`.
template <class Use>
void program::each_block(const call::view* operands, int64 begin, int64 end, const Use& use) const {
  const bool strided = std::any_of(operands, operands + operands_, [](const auto& x) { return x.strides[0] != 1; });
  const int64 size = needs_buffers_ || strided ? buffered_block_ : tuning::direct_block;
  for (int64 first = begin; first < end; first += size) use(first, std::min(size, end - first));
}

/// Evaluates a block into the buffers, and returns how many elements the mask keeps. The loops know no masks:
/// each element that is not kept gives way to a value that changes nothing.
int64 program::gather_kept(const call::view* operands, block& elements, buffer* buffers) const {
  if (replace_nans_ != nullptr) {
    elements.values[0] = values_[0].evaluate(operands, elements.first, elements.count, buffers);
    return replace_nans_(elements, buffers + 1, fold_.ignores_repeats);
  }
  const uint8* mask = nullptr;
  int64 kept = elements.count;
  if (mask_) {
    mask =
        static_cast<const uint8*>(mask_->evaluate(operands, elements.first, elements.count, &buffers[values_.size()]));
    kept = mask_->copies().count_kept(mask, elements.count);
    if (kept == 0) return 0;
    // Then any repeat comes after the element that it repeats.
    for (; *mask == 0; ++mask, ++elements.first) --elements.count;
  }
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const void* values = values_[i].evaluate(operands, elements.first, elements.count, &buffers[i]);
    if (kept < elements.count) {
      values_[i].copies().select(&buffers[i], values, mask, fold_.ignores_repeats ? values : &elements.centre,
                                 elements.count);
    }
    elements.values[i] = kept < elements.count ? &buffers[i] : values;
  }
  return kept;
}

/// Folds every kept element into `total`, which holds none yet, and returns their number.
template <class Total, class Fold, class Merge>
int64 program::fold_all(const call::view* operands, int64 count, uint64 centre, Total& total, Fold fold,
                        Merge merge) const {
  const auto fold_range = [&](Total& into, int64 begin, int64 end) {
    int64 kept = 0;
    each_block(operands, begin, end, [&](int64 first, int64 size) {
      buffer buffers[max_arity + 1];
      block elements{{}, first, size, centre};
      const int64 kept_here = gather_kept(operands, elements, buffers);
      if (kept_here > 0) fold(into, elements);
      kept += kept_here;
    });
    return kept;
  };
  const int64 bytes = count * bytes_per_element_;
  const int threads = team_size(bytes);
  if (threads == 1) return fold_range(total, 0, count);

  int64 all_kept = 0;
  std::mutex merging;
  share_out(threads, count, bytes, [&](const auto& each_piece) {
    Total part{};
    int64 kept = 0;
    each_piece([&](int64 begin, int64 end) { kept += fold_range(part, begin, end); });
    const std::scoped_lock lock(merging);
    merge(total, part);
    all_kept += kept;
  });
  return all_kept;
}

uint64 program::choose_centre(const call::view* operands, int64 count) const {
  if (fold_.choose_centre == nullptr || count == 0) return 0;
  std::vector<call::view> spaced(operands, operands + operands_);
  for (call::view& operand : spaced) operand.strides[0] *= ops::sample_gap(count);
  const auto samples = static_cast<int>(std::min<int64>(count, ops::max_samples));
  uint64 values[ops::max_samples];
  uint8 mask[ops::max_samples];
  return fold_.choose_centre(
      values_[0].evaluate(spaced.data(), 0, samples, values),
      mask_ ? static_cast<const uint8*>(mask_->evaluate(spaced.data(), 0, samples, mask)) : nullptr, samples);
}

status program::reduce(const call::view* operands, ops::setting call, void* result) const {
  const int64 count = call.count;
  const uint64 centre = choose_centre(operands, count);
  any_state total;
  const auto first_pass = [&](auto fold) {
    total = {};
    call.count = fold_all(operands, count, centre, total, fold, fold_.merge);
    return ending_.finish(total, call, result);
  };
  ending_loops::verdict verdict{};
  if (count < fold_.rough_limit) verdict = first_pass(fold_.fold_roughly);
  if (!verdict.proved) verdict = first_pass(fold_.fold);

  exact_sum sums[ops::max_terms];
  for (int term = 0; !verdict.proved; ++term) {
    sums[term] = {};
    fold_all(
        operands, count, 0, sums[term],
        [&](exact_sum& sum, const block& elements) { fold_.add_exactly(sum, term, elements); },
        [](exact_sum& sum, const exact_sum& part) { sum.merge(part); });
    verdict = ending_.from_exact_sums(term + 1, sums, total, call, result);
  }
  return verdict.status;
}

void program::store(const call::view* operands, int64 count) const {
  const auto store_range = [&](int64 begin, int64 end) {
    each_block(operands, begin, end,
               [&](int64 first, int64 size) { values_[1].store(values_[0], operands, first, size); });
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
