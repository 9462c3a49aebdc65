// Instantiates every reducer's ending, for every element type and result type.
#include <cstring>
#include <new>

#include "call/room.hpp"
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

  /// A change of rounding takes longer than a short row, so rows share them.
  __attribute__((flatten, noinline)) static bool finish_rows(ending_loops::rows all) {
    static const bool trusted = Ending::fallback == ops::recourse::none || can_round_up();
    constexpr int together = 64;
    call::room<estimate, together> held;
    bool have_results = true;
    for (int first = 0; first < all.count; first += together) {
      const int count = smaller_of(all.count - first, together);
      {
        const rounding_scope scope(Ending::fallback == ops::recourse::none ? rounding::nearest : rounding::up);
        for (int i = 0; i < count; ++i)
          new (&held.at[i])
              estimate(Ending::estimate(copy_bits<State>(all.states[first + i]), {all.kept[first + i], all.ddof}));
        rounding_scope::pin(held);
      }
      rounding_scope::pin(held);
      for (int i = 0; i < count; ++i) {
        const outcome made = trusted ? ops::decide<Result>(held.at[i]) : outcome{{}, false};
        all.verdicts[first + i] = deliver(made, all.results + (first + i) * all.step);
        have_results &= made.proved && made.status == status::ok;
      }
    }
    return have_results;
  }

  static verdict try_estimate(const any_state& state, const ops::setting& call, void* result) {
    verdict made{};
    finish_rows({&state, &call.count, call.ddof, 1, static_cast<char*>(result), 0, &made});
    return made;
  }

  static verdict finish(const any_state& total, const ops::setting& call, void* result) {
    const verdict made = try_estimate(total, call, result);
    if constexpr (Ending::fallback == ops::recourse::own_sums) {
      int64 workspace[Ending::own_workspace];
      if (!made.proved)
        return deliver({Ending::template from_own_sums<exact::solo>(copy_bits<State>(total), call, workspace)}, result);
    }
    return made;
  }

  static verdict from_exact_sums(int known, const exact_sum* sums, const any_state& first_pass,
                                 const ops::setting& call, void* result) {
    int64 workspace[exact::workspace_words(exact_sum::digit_limbs)];
    if (known == Ending::terms::size)
      return deliver({Ending::template from_all_sums<exact::solo>(sums, call, workspace)}, result);
    if (known > 1) return {};
    const auto finish = [&](const State& state) {
      outcome made;
      made.proved = try_estimate(copy_bits<any_state>(state), call, &made.value).proved;
      return made;
    };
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
