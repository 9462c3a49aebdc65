// The first pass over floats, in vectors. Highway includes this once for each instruction set.
//
// Rounding is up. Each function adds the start of a block to a fold, and returns how many elements that was.
#if defined(WARPFOLD_CPU_FLOAT_SUMS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPFOLD_CPU_FLOAT_SUMS_INL
#undef WARPFOLD_CPU_FLOAT_SUMS_INL
#else
#define WARPFOLD_CPU_FLOAT_SUMS_INL
#endif

#include <algorithm>
#include <cstring>

#include "cpu/lanes-inl.hpp"
#include "cpu/walk-inl.hpp"
#include "warpfold/ops/sums.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpfold::cpu::HWY_NAMESPACE {

/// `wide` has a vector wherever `total` has a double.
template <class Sum, class Wide>
void merge_lanes(Sum& total, const Wide& wide) {
  constexpr int fields = sizeof(Sum) / sizeof(double);
  double table[fields][lane_count];
  static_assert(sizeof(table) == sizeof(wide));
  std::memcpy(table, &wide, sizeof(table));
  for (int lane = 0; lane < lane_count; ++lane) {
    double one[fields];
    for (int field = 0; field < fields; ++field) one[field] = table[field][lane];
    total.merge(copy_bits<Sum>(one));
  }
}

template <class T, bool Centred, class... Terms, class... Arrays>
int64 add_vectors(ops::summation<T, exact::bounds, Centred, type_list<Terms...>>& fold, int64 count,
                  const Arrays*... arrays) {
  constexpr int terms = sizeof...(Terms);
  constexpr int chains = terms == 1 ? 4 : 2;  // enough to hide an addition's latency, in 16 registers
  const walk<lane_count, 4> vectors(count);
  const lanes centre = broadcast(exact::widen(fold.centre));
  ops::several<exact::interval<lanes>, terms> wide[chains] = {};
  vectors.run(0, vectors.steps(),
              [&](int vector, int64 at) HWY_ATTR { fold.add_terms(wide[vector % chains], centre, load(arrays + at)...); });
#pragma GCC unroll 4
  for (int chain = 1; chain < chains; ++chain) wide[0].merge(wide[chain]);
  for (int term = 0; term < terms; ++term) merge_lanes(fold.sums.each[term], wide[0].each[term]);
  return vectors.elements();
}

/// A headed sum in half the operations, for a short run of terms. Its head starts at an anchor far above
/// them. While the head stays within a quarter of that, each of its moves is exact by Sterbenz's lemma.
struct anchored_sum {
  lanes head;
  exact::interval<lanes> tail;
  lanes travel;  ///< the sum of the moves' sizes

  void include(const lanes& x) {
    const lanes moved = move_to(add(head, x));
    tail.merge({subtract_up(x, moved), subtract_up(moved, x)});
  }

  void include(const lanes& a, const lanes& b) {
    const lanes moved = move_to(add_product_up(head, a, b));
    tail.upper = add(tail.upper, product_less_up(a, b, moved));
    tail.negated_lower = add(tail.negated_lower, subtract_product_up(moved, a, b));
  }

  /// A bound on how far the head has been from the anchor. One that only rises is farthest now.
  template <class Term>
  [[nodiscard]] lanes reach(double anchor) const {
    return Term::non_negative ? subtract_up(head, broadcast(anchor)) : travel;
  }

 private:
  lanes move_to(const lanes& next) {
    const lanes moved = subtract(next, head);
    head = next;
    travel = add_up(travel, absolute(moved));
    return moved;
  }
};

template <class Term, class Run, int Chains>
double reach_of(const Run (&runs)[Chains], int term, double anchor) {
  lanes each = broadcast(0);
  for (const Run& run : runs) each = add(each, run.each[term].template reach<Term>(anchor));
  return hn::GetLane(hn::SumOfLanes(doubles{}, each.raw));
}

/// A run whose anchor proves too low is done again with a higher one. The first run is short, to find the scale.
template <class T, bool Centred, class... Terms, class... Arrays>
int64 add_vectors(ops::summation<T, exact::headed_bounds, Centred, type_list<Terms...>>& fold, int64 count,
                  const Arrays*... arrays) {
  constexpr int terms = sizeof...(Terms);
  constexpr int chains = terms == 1 ? 2 : 1;
  const walk<lane_count, 2> vectors(count);
  const lanes centre = broadcast(fold.centre);
  ops::several<exact::headed_interval<lanes>, terms> wide{};
  double anchors[terms] = {};

  for (int64 step = 0, tries = 0; step < vectors.steps();) {
    const bool probes = step == 0 && tries == 0;
    const int64 end = std::min(vectors.steps(), step + (probes ? tuning::probe_steps : tuning::run_steps));
    ops::several<anchored_sum, terms> runs[chains] = {};
    for (auto& run : runs) {
      for (int term = 0; term < terms; ++term) run.each[term].head = broadcast(anchors[term]);
    }
    vectors.run(step, end, [&](int vector, int64 at)
                               HWY_ATTR { fold.add_terms(runs[vector % chains], centre, load(arrays + at)...); });

    int term = 0;
    const double reaches[] = {(++term, reach_of<Terms>(runs, term - 1, anchors[term - 1]))...};
    bool held = true;
    for (term = 0; term < terms; ++term) {
      if (4 * reaches[term] <= anchors[term] && anchors[term] < 0x1p1000) continue;
      held = false;
      anchors[term] = reaches[term] * tuning::headroom * (probes ? tuning::run_steps / tuning::probe_steps : 1);
    }
    if (held) {
      for (const auto& run : runs) {
        for (term = 0; term < terms; ++term) {
          wide.each[term].merge({subtract(run.each[term].head, broadcast(anchors[term])), run.each[term].tail});
        }
      }
      step = end;
      tries = 0;
    } else if (++tries == 4) {
      // Only a non-finite or huge term defeats every anchor.
      for (auto& sum : fold.sums.each) sum.tail = exact::unbounded();
      fold.met_nan = (std::any_of(arrays, arrays + count, exact::is_nan<double>) || ...);
      return count;
    }
  }
  for (int term = 0; term < terms; ++term) merge_lanes(fold.sums.each[term], wide.each[term]);
  return vectors.elements();
}

}  // namespace warpfold::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
