// Instantiates every reducer's fold over rows side by side. Sums of floats run on SIMD vectors. The others are their
// scalar steps, of which the compiler makes vectors where it can.
#include <algorithm>
#include <cstring>

#include "call/search.hpp"
#include "cpu/rounding_scope.hpp"
#include "cpu/row_loops.hpp"
#include "cpu/targets.hpp"
#include "warpfold/ops/reducers.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/row_folds.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

#include "cpu/walk-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpfold::cpu::HWY_NAMESPACE {
namespace {

using states = row_fold_loops::states;
using lines = row_fold_loops::lines;

template <class Fold, class = void>
inline constexpr bool adds_up = false;
template <class Fold>
inline constexpr bool adds_up<Fold, decltype(void(Fold::headed))> = true;

void count_kept(states& running, const lines elements) {
  for (int64 line = 0; line < elements.count; ++line) {
    const uint8* const mask = elements.mask + line * elements.rows;
#pragma omp simd
    for (int row = 0; row < elements.rows; ++row) running.kept[row] += mask[row] != 0 ? 1 : 0;
  }
}

/// Zero where the mask is.
lanes masked(const lanes& values, const uint8* mask) {
  const auto flags = hn::PromoteTo(hn::Rebind<int32, doubles>{}, hn::LoadU(hn::Rebind<uint8, doubles>{}, mask));
  return {hn::IfThenZeroElse(hn::Eq(hn::PromoteTo(doubles{}, flags), hn::Zero(doubles{})), values.raw)};
}

/// No row has a centre. One whose variance cancels is not proved, and gets a centre when it is reduced by itself.
template <class Fold, class T, int... Argument>
class side_by_side {
 public:
  __attribute__((flatten)) static void fold(states& running, const lines& elements) {
    const rounding_scope scope(rounding::up);
    if (elements.starts) {
      for (int i = 0; i < words; ++i) std::memset(running.words[i], 0, elements.rows * sizeof(word));
      if (elements.mask != nullptr) std::memset(running.kept, 0, elements.rows * sizeof(int64));
    }
    if (elements.mask != nullptr) count_kept(running, elements);
    if constexpr (Fold::ordered) {
      locate(running, elements);
    } else if constexpr (adds_up<Fold> && is_float<T>) {
      accumulate(running, elements, add_vectors(running, elements));
    } else {
      accumulate(running, elements, 0);
    }
  }

  static void close(const states& running, int rows, any_state* closed) {
    for (int row = 0; row < rows; ++row) {
      state own = state_of(running, row);
      if constexpr (adds_up<Fold>) own = Fold{{}, own}.close();
      std::memcpy(static_cast<void*>(&closed[row]), &own, sizeof(own));
    }
  }

 private:
  using state = typename Fold::state;
  using word = choose<adds_up<Fold> && is_float<T>, double, unsigned_of_size<smaller_of<int>(sizeof(state), 8)>>;
  typedef word __attribute__((may_alias)) stored_word;  // NOLINT(modernize-use-using)
  static constexpr int words = sizeof(state) / sizeof(word);
  struct unpacked {
    word each[words];
  };

  static state state_of(const states& running, int row) {
    unpacked made;
#pragma GCC unroll 9
    for (int i = 0; i < words; ++i) made.each[i] = reinterpret_cast<const stored_word*>(running.words[i])[row];
    return copy_bits<state>(made);
  }

  static const T* address(const lines& elements, int argument, int64 line) {
    return static_cast<const T*>(elements.values[argument].first) + line * elements.values[argument].line_step;
  }

  /// Returns how many rows it has taken.
  static int add_vectors(states& running, const lines& elements) {
    if (elements.mask != nullptr)
      return ((elements.values[Argument].row_step == 1) && ...) ? add_vectors<-1, true>(running, elements) : 0;
    if constexpr (sizeof...(Argument) == 2) {
      if (elements.values[0].row_step == 0 && elements.values[1].row_step == 0) return 0;
      if (elements.values[0].row_step == 0) return add_vectors<0>(running, elements);
      if (elements.values[1].row_step == 0) return add_vectors<1>(running, elements);
    }
    return add_vectors<-1>(running, elements);
  }

  /// `Shared` is the argument that is the same for every row.
  template <int Shared, bool Masked = false>
  static int add_vectors(states& running, const lines elements) {
    constexpr int wide = larger_of(1, 8 / words);  // as many as the registers hold
    int row = 0;
    for (int64 line = 0; line < elements.count; line += tuning::lines_together) {
      const int64 end = smaller_of(elements.count, line + tuning::lines_together);
      for (row = 0; row + wide * lane_count <= elements.rows; row += wide * lane_count)
        add_lines<Shared, Masked, wide>(running, elements, row, line, end);
      for (; row + lane_count <= elements.rows; row += lane_count)
        add_lines<Shared, Masked, 1>(running, elements, row, line, end);
    }
    return row;
  }

