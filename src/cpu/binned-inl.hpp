// The quick way of the CPU's exact pass, for a run of terms of similar size. Highway includes this once for each
// instruction set.
#if defined(WARPFOLD_CPU_BINNED_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPFOLD_CPU_BINNED_INL
#undef WARPFOLD_CPU_BINNED_INL
#else
#define WARPFOLD_CPU_BINNED_INL
#endif

#include <array>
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

/// Finds the reach of some values, a granule at a time.
template <class T>
class surveyor {
 public:
  surveyor() {}  // NOLINT(modernize-use-equals-default): that would not be compiled for this instruction set

  void include(const T* values) {
    unrolled<run_granule / width>([&](auto i) HWY_ATTR {
      const auto loaded = hn::LoadU(whole{}, reinterpret_cast<const bits*>(values) + i * width);
      const auto size = hn::And(loaded, hn::Set(whole{}, static_cast<bits>(exact::format<T>::sign - 1)));
      greatest_ = hn::Max(greatest_, hn::BitCast(compared{}, size));
      below_least_ = hn::Min(below_least_, hn::BitCast(compared{}, hn::Sub(size, hn::Set(whole{}, 1))));
    });
  }

  /// Nothing if a value is not finite, or is a subnormal double.
  [[nodiscard]] std::optional<exact::reach> reach() const {
    bits extremes[2 * width];
    hn::StoreU(hn::BitCast(whole{}, greatest_), whole{}, extremes);
    hn::StoreU(hn::Add(hn::BitCast(whole{}, below_least_), hn::Set(whole{}, 1)), whole{}, extremes + width);
    exact::magnitudes<T> seen;
    for (const bits one : extremes) seen.include(copy_bits<T>(one));
    if (seen.are_zeros()) return exact::reach{};
    if (seen.high_field() == seen.top_field || (is_same<T, double> && seen.low_field() == 0)) return std::nullopt;
    return exact::reach::of_fields<T>(seen.low_field(), seen.high_field());
  }

 private:
  using bits = unsigned_of_size<sizeof(T)>;
  using whole = hn::ScalableTag<bits>;
  static constexpr int width = static_cast<int>(hn::MaxLanes(whole{}));
  /// Only a double's leading half counts, and halves are quicker to compare.
  using compared = hn::ScalableTag<choose<(sizeof(T) == 8 && width > 1), uint32, bits>>;

  hn::Vec<compared> greatest_ = hn::Zero(compared{});
  hn::Vec<compared> below_least_ = hn::Not(hn::Zero(compared{}));
};

/// Of each argument, in a run.
template <int Arity>
using reaches = std::optional<std::array<exact::reach, Arity>>;

template <class T, int Arity>
reaches<Arity> reaches_from(const surveyor<T> (&seen)[Arity]) {
  std::array<exact::reach, Arity> all;
  for (int i = 0; i < Arity; ++i) {
    const std::optional<exact::reach> found = seen[i].reach();
    if (!found) return std::nullopt;
    all[i] = *found;
  }
  return all;
}

template <class T, int Arity>
void survey_granule(surveyor<T> (&seen)[Arity], const auto*... values) {
  int i = 0;
  (seen[i++].include(values), ...);
}

template <class T, class... Rest>
__attribute__((noinline, flatten)) auto survey(int count, const T* first, const Rest*... rest) {
  surveyor<T> seen[1 + sizeof...(Rest)];
  for (int at = 0; at < count; at += run_granule) survey_granule(seen, first + at, rest + at...);
  return reaches_from(seen);
}

/// One term's bins for a run.
template <class Term, class T, int Levels, int Chains>
class term_bins {
  using sum = exact::binned_sum<lanes, T, Term::factors, Levels, run_bits>;

 public:
  /// The error of a product takes an FMA.
  static constexpr bool are_usable =
      sum::capacity >= Term::factors * exact::format<T>::precision && (!sum::splits || HWY_NATIVE_FMA != 0);

  static bool hold(const auto& arguments) { return are_usable && sum::holds(reach_of(arguments)); }

