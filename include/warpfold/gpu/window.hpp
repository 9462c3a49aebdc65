// A thread's exact sums in registers, for the elements that lie in a window of sizes. The others go to tables.
#pragma once

#include "warpfold/exact/bins.hpp"
#include "warpfold/gpu/columns.hpp"
#include "warpfold/ops/sums.hpp"

namespace warpfold::gpu {

/// The elements that a window takes between two calls of empty().
inline constexpr int window_count_bits = 8;

template <class T, class Arguments, class Terms>
class window;

/// It starts with room for zeros alone, and moves up when an argument's values in any lane of the warp pass it.
template <class T, int... Argument, class... Terms>
class window<T, indices<Argument...>, type_list<Terms...>> {
  static constexpr int arity = sizeof...(Argument);
  static constexpr int terms = sizeof...(Terms);

 public:
  /// A float64 table is 35 KiB at full width, so several are narrower.
  using table = columns<T, sizeof(T) < 8 || terms == 1 ? warp_size : terms == 2 ? warp_size / 2 : warp_size / 4>;

  /// It has a table for each term.
  WARPFOLD_DEVICE explicit window(table* tables) : tables_(tables) { open(); }

  template <int Width>
  WARPFOLD_DEVICE void take(const T (&values)[arity][Width]) {
    sizes seen[arity];
#pragma unroll
    for (int i = 0; i < Width; ++i) (seen[Argument].include(values[Argument][i]), ...);
    // The lanes take one branch. Those that part around a call may never meet again, which tripled a float64's time.
    const uint32 lanes = __activemask();
    if (__all_sync(lanes, (fits(seen[Argument], high_[Argument]) && ...) ? 1 : 0) != 0) {
#pragma unroll
      for (int i = 0; i < Width; ++i) (Terms::add(sum_of<Terms>(), exact::widen(values[Argument][i])...), ...);
      return;
    }
#pragma unroll
    for (int i = 0; i < Width; ++i) spill(tables_, values[Argument][i]...);
    const int wanted[] = {raised(lanes, seen[Argument], high_[Argument])...};
    if (((wanted[Argument] != high_[Argument]) || ...)) move_to(wanted);
    __syncwarp(lanes);
  }

  /// Moves the bins' sums into the tables.
  WARPFOLD_DEVICE void empty() {
    close();
    open();
  }

 private:
  using sizes = exact::magnitudes<T>;

  template <class Term>
  using bins_for =
      exact::binned_sum<double, T, Term::factors, exact::usual_levels<T>(Term::factors), window_count_bits>;
  template <class Term>
  struct own_bins : bins_for<Term> {};
  struct all_bins : own_bins<Terms>... {};

  /// The exponent fields below its highest that the window has.
  static constexpr int depth =
      -largest_of((exact::format<T>::precision - bins_for<Terms>::capacity / Terms::factors)...);
  /// Those that it leaves above the values that move it.
  static constexpr int headroom = 2;
  static constexpr int closed = 0;

  template <class Term>
  WARPFOLD_DEVICE own_bins<Term>& sum_of() {
    return sums_;
  }

  template <class Term>
  WARPFOLD_DEVICE exact::reach reach_of() const {
    const auto of_argument = [](int high) {
      return high == closed ? exact::reach{} : exact::reach::of_fields<T>(high - depth, high);
    };
    exact::reach found{};
    Term::add(found, of_argument(high_[Argument])...);
    return found;
  }

  /// No window has the subnormals, whose field is 0.
  static WARPFOLD_DEVICE bool fits(const sizes& seen, int high) {
    return seen.high_field() <= high && seen.low_field() >= larger_of(high - depth, 1);
  }

  /// The highest field that any of the lanes wants. An infinity or a NaN wants none.
  static WARPFOLD_DEVICE int raised(uint32 lanes, const sizes& seen, int high) {
    const bool is_above = seen.high_field() > high && seen.high_field() < sizes::top_field;
    const int own = is_above ? smaller_of(seen.high_field() + headroom, sizes::top_field - 1) : high;
    while (const uint32 wanting = __ballot_sync(lanes, own > high ? 1 : 0))
      high = larger_of(high, __shfl_sync(lanes, own, __ffs(static_cast<int>(wanting)) - 1));
    return high;
  }

  WARPFOLD_DEVICE void move_to(const int (&wanted)[arity]) {
    close();
    ((high_[Argument] = wanted[Argument]), ...);
    if (!(bins_for<Terms>::holds(reach_of<Terms>()) && ...)) ((high_[Argument] = closed), ...);
    open();
  }

  WARPFOLD_DEVICE void open() { (fill<Terms>(), ...); }

  WARPFOLD_DEVICE void close() {
    int term = 0;
    (drain<Terms>(tables_[term++]), ...);
  }

  template <class Term>
  WARPFOLD_DEVICE void fill() {
#pragma unroll
    for (int i = 0; i < bins_for<Term>::size; ++i)
      sum_of<Term>().bin(i) = bins_for<Term>::pivot(reach_of<Term>().top, i);
  }

  template <class Term>
  WARPFOLD_DEVICE void drain(table& to) {
#pragma unroll
    for (int i = 0; i < bins_for<Term>::size; ++i)
      add_part(to, exact::subtract(sum_of<Term>().bin(i), bins_for<Term>::pivot(reach_of<Term>().top, i)));
  }

  // These two are rare, and long.

  template <class... Values>
  static WARPFOLD_DEVICE_APART void spill(table* tables, Values... values) {
    __builtin_assume(__isShared(tables) != 0);
    int term = 0;
    (Terms::add(tables[term++], values...), ...);
  }

  static WARPFOLD_DEVICE_APART void add_part(table& to, double part) {
    __builtin_assume(__isShared(&to) != 0);
    if (part != 0) table::cutter::template cut_partial_sum<T>(to, part);
  }

  table* tables_;
  int high_[arity] = {};  ///< each argument's highest exponent field
  all_bins sums_;
};

}  // namespace warpfold::gpu
