// Instantiates a loop for every function and reducer in ops/, for every type and instruction set.
#include "cpu/loops.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <string>
#include <utility>

#include "cpu/rounding_scope.hpp"
#include "cpu/tuning.hpp"
#include "warpfold/exact/peel.hpp"
#include "warpfold/exact/rounding.hpp"
#include "warpfold/ops/functions.hpp"
#include "warpfold/ops/reducers.hpp"

// A state holds vectors, and the scalable ones cannot be members of a struct.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/loops.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

#include "cpu/exact-inl.hpp"
#include "cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpfold::cpu::HWY_NAMESPACE {
namespace {

template <class Function, class T, std::size_t... Argument>
void map(void* out, const void* const* values, int64 count) {
  const T* const arrays[] = {static_cast<const T*>(values[Argument])...};
  // The output is an input itself or apart from it, so no iteration depends on another.
#pragma omp simd
  for (int64 i = 0; i < count; ++i) static_cast<T*>(out)[i] = Function::apply(arrays[Argument][i]...);
}

template <class Reducer, std::size_t... Argument>
class reduce {
 public:
  static reducer_loops loops() {
    if constexpr (Reducer::enclosed) {
      return {start, fold_enclosed, merge, finish, add_terms, round};
    } else {
      return {start, fold, merge, finish, nullptr, nullptr};
    }
  }

 private:
  using value = typename Reducer::value;
  using state = typename Reducer::state;
  using result = typename Reducer::result;
  static_assert(sizeof(state) <= sizeof(any_state));

  static void start(any_state& total) { total = copy_bits<any_state>(Reducer::start()); }

  static void merge_into(any_state& total, const state& other) {
    auto merged = copy_bits<state>(total);
    Reducer::merge(merged, other);
    total = copy_bits<any_state>(merged);
  }

  static void merge(any_state& total, const any_state& other) {
    const rounding_scope scope(rounding::up);
    merge_into(total, copy_bits<state>(other));
  }

  static bool finish(const any_state& total, void* out) {
    return Reducer::finish(copy_bits<state>(total), *static_cast<result*>(out));
  }

  /// Integer steps, which the compiler is free to reorder into vectors.
  static void fold(any_state& total, const void* const* values, int64 count) {
    const value* const arrays[] = {static_cast<const value*>(values[Argument])...};
    state block = Reducer::start();
#pragma GCC unroll 4
    for (int64 i = 0; i < count; ++i) Reducer::step(block, arrays[Argument][i]...);
    merge_into(total, block);
  }

  /// Walks both halves of a long block at once.
  __attribute__((flatten)) static void fold_enclosed(any_state& total, const void* const* values, int64 count) {
    constexpr int chains = tuning::chains<value>;
    constexpr int64 step = int64{chains} / 2 * lane_count;
    const rounding_scope scope(rounding::up);
    const value* const arrays[] = {static_cast<const value*>(values[Argument])...};

    typename Reducer::template state_in<lanes> wide[chains] = {};
    const int64 half = count / (2 * step) * step;
    const bool split = count >= tuning::split_from;
    const int64 gap = split ? half : step;
    for (int64 i = 0; i < (split ? half : 2 * half); i += split ? step : 2 * step) {
#pragma GCC unroll 4
      for (int64 chain = 0; chain < chains; ++chain) {
        const int64 at = i + chain % 2 * gap + chain / 2 * lane_count;
        Reducer::step(wide[chain], load(arrays[Argument] + at)...);
      }
    }
#pragma GCC unroll 4
    for (int chain = 1; chain < chains; ++chain) wide[0].merge(wide[chain]);

    state block = merge_lanes(wide[0]);
    for (int64 i = 2 * half; i < count; ++i) Reducer::step(block, arrays[Argument][i]...);
    merge_into(total, block);
  }

  /// A wide state has a vector wherever a plain one has a double.
  template <class Wide>
  static state merge_lanes(const Wide& wide) {
    constexpr int fields = sizeof(state) / sizeof(double);
    double table[fields][lane_count];
    static_assert(sizeof(table) == sizeof(wide));
    std::memcpy(table, &wide, sizeof(table));
    state merged = Reducer::start();
    for (int lane = 0; lane < lane_count; ++lane) {
      double one[fields];
      for (int field = 0; field < fields; ++field) one[field] = table[field][lane];
      Reducer::merge(merged, copy_bits<state>(one));
    }
    return merged;
  }

  __attribute__((flatten)) static void add_terms(exact_sum& sum, const void* const* values, int64 count) {
    add_exactly(sum, count, static_cast<const value*>(values[Argument])...);
  }

  static void round(const exact_sum& sum, void* out) { *static_cast<result*>(out) = exact::round_to<result>(sum); }
};

struct make_function_loop {
  using result = function_loop;
  template <class Function, class T, std::size_t... Argument>
  static result make(std::index_sequence<Argument...> /*arguments*/) {
    return map<Function, T, Argument...>;
  }
};

struct make_reducer_loops {
  using result = reducer_loops;
  template <class Reducer, class T, std::size_t... Argument>
  static result make(std::index_sequence<Argument...> /*arguments*/) {
    return reduce<typename Reducer::template over<T>, Argument...>::loops();
  }
};

/// Looks an operation up by its name and element type.
template <class Maker>
struct search {
  std::string_view name;
  const call::dtype* type;
  typename Maker::result& found;

  template <class... Operations>
  [[nodiscard]] bool among(type_list<Operations...> /*operations*/) const {
    return ((name == Operations::name && among_types<Operations>(call::dtypes{})) || ...);
  }

  template <class Operation, class... Types>
  [[nodiscard]] bool among_types(type_list<Types...> /*types*/) const {
    return ((std::string_view(type->name) == call::dtype_of<Types>.name && take<Operation, Types>()) || ...);
  }

  template <class Operation, class T>
  [[nodiscard]] bool take() const {
    static_assert(Operation::arity <= max_arity);
    if constexpr (Operation::template accepts<T>) {
      found = Maker::template make<Operation, T>(std::make_index_sequence<Operation::arity>{});
    }
    return Operation::template accepts<T>;
  }
};

bool search_functions(std::string_view name, const call::dtype* type, function_loop& found) {
  return search<make_function_loop>{name, type, found}.among(ops::functions{});
}

bool search_reducers(std::string_view name, const call::dtype* type, reducer_loops& found) {
  return search<make_reducer_loops>{name, type, found}.among(ops::reducers{});
}

}  // namespace
}  // namespace warpfold::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpfold::cpu {
namespace {

HWY_EXPORT(search_functions);
HWY_EXPORT(search_reducers);

[[noreturn]] void refuse(std::string_view name, const call::dtype* type) {
  throw std::invalid_argument("warpfold: there is no operation " + std::string(name) + " for " + type->name);
}

}  // namespace

function_loop find_function(std::string_view name, const call::dtype* type) {
  function_loop found = nullptr;
  if (!HWY_DYNAMIC_DISPATCH(search_functions)(name, type, found)) refuse(name, type);
  return found;
}

reducer_loops find_reducer(std::string_view name, const call::dtype* type) {
  reducer_loops found{};
  if (!HWY_DYNAMIC_DISPATCH(search_reducers)(name, type, found)) refuse(name, type);
  return found;
}

}  // namespace warpfold::cpu
#endif
