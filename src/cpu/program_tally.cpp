// What a program does with a reduction that goes on elsewhere.
#include "cpu/program.hpp"
#include "cpu/rounding_scope.hpp"
#include "tally/words.hpp"

namespace warpfold::cpu {
namespace {

/// `state` has a sum for each term, in the layout of the elements' type.
template <class T>
void add_integers(const exact::tally& to, int terms, const any_state& state) {
  constexpr auto own = exact::sum_layout::of<T>();
  const auto sums = copy_bits<ops::several<exact::integer_sum<T>, ops::max_terms>>(state);
  for (int term = 0; term < terms; ++term) {
    int64 words[own.size()] = {};
    for (int i = 0; i < own.digits; ++i) words[i] = sums.each[term].digit(i);
    tally::add(to.sum(term), to.layout, words, own);
  }
}

void add_bound(const exact::tally& to, int which, double head, double tail) {
  exact_sum bound{};
  for (const double part : {head, tail}) exact::digit_cutter<32, 32>::cut(bound, part);
  bound.carry();
  tally::add(to.sum(which), to.layout, bound, which == 1);
}

}  // namespace

program::running program::fold_alone(const call::checked_call& call) const {
  totals all;
  start(call, {0, 1}, all);
  first_pass(call, {0, 1}, all);
  return all[0];
}

void program::add_to(const exact::tally& to, const call::checked_call& call) const {
  const call::item& one = what_.items[0];
  if (one.reads_twice) {
    const exact_sums found = sum_exactly(call, 0, 0, one.sums);
    for (int term = 0; term < one.sums; ++term) tally::add(to.sum(term), to.layout, found.each[term]);
    *to.count += found.kept;
    return;
  }
  const running found = fold_alone(call);
  *to.count += found.kept;
  if (to.peak != nullptr) {
    *to.peak = std::max(*to.peak, found.state.words[0]);
  } else {
    (one.root.arguments[1].type->size == 4 ? add_integers<int32> : add_integers<int64>)(to, one.sums, found.state);
  }
}

void program::add_bounds_to(const exact::tally& to, const call::checked_call& call) const {
  static const bool trusted = can_round_up();
  const running found = fold_alone(call);
  const bool is_headed = what_.items[0].root.arguments[1].type->size == 8 || reductions_[0].ending.reads_doubles;
  const auto sum = is_headed ? copy_bits<exact::headed_bounds>(found.state)
                             : exact::headed_bounds{0, copy_bits<exact::bounds>(found.state)};
  *to.count += found.kept;
  if (trusted && is_bounded(sum)) {
    add_bound(to, 0, sum.head, -sum.tail.negated_lower);
    add_bound(to, 1, sum.head, sum.tail.upper);
    return;
  }
  const exact_sums exactly = sum_exactly(call, 0, 0, 1);
  for (const int which : {0, 1}) tally::add(to.sum(which), to.layout, exactly.each[0]);
}

}  // namespace warpfold::cpu
