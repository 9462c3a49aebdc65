// The CPU's exact pass. Highway includes this once for each instruction set.
//
// A run of terms that bins cannot hold is written out as doubles. Each round peels their leading bits off at one
// position, so that the peeled parts add up without error, and only that sum goes into the accumulator. Terms that
// this cannot reach go in one by one.
#if defined(WARPFOLD_CPU_EXACT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPFOLD_CPU_EXACT_INL
#undef WARPFOLD_CPU_EXACT_INL
#else
#define WARPFOLD_CPU_EXACT_INL
#endif

#include <algorithm>
#include <cmath>

#include "cpu/binned-inl.hpp"
#include "cpu/loops.hpp"
#include "cpu/tuning.hpp"
#include "warpfold/exact/peel.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpfold::cpu::HWY_NAMESPACE {

inline constexpr int peel_capacity = 1024;
/// Peeling takes two vectors a step.
inline constexpr int peel_granule = 2 * lane_count;

inline double largest_lane(hn::Vec<doubles> x) { return hn::GetLane(hn::MaxOfLanes(doubles{}, x)); }

/// Returns the sum of the terms' leading 41 bits, and leaves the rest. A NaN if a term is too large.
inline double peel(double* terms, int count, double& largest) {
  static_assert(peel_capacity <= 1 << 10);
  using vector = hn::Vec<doubles>;
  const lanes pivot = broadcast(exact::pivot_for<10>(exact::exponent_field(largest)));
  vector totals[2] = {hn::Zero(doubles{}), hn::Zero(doubles{})};
  vector left[2] = {totals[0], totals[0]};
  for (int i = 0; i < count; i += peel_granule) {
    for (int half = 0; half < 2; ++half) {
      double* at = &terms[i + half * lane_count];
      const vector term = hn::Load(doubles{}, at);
      const vector leading = exact::leading_part(lanes{term}, pivot).raw;
      const vector rest = hn::Sub(term, leading);
      hn::Store(rest, doubles{}, at);
      totals[half] = hn::Add(totals[half], leading);
      left[half] = hn::Max(left[half], hn::Abs(rest));
    }
  }
  largest = largest_lane(hn::Max(left[0], left[1]));
  return hn::GetLane(hn::SumOfLanes(doubles{}, hn::Add(totals[0], totals[1])));
}

/// False, with nothing added, if a term is too large or not finite.
__attribute__((noinline, flatten)) inline bool try_peel(exact_sum& sum, double* terms, int count, double largest) {
  const single_terms total{sum};
  for (int round = 0; round < tuning::max_peels; ++round) {
    const double peeled = peel(terms, count, largest);
    if (exact::is_nan(peeled)) return false;  // only in the first round
    total.include(peeled);
    if (largest == 0) return true;
  }
  for (int i = 0; i < count; ++i) {
    if (terms[i] != 0) total.include(terms[i]);
  }
  return true;
}

/// Writes terms of values of type T out as doubles.
template <class T>
struct term_writer {
  double* next;
  hn::Vec<doubles> largest = hn::Zero(doubles{});
  hn::Mask<doubles> lost = hn::FirstN(doubles{}, 0);

  void include(const lanes& x) {
    write(x.raw);
    largest = hn::Max(largest, hn::Abs(x.raw));
  }

  /// A product of doubles is its rounded value plus its error, which an FMA gives unless it underflows.
  void include(const lanes& a, const lanes& b) {
    const lanes product = multiply(a, b);
    include(product);
    if constexpr (is_same<T, double>) {
      write(hn::MulSub(a.raw, b.raw, product.raw));
      const auto zero = hn::Zero(doubles{});
      const auto tiny = hn::Lt(hn::Abs(product.raw), hn::Set(doubles{}, HWY_NATIVE_FMA != 0 ? 0x1p-960 : HUGE_VAL));
      lost = hn::Or(lost, hn::AndNot(hn::Or(hn::Eq(a.raw, zero), hn::Eq(b.raw, zero)), tiny));
    }
  }

 private:
  void write(hn::Vec<doubles> x) {
    hn::Store(x, doubles{}, next);
    next += lane_count;
  }
};

template <class Term, class T, class... Rest>
__attribute__((noinline, flatten)) void add_by_peeling(exact_sum& sum, int64 count, const T* first,
                                                       const Rest*... rest) {
  HWY_ALIGN double terms[peel_capacity];
  single_terms total{sum};
  for (int64 start = 0; start < count; start += peel_capacity / 2) {
    const int64 end = std::min(count, start + peel_capacity / 2);
    const int64 whole = end - (end - start) % peel_granule;
    term_writer<T> writer{terms};
    for (int64 i = start; i < whole; i += lane_count) Term::add(writer, load(first + i), load(rest + i)...);
    const bool peeled = hn::AllFalse(doubles{}, writer.lost) &&
                        try_peel(sum, terms, static_cast<int>(writer.next - terms), largest_lane(writer.largest));
    for (int64 i = peeled ? whole : start; i < end; ++i) {
      Term::add(total, exact::widen(bits_view<T>{first}[i]), exact::widen(bits_view<T>{rest}[i])...);
    }
  }
}

/// Adds the terms from `first` to `end` of `count` elements. Rounding must be to nearest, and `count` below 2^29.
///
/// A run is first tried in one loop, on the guess that it is much like the last. That is twice as quick as a survey and
/// a loop for each term.
template <class... Terms, class T, class... Rest>
void add_exactly(exact_sum* sums, int first, int end, int64 count, const T* array, const Rest*... rest) {
  using usual = usual_bins<T, Terms...>;
  reaches<1 + sizeof...(Rest)> known;
  for (int64 start = 0; start < count;) {
    const auto left = static_cast<int>(std::min<int64>(count - start, 1 << run_bits));
    const int run = left >= run_granule ? left - left % run_granule : left;
    const int64 at = std::exchange(start, start + run);
    for (std::size_t i = 0; known && i < known->size(); ++i) (*known)[i].top += tuning::guess_headroom;
    if (run < run_granule) {
      known.reset();
    } else if (end - first < int{sizeof...(Terms)} || !known || !usual::hold(*known)) {
      known = survey(run, array + at, rest + at...);
    } else if (usual::try_add(sums, *known, known, run, array + at, rest + at...)) {
      continue;
    }
    const auto add_term = [&]<class Term>(int term) HWY_ATTR {
      if (term < first || term >= end || (known && try_bins<Term>(sums[term], *known, run, array + at, rest + at...)))
        return;
      add_by_peeling<Term>(sums[term], run, array + at, rest + at...);
    };
    int term = 0;
    (add_term.template operator()<Terms>(term++), ...);
  }
  for (int term = first; term < end; ++term) sums[term].carry();
}

}  // namespace warpfold::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
