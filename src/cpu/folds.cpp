// Instantiates the loops of every reducer's fold, for every type and instruction set.
#include <utility>

#include "call/search.hpp"
#include "cpu/loops.hpp"
#include "cpu/rounding_scope.hpp"
#include "cpu/targets.hpp"
#include "warpfold/exact/peel.hpp"
#include "warpfold/ops/reducers.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/folds.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

#include "cpu/double_sums-inl.hpp"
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
  std::memcpy(&total, static_cast<const void*>(&merged), sizeof(merged));  // padding it would stall the next load
}

template <class State>
void merge(any_state& total, const any_state& other) {
  const rounding_scope scope(rounding::up);
  merge_into(total, copy_bits<State>(other));
}

template <class T>
struct samples {
  bits_view<T> values;
  const uint8* mask;
  int count;

  [[nodiscard]] T at(int index) const { return values[index]; }

  template <class Condition>
  [[nodiscard]] uint32 where(const Condition& condition) const {
    uint32 met = 0;
    for (int i = 0; i < count; ++i) met |= (mask == nullptr || mask[i] != 0) && condition(values[i]) ? 1U << i : 0;
    return met;
  }
};

template <class Fold, class Arguments>
struct loops_of;

template <class T, class Sum, bool Centred, class... Terms, std::size_t... Argument>
struct loops_of<ops::summation<T, Sum, Centred, type_list<Terms...>>, std::index_sequence<Argument...>> {
  using summation = ops::summation<T, Sum, Centred, type_list<Terms...>>;

  static fold_loops all() {
    fold_loops made{fold<false>, merge<typename summation::state>};
    if constexpr (Centred) {
      made.choose_centre = choose_centre;
      made.plain_sum = plain_sum;
    }
    if constexpr (is_float<T>) made.add_exactly = add_terms;
    if constexpr (is_half<T>) {
      made.fold_roughly = fold<true>;
      made.rough_limit = is_same<T, float16> && sizeof...(Argument) == 2 ? tuning::rough_float16_products : max_length;
    }
    return made;
  }

  template <bool Rough>
  __attribute__((flatten, noinline)) static void fold(any_state& total, const block& elements) {
    const rounding_scope scope(is_float<T> ? rounding::up : rounding::nearest);
    const T* const arrays[] = {static_cast<const T*>(elements.values[Argument])...};
    const int64 count = elements.count;
    summation own;
    if constexpr (Centred) own.centre = copy_bits<T>(elements.centre);
    int64 done = 0;
    if constexpr (Rough) {
      done = add_vectors_roughly(own, count, elements.ahead, arrays[Argument]...);
      for (const Sum& sum : own.sums.each) {
        if (!is_bounded(sum)) return fold<false>(total, elements);
      }
    } else {
      done = add_vectors(own, count, elements.ahead, arrays[Argument]...);
    }
    for (; done < count; ++done) own.step(true, bits_view<T>{arrays[Argument]}[done]...);
    merge_into(total, own.close());
  }

  static uint64 choose_centre(const void* values, const uint8* mask, int count) {
    return copy_bits<uint64>(summation::choose_centre(samples<T>{{static_cast<const T*>(values)}, mask, count}));
  }

  static any_state plain_sum(const any_state& state, uint64 centre, int64 count) {
    const rounding_scope scope(rounding::up);
    rounding_scope::pin(centre);
    rounding_scope::pin(count);
    auto sum = summation::plain_sum_of(copy_bits<typename summation::state>(state), copy_bits<T>(centre), count);
    rounding_scope::pin(sum);
    return copy_bits<any_state>(sum);
  }

  static void add_terms(exact_sum* sums, int first, int end, const block& elements) {
    add_exactly<Terms...>(sums, first, end, elements.count, static_cast<const T*>(elements.values[Argument])...);
  }
};

template <class T, ops::pick Pick>
struct loops_of<ops::extremum<T, Pick>, std::index_sequence<0>> {
  static fold_loops all() { return {fold<T>, merge<typename ops::extremum<T, Pick>::state>, true}; }

  template <class Stored>
  __attribute__((flatten)) static void fold(any_state& total, const block& elements) {
    ops::extremum<T, Pick> own;
    own.step(true, extreme_of<Pick>(static_cast<const Stored*>(elements.values[0]), elements.count));
    merge_into(total, own.close());
  }
};

template <class T, ops::pick Pick>
struct loops_of<ops::first_extremum<T, Pick>, std::index_sequence<0>> {
  using state = typename ops::first_extremum<T, Pick>::state;

  static fold_loops all() { return {fold<T>, merge<state>, true}; }

  static state state_of(int64 index, T x) {
    ops::first_extremum<T, Pick> own;
    own.step(0, true, x);
    return own.close(index, 1);
  }

  /// A block is read again, from the cache, only if it holds the best so far.
  template <class Stored>
  __attribute__((flatten)) static void fold(any_state& total, const block& elements) {
    const auto* x = static_cast<const Stored*>(elements.values[0]);
    const Stored value = extreme_of<Pick>(x, elements.count);
    const state hope = state_of(elements.first, value);
    auto best = copy_bits<state>(total);
    best.merge(hope);
    if (best.inverted_index != hope.inverted_index) return;
    merge_into(total, state_of(elements.first + index_of(value, x, elements.count), value));
  }
};

fold_loops search_folds(std::string_view name, const call::dtype* type) {
  fold_loops found{};
  with_operation(ops::reducers{}, name, type, [&](auto operation, auto value) {
    using reducer = decltype(operation);
    using fold = typename reducer::template fold<decltype(value), ops::usual_result_of<reducer, decltype(value)>>;
    found = loops_of<fold, std::make_index_sequence<reducer::arity>>::all();
    return true;
  });
  return found;
}

fold_loop search_narrow_folds(std::string_view name, const call::dtype* carrier, bool is_signed) {
  fold_loop found = nullptr;
  with_operation(ops::reducers{}, name, &call::dtype_of<int32>, [&](auto operation, auto /*value*/) {
    using reducer = decltype(operation);
    if constexpr (reducer::needs_elements) {
      using loops = loops_of<typename reducer::template fold<int32, int32>, std::index_sequence<0>>;
      const fold_loop of_signed[] = {loops::template fold<int8>, loops::template fold<int16>};
      const fold_loop of_unsigned[] = {loops::template fold<uint8>, loops::template fold<uint16>};
      found = (is_signed ? of_signed : of_unsigned)[carrier->size - 1];
    }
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
HWY_EXPORT(search_narrow_folds);
}  // namespace

fold_loops find_fold(std::string_view reducer, const call::dtype* type) {
  return HWY_DYNAMIC_DISPATCH(search_folds)(reducer, type);
}

fold_loop find_narrow_fold(std::string_view reducer, const call::dtype* carrier, bool is_signed) {
  return HWY_DYNAMIC_DISPATCH(search_narrow_folds)(reducer, carrier, is_signed);
}

}  // namespace warpfold::cpu
#endif
