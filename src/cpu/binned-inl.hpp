// The quick way of the CPU's exact pass, for a run of terms of similar size. Highway includes this once for each
// instruction set.
#if defined(WARPFOLD_CPU_BINNED_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPFOLD_CPU_BINNED_INL
#undef WARPFOLD_CPU_BINNED_INL
#else
#define WARPFOLD_CPU_BINNED_INL
#endif

#include <optional>

#include "cpu/walk-inl.hpp"
#include "warpfold/exact/bins.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpfold::cpu::HWY_NAMESPACE {

/// Adds a value, or the product of two.
struct single_terms {
  exact_sum& sum;

  template <class... Doubles>
  __attribute__((noinline)) void include(Doubles... values) const {
    exact::digit_cutter<32, 32>::cut(sum, values...);
  }
};

inline constexpr int run_bits = 10;
/// A run is a multiple of this.
inline constexpr int run_granule = 4 * lane_count;

/// Nothing if a value is not finite, or is a subnormal double.
template <class T>
__attribute__((noinline, flatten)) std::optional<exact::reach> reach_of(const T* values, int count) {
  exact::magnitudes<T> seen;
  for (int i = 0; i < count; ++i) seen.include(bits_view<T>{values}[i]);
  if (seen.are_zeros()) return exact::reach{};
  if (seen.high_field() == seen.top_field || (is_same<T, double> && seen.low_field() == 0)) return std::nullopt;
  return exact::reach::of_fields<T>(seen.low_field(), seen.high_field());
}

/// Meanwhile it prefetches the next run, whose first reading would otherwise only wait for memory.
template <class Sum, class Term, class T, class... Rest>
__attribute__((noinline, flatten)) void add_in_bins(exact_sum& total, int top, int count, const T* first,
                                                    const Rest*... rest) {
  constexpr int chains = Sum::size <= 2 ? 4 : Sum::size <= 4 ? 2 : 1;  // to hide an addition's latency, in 16 registers
  Sum sums[chains];
  unrolled<chains * Sum::size>(
      [&](auto i) HWY_ATTR { sums[i / Sum::size].bin(i % Sum::size) = broadcast(Sum::pivot(top, i % Sum::size)); });
  for (int at = 0; at < count; at += run_granule) {
    for (int line = 0; line < run_granule; line += 64 / sizeof(T))
      (__builtin_prefetch(first + count + at + line), ..., __builtin_prefetch(rest + count + at + line));
    unrolled<4>([&](auto vector) HWY_ATTR {
      const int i = at + vector * lane_count;
      Term::add(sums[vector % chains], load(first + i), load(rest + i)...);
    });
  }
  double parts[Sum::size];
  unrolled<Sum::size>([&](auto i) HWY_ATTR {
    lanes moved{};
    unrolled<chains>([&](auto chain)
                         HWY_ATTR { moved = add(moved, subtract(sums[chain].bin(i), broadcast(Sum::pivot(top, i)))); });
    parts[i] = hn::GetLane(hn::SumOfLanes(doubles{}, moved.raw));
  });
  for (const double part : parts) single_terms{total}.include(part);
}

/// With the fewest bins that hold the terms. False, with nothing added, if that would take too many.
template <class Term, int Levels = 1, class T, class... Rest>
bool try_bins(exact_sum& total, const exact::reach& terms, int count, const T* first, const Rest*... rest) {
  using sum = exact::binned_sum<lanes, T, Term::factors, Levels, run_bits>;
  if constexpr (Levels > tuning::max_bin_levels || (sum::splits && HWY_NATIVE_FMA == 0)) {
    return false;
  } else {
    if constexpr (sum::capacity >= Term::factors * exact::format<T>::precision) {
      if (sum::holds(terms)) return add_in_bins<sum, Term>(total, terms.top, count, first, rest...), true;
    }
    return try_bins<Term, Levels + 1>(total, terms, count, first, rest...);
  }
}

}  // namespace warpfold::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
