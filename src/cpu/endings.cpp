// Instantiates every reducer's ending, for every element type and result type.
#include <cstring>

#include "call/search.hpp"
#include "cpu/loops.hpp"
#include "cpu/rounding_scope.hpp"
#include "warpfold/ops/reducers.hpp"

namespace warpfold::cpu {
namespace {

using verdict = ending_loops::verdict;

template <class Ending, class State, class Result>
class ending {
 public:
  static ending_loops loops(bool reads_doubles) {
    if constexpr (Ending::fallback == ops::recourse::exact_pass)
      return {finish, finish_rows, from_exact_sums, reads_doubles};
    return {finish, finish_rows, nullptr, reads_doubles};
  }

 private:
  using outcome = ops::outcome<Result>;
  using estimate = decltype(Ending::estimate(State{}, {}));

  static verdict deliver(const outcome& made, void* result) {
    if (made.proved) std::memcpy(result, &made.value, sizeof(Result));
    return {made.proved, made.status};
  }

  static constexpr bool rounds = Ending::fallback != ops::recourse::none;

  /// The caller has set rounding up.
  __attribute__((noinline)) static estimate bound(State state, ops::setting call) {
    rounding_scope::pin(state);
    rounding_scope::pin(call);
    estimate made = Ending::estimate(state, call);
    rounding_scope::pin(made);
    return made;
  }

  __attribute__((noinline)) static outcome decide(estimate made) {
    static const bool trusted = !rounds || can_round_up();
    rounding_scope::pin(made);
    return trusted ? ops::decide<Result>(made) : outcome{{}, false};
  }

  static outcome try_estimate(const State& state, const ops::setting& call) {
    if constexpr (rounds) {
      const auto upwards = [&] {
        const rounding_scope scope(rounding::up);
        return bound(state, call);
      };
      return decide(upwards());
    } else {
      return Ending::estimate(state, call);
    }
  }

  /// A change of rounding takes longer than a short row, so rows share them.
  static void finish_rows(const ending_loops::rows& all) {
    constexpr int together = 64;
    estimate made[together];
    for (int first = 0; first < all.count; first += together) {
      const int end = smaller_of(all.count, first + together);
      {
        const rounding_scope scope(rounding::up);
        for (int i = first; i < end; ++i)
          made[i - first] = bound(copy_bits<State>(all.states[i]), {all.kept[i], all.ddof});
      }
      for (int i = first; i < end; ++i) all.verdicts[i] = deliver(decide(made[i - first]), all.results + i * all.step);
    }
  }

  static verdict finish(const any_state& total, const ops::setting& call, void* result) {
    const auto state = copy_bits<State>(total);
    const outcome made = try_estimate(state, call);
    if constexpr (Ending::fallback == ops::recourse::own_sums) {
      int64 workspace[Ending::own_workspace];
      if (!made.proved) return deliver({Ending::template from_own_sums<exact::solo>(state, call, workspace)}, result);
    }
    return deliver(made, result);
  }

  static verdict from_exact_sums(int known, const exact_sum* sums, const any_state& first_pass,
                                 const ops::setting& call, void* result) {
    int64 workspace[exact::workspace_words(exact_sum::digit_limbs)];
    if (known == Ending::terms::size)
      return deliver({Ending::template from_all_sums<exact::solo>(sums, call, workspace)}, result);
    if (known > 1) return {};
    const auto finish = [&](const State& state) { return try_estimate(state, call); };
    return deliver(
        Ending::template from_first_sum<exact::solo>(sums[0], copy_bits<State>(first_pass), workspace, finish), result);
  }
};

template <class Reducer, class T, class Result>
ending_loops make_ending() {
  using state = typename Reducer::template fold<T, Result>::state;
  using usual_state = typename Reducer::template fold<T, ops::usual_result_of<Reducer, T>>::state;
  static_assert(sizeof(state) <= sizeof(any_state));
  return ending<typename Reducer::template ending<T, Result>, state, Result>::loops(!is_same<state, usual_state>);
}

}  // namespace

ending_loops find_ending(std::string_view reducer, const call::dtype* type, const call::dtype* result) {
  ending_loops found{};
  with_operation(ops::reducers{}, reducer, type, [&](auto operation, auto value) {
    using named = decltype(operation);
    using element = decltype(value);
    const auto with_result = [&](auto made) {
      if constexpr (ops::can_write<named, element, decltype(made)>)
        found = make_ending<named, element, decltype(made)>();
    };
    with_type(result, with_result, call::dtypes{});
    return found.finish != nullptr;
  });
  return found;
}

}  // namespace warpfold::cpu
