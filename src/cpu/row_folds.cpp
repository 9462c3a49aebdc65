// Instantiates every reducer's fold over rows side by side. These are its scalar steps, which the compiler makes
// vectors.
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

HWY_BEFORE_NAMESPACE();
namespace warpfold::cpu::HWY_NAMESPACE {
namespace {

using lanes = row_fold_loops::lanes;

template <class Fold, class = void>
inline constexpr bool adds_up = false;
template <class Fold>
inline constexpr bool adds_up<Fold, decltype(void(Fold::headed))> = true;

/// No row has a centre. One whose variance cancels is not proved, and gets a centre when it is reduced by itself.
template <class Fold, class T, int... Argument>
class side_by_side {
 public:
  __attribute__((flatten)) static void fold(lanes& running, const row_fold_loops::block& elements) {
    const rounding_scope scope(rounding::up);
    if (elements.starts) {
      for (int word = 0; word < words; ++word) std::memset(running.words[word], 0, elements.rows * sizeof(uint64));
      std::memset(running.kept, 0, elements.rows * sizeof(int64));
    }
    constexpr int several = row_fold_loops::lines_in_registers;
    int64 line = 0;
    for (; elements.mask == nullptr && line + several <= elements.lines; line += several)
      take<false>(running, elements, line, indices_below<several>{});
    for (; line < elements.lines; ++line) {
      elements.mask == nullptr ? take<false>(running, elements, line, indices<0>{})
                               : take<true>(running, elements, line, indices<0>{});
    }
  }

  static void close(const lanes& running, int rows, any_state* states) {
    for (int row = 0; row < rows; ++row) {
      state own = load(running, row);
      if constexpr (adds_up<Fold>) own = Fold{{}, own}.close();
      std::memcpy(static_cast<void*>(&states[row]), &own, sizeof(own));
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

  static state load(const lanes& running, int row) {
    unpacked made;
#pragma GCC unroll 9
    for (int i = 0; i < words; ++i) made.each[i] = reinterpret_cast<const stored_word*>(running.words[i])[row];
    return copy_bits<state>(made);
  }

  template <class... Values>
  static void step(state& own, [[maybe_unused]] int64 index, bool kept, Values... values) {
    Fold one;
    if constexpr (adds_up<Fold>) {
      one.sums = own;
      one.step(kept, values...);
      own = one.sums;
    } else if constexpr (Fold::ordered) {
      one.step(0, kept, values...);
      own.merge(one.close(index, 0));
    } else {
      one.step(kept, values...);
      own.merge(one.close());
    }
  }

  template <bool Masked, int... Line>
  static void take(lanes& running, const row_fold_loops::block& elements, int64 line, indices<Line...> /*lines*/) {
    const int64 rows = elements.rows;
    const int64 index = elements.first + line;
    const T* const values[] = {static_cast<const T*>(elements.values[Argument]) + line * rows...};
    [[maybe_unused]] const uint8* const mask = Masked ? elements.mask + line * rows : nullptr;
#pragma GCC ivdep
    for (int row = 0; row < rows; ++row) {
      state own = load(running, row);
      const bool kept = !Masked || mask[row] != 0;
      const auto take_line = [&](int next)
                                 HWY_ATTR { step(own, index + next, kept, values[Argument][next * rows + row]...); };
      (take_line(Line), ...);
      const auto made = copy_bits<unpacked>(own);
#pragma GCC unroll 9
      for (int i = 0; i < words; ++i) reinterpret_cast<stored_word*>(running.words[i])[row] = made.each[i];
      if constexpr (Masked) running.kept[row] += kept ? 1 : 0;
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
