// The first pass over doubles, in vectors. Highway includes this once for each instruction set.
//
// Rounding is up. add_vectors adds the start of a block to a fold, and returns how many elements that was.
#if defined(WARPFOLD_CPU_DOUBLE_SUMS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPFOLD_CPU_DOUBLE_SUMS_INL
#undef WARPFOLD_CPU_DOUBLE_SUMS_INL
#else
#define WARPFOLD_CPU_DOUBLE_SUMS_INL
#endif

#include <algorithm>
#include <cmath>
#include <utility>

#include "cpu/lanes-inl.hpp"
#include "cpu/walk-inl.hpp"
#include "warpfold/ops/sums.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpfold::cpu::HWY_NAMESPACE {

/// A headed sum in half the operations, for a short run of terms. Its head starts at an anchor far above
/// them. While the head stays within a quarter of that, each of its moves is exact by Sterbenz's lemma.
struct anchored_sum {
  lanes head;
  lanes excess;  ///< by how much the moves exceed the terms. Each is rounded up, so none falls short
  lanes travel;  ///< the sum of the moves' sizes

  // The travel comes last, once the term is done with. Otherwise four of these need a 17th register.

  void include(const lanes& x) {
    const lanes moved = move_to(add(head, x));
    excess = add_up(excess, subtract_up(moved, x));
    travel = add_up(travel, absolute(moved));
  }

  void include(const lanes& a, const lanes& b) {
    const lanes moved = move_to(add_product_up(head, a, b));
    excess = add(excess, subtract_product_up(moved, a, b));
    travel = add_up(travel, absolute(moved));
  }

 private:
  lanes move_to(const lanes& next) { return subtract(next, std::exchange(head, next)); }
};

/// One term's sum over a run.
struct run_sum {
  exact::headed_interval<lanes> sum;  ///< valid only if the anchor was at least four times the reach
  double reach;                       ///< how far the heads went, all told
};

/// Within the reach that makes it valid, the heads' distances from the anchor add up exactly.
template <class Term, class Run, int Chains>
run_sum sum_of_run(const Run (&chains)[Chains], const double* anchors, int term, int64 steps) {
  const lanes anchor = broadcast(anchors[term]);
  anchored_sum all{};
  unrolled<Chains>([&](auto chain) HWY_ATTR {
    const anchored_sum& own = chains[chain].each[term];
    all = {add(all.head, subtract(own.head, anchor)), add(all.excess, own.excess), add(all.travel, own.travel)};
  });
  // Without an FMA unit, a product's excess may be overstated by more than any share of itself.
  const bool tight = HWY_NATIVE_FMA != 0 || Term::factors == 1;
  const lanes upper = tight ? negated_lower_from(all.excess, 2 * steps * (4 / Chains) + 4) : lanes{};
  // A head that only rises is farthest now.
  const lanes reach = Term::non_negative ? all.head : all.travel;
  return {{all.head, {upper, all.excess}}, hn::GetLane(hn::SumOfLanes(doubles{}, reach.raw))};
}

inline bool has_nan(const double* x, int64 count) {
  uint64 seen = 0;
  for (int64 i = 0; i < count; ++i) seen |= exact::format<double>::infinity - exact::magnitude_bits(x[i]);
  return seen >> 63 != 0;
}

/// A run whose anchor proves too low is done again with a higher one. The first try is short, to find the scale.
template <bool Centred, class... Terms, class... Arrays>
int64 add_vectors(ops::summation<double, exact::headed_bounds, Centred, type_list<Terms...>>& fold, int64 count,
                  const lookahead* ahead, const Arrays*... arrays) {
  constexpr int terms = sizeof...(Terms);
  constexpr int chains = 4 / terms;  // enough to hide an addition's latency, in 16 registers
  const walk<lane_count, 4> vectors(count, ahead);
  const lanes centre = broadcast(fold.centre);
  ops::several<exact::headed_interval<lanes>, terms> wide{};
  double anchors[terms] = {};

  for (int64 step = 0, tries = 0; step < vectors.steps();) {
    const int64 steps = std::min(vectors.steps() - step, step == 0 && tries == 0 ? 1 : tuning::run_steps);
    ops::several<anchored_sum, terms> runs[chains];
    unrolled<chains * terms>([&](auto i) HWY_ATTR {
      runs[i / terms].each[i % terms] = anchored_sum{broadcast(anchors[i % terms]), lanes{}, lanes{}};
    });
    vectors.run(step, step + steps, [&](auto vector, int64 at) HWY_ATTR {
      fold.add_terms(runs[vector % chains], centre, load(arrays + at)...);
    });

    int index = 0;
    run_sum sums[] = {sum_of_run<Terms>(runs, anchors, index++, steps)...};
    // By Cauchy and Schwarz, the squares bound the distances, whose own travel then need not be kept.
    if constexpr (Centred) sums[0].reach = std::sqrt(static_cast<double>(steps * 4 * lane_count) * sums[1].reach);
    bool held = true;
    for (int term = 0; term < terms; ++term) {
      if (4 * sums[term].reach <= anchors[term] && anchors[term] < 0x1p1000) continue;
      held = false;
      anchors[term] = sums[term].reach * tuning::headroom * (steps == 1 ? tuning::run_steps : 1);
    }
    if (held) {
      unrolled<terms>([&](auto term) HWY_ATTR { wide.each[term].merge(sums[term].sum); });
      step += steps;
      tries = 0;
    } else if (++tries == 4) {
      // Only a non-finite or huge term defeats every anchor.
      for (auto& sum : fold.sums.each) sum.tail = exact::unbounded();
      fold.met_nan = (has_nan(arrays, count) || ...);
      return count;
    }
  }
  merge_lanes(fold.sums, wide);
  return vectors.elements();
}

}  // namespace warpfold::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
