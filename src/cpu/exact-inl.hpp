// The CPU's exact pass. Highway includes this once for each instruction set.
//
// A block's terms are doubles. Each round peels their leading bits off at one position, so that the
// peeled parts add up without error, and only that sum goes into the accumulator. Terms that this
// cannot reach go in one by one.
#if defined(WARPFOLD_CPU_EXACT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPFOLD_CPU_EXACT_INL
#undef WARPFOLD_CPU_EXACT_INL
#else
#define WARPFOLD_CPU_EXACT_INL
#endif

#include <algorithm>

#include "cpu/lanes-inl.hpp"
#include "cpu/loops.hpp"
#include "cpu/tuning.hpp"
#include "warpfold/exact/peel.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpfold::cpu::HWY_NAMESPACE {

/// Adds a value, or the product of two.
template <class... Values>
void add_term(exact_sum& sum, Values... values) {
  exact::digit_cutter<32, 32>::cut(sum, static_cast<double>(values)...);
}

class term_block {
 public:
  static constexpr int capacity = 1024;
  /// Peeling takes two vectors a step.
  static constexpr int granule = 2 * lane_count;

  /// False, with nothing added, if the terms cannot be held as doubles or are not all finite.
  /// `count` is a multiple of the granule, and at most half the capacity.
  template <class... T>
  bool try_add(exact_sum& sum, int count, const T*... values) {
    if (!fill(count, values...)) return false;
    for (int round = 0; round < tuning::max_peels; ++round) {
      const double peeled = peel();
      if (exact::is_nan(peeled)) return false;  // only in the first round
      add_term(sum, peeled);
      if (largest_ == 0) return true;
    }
    for (int i = 0; i < size_; ++i) {
      if (terms_[i] != 0) add_term(sum, terms_[i]);
    }
    return true;
  }

 private:
  using vector = hn::Vec<doubles>;

  static double largest_lane(vector x) { return hn::GetLane(hn::MaxOfLanes(doubles{}, x)); }

  /// Stores `term(i)` for each vector of elements.
  template <class Term>
  bool fill_with(int count, const Term& term) {
    vector largest = hn::Zero(doubles{});
    for (int i = 0; i < count; i += lane_count) {
      const vector x = term(i);
      hn::Store(x, doubles{}, terms_ + i);
      largest = hn::Max(largest, hn::Abs(x));
    }
    size_ = count;
    largest_ = largest_lane(largest);
    return true;
  }

  template <class T>
  bool fill(int count, const T* x) {
    return fill_with(count, [&](int i) HWY_ATTR { return load(x + i).raw; });
  }

  bool fill(int count, const float* a, const float* b) {
    return fill_with(count, [&](int i) HWY_ATTR { return multiply(load(a + i), load(b + i)).raw; });
  }

  /// A product is its rounded value plus its error, unless that error underflows.
  bool fill(int count, const double* a, const double* b) {
    if constexpr (HWY_NATIVE_FMA == 0) return false;
    const vector zero = hn::Zero(doubles{});
    auto underflows = hn::Lt(zero, zero);
    fill_with(count, [&](int i) HWY_ATTR {
      const vector x = load(a + i).raw;
      const vector y = load(b + i).raw;
      const vector product = hn::Mul(x, y);
      hn::Store(hn::MulSub(x, y, product), doubles{}, terms_ + count + i);
      const auto tiny = hn::Lt(hn::Abs(product), hn::Set(doubles{}, 0x1p-960));
      underflows = hn::Or(underflows, hn::AndNot(hn::Or(hn::Eq(x, zero), hn::Eq(y, zero)), tiny));
      return product;
    });
    size_ = 2 * count;
    return hn::AllFalse(doubles{}, underflows);
  }

  /// Returns the sum of the terms' leading 41 bits, and leaves the rest. A NaN if a term is too large.
  double peel() {
    static_assert(capacity <= 1 << 10);
    const lanes pivot{hn::Set(doubles{}, exact::pivot_for<10>(exact::exponent_field(largest_)))};
    vector totals[2] = {hn::Zero(doubles{}), hn::Zero(doubles{})};
    vector largest[2] = {totals[0], totals[0]};
    for (int i = 0; i < size_; i += granule) {
      for (int half = 0; half < 2; ++half) {
        double* at = &terms_[i + half * lane_count];
        const vector term = hn::Load(doubles{}, at);
        const vector leading = exact::leading_part(lanes{term}, pivot).raw;
        const vector rest = hn::Sub(term, leading);
        hn::Store(rest, doubles{}, at);
        totals[half] = hn::Add(totals[half], leading);
        largest[half] = hn::Max(largest[half], hn::Abs(rest));
      }
    }
    largest_ = largest_lane(hn::Max(largest[0], largest[1]));
    return hn::GetLane(hn::SumOfLanes(doubles{}, hn::Add(totals[0], totals[1])));
  }

  HWY_ALIGN double terms_[capacity];
  int size_ = 0;
  double largest_ = 0;
};

/// Adds `count` values, or products of two. Rounding must be to nearest, and `count` below 2^29.
template <class... T>
void add_exactly(exact_sum& sum, int64 count, const T*... values) {
  term_block block;
  for (int64 first = 0; first < count; first += term_block::capacity / 2) {
    const auto size = static_cast<int>(std::min<int64>(count - first, term_block::capacity / 2));
    const int whole = size - size % term_block::granule;
    const int added = block.try_add(sum, whole, (values + first)...) ? whole : 0;
    for (int64 i = first + added; i < first + size; ++i) add_term(sum, values[i]...);
  }
  sum.carry();
}

}  // namespace warpfold::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
