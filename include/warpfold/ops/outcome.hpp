// How a reduction ends: what a reducer is told besides its elements, and what it answers.
#pragma once

#include "warpfold/exact/bounds.hpp"

namespace warpfold::ops {

struct setting {
  int64 count;  ///< of the kept elements
  int64 ddof;
};

/// What a reducer falls back on when its estimate proves nothing.
enum class recourse {
  none,        ///< it always proves its result
  own_sums,    ///< its state holds exact sums
  exact_pass,  ///< the loop reads the elements again, and sums each term exactly
};

template <class Result>
struct outcome {
  Result value{};
  bool proved = true;
  warpfold::status status = status::ok;
};

/// An estimate is an outcome already, or bounds on the real result. On a CPU, this rounds to nearest.
template <class Result, class Estimate>
WARPFOLD_INLINE outcome<Result> decide(const Estimate& estimate) {
  if constexpr (is_same<Estimate, outcome<Result>>) {
    return estimate;
  } else {
    outcome<Result> made;
    made.proved = exact::try_round(estimate, made.value);
    return made;
  }
}

}  // namespace warpfold::ops