  explicit term_bins(const auto& arguments) : top_(reach_of(arguments).top) {
    unrolled<Chains * sum::size>([&](auto i) HWY_ATTR {
      chains_[i / sum::size].bin(i % sum::size) = broadcast(sum::pivot(top_, i % sum::size));
    });
  }

  void include(auto vector, const auto&... values) { Term::add(chains_[vector % Chains], values...); }

  void add_to(exact_sum& total) {
    unrolled<sum::size>([&](auto i) HWY_ATTR {
      const lanes pivot = broadcast(sum::pivot(top_, i));
      lanes moved{};
      unrolled<Chains>([&](auto chain) HWY_ATTR { moved = add(moved, subtract(chains_[chain].bin(i), pivot)); });
      single_terms{total}.include(hn::GetLane(hn::SumOfLanes(doubles{}, moved.raw)));
    });
  }

 private:
  static exact::reach reach_of(const auto& arguments) {
    exact::reach found{};
    std::apply([&](const auto&... each) { Term::add(found, each...); }, arguments);
    return found;
  }

  int top_;
  sum chains_[Chains];
};

template <class... Bins>
struct run_bins : Bins... {
  static bool hold(const auto& arguments) { return (Bins::hold(arguments) && ...); }

  /// Adds each term of a run to its own sum. The bins must hold its reach.
  template <class... T>
  __attribute__((noinline, flatten)) static void add(exact_sum* sums, const auto& known, int count,
                                                     const T*... arrays) {
    run_bins all{Bins(known)...};
    for (int at = 0; at < count; at += run_granule) all.include_granule(arrays + at...);
    (all.Bins::add_to(*sums++), ...);
  }

  /// The same for a reach that is a guess. It finds the true one too, and unless the bins held that, adds nothing and
  /// returns false.
  template <class T, class... Rest, int Arity = 1 + sizeof...(Rest)>
  __attribute__((noinline, flatten)) static bool try_add(exact_sum* sums, auto guess, auto& found, int count,
                                                         const T* first, const Rest*... rest) {
    run_bins all{Bins(guess)...};
    surveyor<T> seen[Arity];
    for (int at = 0; at < count; at += run_granule) {
      survey_granule(seen, first + at, rest + at...);
      all.include_granule(first + at, rest + at...);
    }
    found = reaches_from(seen);
    if (!found) return false;
    for (int i = 0; i < Arity; ++i) {
      if ((*found)[i].top > guess[i].top) return false;
      guess[i].unit = (*found)[i].unit;
    }
    if (!hold(guess)) return false;
    (all.Bins::add_to(*sums++), ...);
    return true;
  }

  void include_granule(const auto*... arrays) {
    unrolled<4>([&](auto vector) HWY_ATTR {
      const auto take = [&](const auto&... values) HWY_ATTR { (this->Bins::include(vector, values...), ...); };
      take(load(arrays + vector * lane_count)...);
    });
  }
};

/// The bins that nearly all data needs, for all terms at once. The chains hide an addition's latency, in 16 registers.
template <class T, class... Terms>
using usual_bins = run_bins<term_bins<Terms, T, exact::usual_levels<T>(Terms::factors),
                                      sizeof...(Terms) == 1 || (sizeof...(Terms) == 2 && sizeof(T) < 8) ? 2 : 1>...>;

/// With the fewest bins that hold one term. False, with nothing added, if that would take too many.
template <class Term, int Levels = 1, class T, class... Rest>
bool try_bins(exact_sum& total, const auto& known, int count, const T* first, const Rest*... rest) {
  if constexpr (Levels > tuning::max_bin_levels) {
    return false;
  } else {
    using own = term_bins<Term, T, Levels, (sizeof(T) == 8 && Term::factors == 2 && Levels > 2) ? 1 : 2>;
    if constexpr (own::are_usable) {
      if (own::hold(known)) return run_bins<own>::add(&total, known, count, first, rest...), true;
    }
    return try_bins<Term, Levels + 1>(total, known, count, first, rest...);
  }
}

}  // namespace warpfold::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
