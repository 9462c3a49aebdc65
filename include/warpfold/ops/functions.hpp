// Element functions. To add one, write its struct and name it in `functions`.
#pragma once

#include "warpfold/exact/arithmetic.hpp"

namespace warpfold::ops {

struct subtract {
  static constexpr const char* name = "subtract";
  static constexpr int arity = 2;
  template <class T>
  static constexpr bool accepts = is_float<T>;

  template <class T>
  static WARPFOLD_INLINE T apply(T a, T b) {
    return exact::subtract(a, b);
  }
};

using functions = type_list<subtract>;

}  // namespace warpfold::ops