  /// A few lines go into some vectors of states while those are in registers. The next few are prefetched.
  template <int Shared, bool Masked, int Vectors>
  static void add_lines(states& running, const lines& elements, int row, int64 line, int64 end) {
    using sum = choose<Fold::headed, exact::headed_interval<lanes>, exact::interval<lanes>>;
    ops::several<sum, words * sizeof(lanes) / sizeof(sum)> own[Vectors];
    const auto each_word = [&](const auto& use) HWY_ATTR {
      unrolled<Vectors * words>([&](auto i) HWY_ATTR {
        use(reinterpret_cast<lanes*>(&own[i / words])[i % words].raw,
            reinterpret_cast<double*>(running.words[i % words]) + row + i / words * lane_count);
      });
    };
    each_word([](auto& held, const double* place) HWY_ATTR { held = load(place).raw; });
    for (; line < end; ++line) {
      const T* const from[] = {address(elements, Argument, line)...};
      ((Argument == Shared ? void()
                           : __builtin_prefetch(address(elements, Argument, line + tuning::lines_together) + row)),
       ...);
      unrolled<Vectors>([&](auto vector) HWY_ATTR {
        const int first = row + vector * lane_count;
        const auto kept = [&](const lanes& values) HWY_ATTR {
          return Masked ? masked(values, elements.mask + line * elements.rows + first) : values;
        };
        Fold::add_terms(
            own[vector], lanes{},
            kept(Argument == Shared ? broadcast(double{*from[Argument]}) : load(from[Argument] + first))...);
      });
    }
    each_word([](const auto& held, double* place) HWY_ATTR { hn::StoreU(held, doubles{}, place); });
  }

  static void store(states& running, int row, const state& own) {
    const auto made = copy_bits<unpacked>(own);
#pragma GCC unroll 9
    for (int i = 0; i < words; ++i) reinterpret_cast<stored_word*>(running.words[i])[row] = made.each[i];
  }

  /// Calls `step(row, kept, values...)` along a line.
  template <class Step>
  static void each_row(const lines& elements, int64 line, int first_row, const Step& step) {
    const int rows = elements.rows;
    const bits_view<T> values[] = {{address(elements, Argument, line)}...};
    const int64 steps[] = {sizeof...(Argument) == 1 ? 1 : elements.values[Argument].row_step...};
    if (elements.mask == nullptr) {
#pragma GCC ivdep
      for (int row = first_row; row < rows; ++row) step(row, true, values[Argument][row * steps[Argument]]...);
      return;
    }
    const uint8* const mask = elements.mask + line * rows;
#pragma GCC ivdep
    for (int row = first_row; row < rows; ++row) step(row, mask[row] != 0, values[Argument][row * steps[Argument]]...);
  }

  static void accumulate(states& running, const lines& elements, int first_row) {
    for (int64 line = 0; line < elements.count && first_row < elements.rows; ++line) {
      each_row(elements, line, first_row, [&](int row, bool kept, auto... values) HWY_ATTR {
        Fold one;
        state own = state_of(running, row);
        if constexpr (adds_up<Fold>) one.sums = own;
        one.step(kept, values...);
        if constexpr (adds_up<Fold>) {
          own = one.sums;
        } else {
          own.merge(one.close());
        }
        store(running, row, own);
      });
    }
  }

  /// Such a fold takes its elements last first.
  static void locate(states& running, const lines& elements) {
    T best[row_fold_loops::most_rows];
    int positions[row_fold_loops::most_rows];
    std::fill_n(best, elements.rows, Fold{}.best);
    std::fill_n(positions, elements.rows, Fold{}.position);
    for (auto line = static_cast<int>(elements.count) - 1; line >= 0; --line) {
      each_row(elements, line, 0, [&](int row, bool kept, T x) HWY_ATTR {
        Fold one{best[row], positions[row]};
        one.step(line, kept, x);
        best[row] = one.best;
        positions[row] = one.position;
      });
    }
    const int rows = elements.rows / elements.weave;
    for (int strand = 0, row = 0; strand < elements.weave; ++strand) {
      for (const int end = row + rows; row < end; ++row) {
        state own = state_of(running, row);
        own.merge(Fold{best[row], positions[row]}.close(elements.first + strand, elements.weave));
        store(running, row, own);
      }
    }
  }
};

template <class Fold, class T, int... Argument>
row_fold_loops loops_of(indices<Argument...> /*arguments*/) {
  return {side_by_side<Fold, T, Argument...>::fold, side_by_side<Fold, T, Argument...>::close};
}

/// With a centre of 0 it has the same states.
template <class Fold>
struct uncentred {
  using type = Fold;
};
template <class T, class Sum, class Terms>
struct uncentred<ops::summation<T, Sum, true, Terms>> {
  using type = ops::summation<T, Sum, false, Terms>;
};

row_fold_loops search_row_folds(std::string_view name, const call::dtype* type) {
  row_fold_loops found{};
  with_operation(ops::reducers{}, name, type, [&](auto operation, auto value) {
    using reducer = decltype(operation);
    using T = decltype(value);
    using fold = typename uncentred<typename reducer::template fold<T, ops::usual_result_of<reducer, T>>>::type;
    if constexpr (!is_half<T>) found = loops_of<fold, T>(indices_below<reducer::arity>{});
    return !is_half<T>;
  });
  return found;
}

}  // namespace
}  // namespace warpfold::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpfold::cpu {
namespace {
HWY_EXPORT(search_row_folds);
}  // namespace

row_fold_loops find_row_fold(std::string_view reducer, const call::dtype* type) {
  return HWY_DYNAMIC_DISPATCH(search_row_folds)(reducer, type);
}

}  // namespace warpfold::cpu
#endif
