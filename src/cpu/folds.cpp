// Instantiates the loops of every reducer's fold, for every type and instruction set.
#include <utility>

#include "cpu/loops.hpp"
#include "cpu/rounding_scope.hpp"
#include "cpu/search.hpp"
#include "cpu/targets.hpp"
#include "warpfold/exact/peel.hpp"
#include "warpfold/ops/reducers.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/folds.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

#include "cpu/exact-inl.hpp"
#include "cpu/extremes-inl.hpp"
#include "cpu/float_sums-inl.hpp"
#include "cpu/integer_sums-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpfold::cpu::HWY_NAMESPACE {
namespace {

template <class State>
void merge_into(any_state& total, const State& other) {
  auto merged = copy_bits<State>(total);
  merged.merge(other);
  total = copy_bits<any_state>(merged);
}

template <class State>
void merge(any_state& total, const any_state& other) {
  const rounding_scope scope(rounding::up);
  merge_into(total, copy_bits<State>(other));
}

template <class Fold, class Arguments>
struct loops_of;

template <class T, class Sum, bool Centred, class... Terms, std::size_t... Argument>
struct loops_of<ops::summation<T, Sum, Centred, type_list<Terms...>>, std::index_sequence<Argument...>> {
  using summation = ops::summation<T, Sum, Centred, type_list<Terms...>>;

  static fold_loops all() {
    fold_loops made{fold, merge<typename summation::state>, false, nullptr, nullptr};
    if constexpr (Centred) made.choose_centre = choose_centre;
    if constexpr (is_float<T>) made.add_exactly = add_term;
    return made;
  }

  __attribute__((flatten)) static void fold(any_state& total, const block& elements) {
    const rounding_scope scope(is_float<T> ? rounding::up : rounding::nearest);
    const T* const arrays[] = {static_cast<const T*>(elements.values[Argument])...};
    const int64 count = elements.count;
    summation own;
    if constexpr (Centred) own.centre = copy_bits<T>(elements.centre);
    for (int64 i = add_vectors(own, count, arrays[Argument]...); i < count; ++i) {
      own.step(i, true, bits_view<T>{arrays[Argument]}[i]...);
    }
    merge_into(total, own.close());
  }

  static uint64 choose_centre(const void* samples, const uint8* mask, int count) {
    return copy_bits<uint64>(summation::template choose_centre<exact::solo>(count, [&](int i, T& value) {
      value = bits_view<T>{static_cast<const T*>(samples)}[i];
      return mask == nullptr || mask[i] != 0;
    }));
  }

  static void add_term(exact_sum& sum, int term, const block& elements) {
    int index = 0;
    ((index++ == term ? add_exactly<Terms>(sum, elements.count, static_cast<const T*>(elements.values[Argument])...)
                      : void()),
     ...);
  }
};

template <class T, ops::pick Pick>
struct loops_of<ops::extremum<T, Pick>, std::index_sequence<0>> {
  static fold_loops all() { return {fold, merge<typename ops::extremum<T, Pick>::state>, true, nullptr, nullptr}; }

  __attribute__((flatten)) static void fold(any_state& total, const block& elements) {
    ops::extremum<T, Pick> own;
    own.step(0, true, extreme_of<Pick>(static_cast<const T*>(elements.values[0]), elements.count));
    merge_into(total, own.close());
  }
};

template <class T, ops::pick Pick>
struct loops_of<ops::first_extremum<T, Pick>, std::index_sequence<0>> {
  using state = typename ops::first_extremum<T, Pick>::state;

  static fold_loops all() { return {fold, merge<state>, true, nullptr, nullptr}; }

  static state state_of(int64 index, T x) {
    ops::first_extremum<T, Pick> own;
    own.step(index, true, x);
    return own.close();
  }

  /// Only the stretch that holds the block's best is read again, and only if that beats the best so far.
  __attribute__((flatten)) static void fold(any_state& total, const block& elements) {
    const auto* x = static_cast<const T*>(elements.values[0]);
    auto best = copy_bits<state>(total);
    int64 best_start = -1;
    T best_value{};
    constexpr int64 stretch = tuning::buffer_bytes / sizeof(T);
    for (int64 start = 0; start < elements.count; start += stretch) {
      const T value = extreme_of<Pick>(x + start, std::min(stretch, elements.count - start));
      const state found = state_of(elements.first + start, value);
      best.merge(found);
      if (best.inverted_index != found.inverted_index) continue;
      best_start = start;
      best_value = value;
    }
    if (best_start < 0) return;
    const int64 index = best_start + index_of(best_value, x + best_start, elements.count - best_start);
    merge_into(total, state_of(elements.first + index, best_value));
  }
};

fold_loops search_folds(std::string_view name, const call::dtype* type) {
  fold_loops found{};
  with_operation(ops::reducers{}, name, type, [&](auto operation, auto value) {
    using reducer = decltype(operation);
    using fold = typename reducer::template fold<decltype(value), typename reducer::template usual_result<decltype(value)>>;
    found = loops_of<fold, std::make_index_sequence<reducer::arity>>::all();
    return true;
  });
  return found;
}

}  // namespace
}  // namespace warpfold::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpfold::cpu {
namespace {
HWY_EXPORT(search_folds);
}  // namespace

fold_loops find_fold(std::string_view reducer, const call::dtype* type) {
  return HWY_DYNAMIC_DISPATCH(search_folds)(reducer, type);
}

}  // namespace warpfold::cpu
#endif
