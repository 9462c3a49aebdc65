// Element functions. To add one, write its struct and name it in `functions`.
#pragma once

#include "warpfold/exact/arithmetic.hpp"

namespace warpfold::ops {

struct subtract {
  static constexpr const char* name = "subtract";
  static constexpr int arity = 2;
  template <class T>
  static constexpr bool accepts = is_float<T> && !is_half<T>;

  template <class T>
  static WARPFOLD_INLINE T apply(T a, T b) {
    return exact::subtract(a, b);
  }
};

/// Promotion to a common type. It is exact, except that an int64 rounds to the nearest double.
template <class To>
struct promote {
  static constexpr const char* name = is_same<To, float> ? "promote<float>"
                                      : is_float<To>     ? "promote<double>"
                                                         : "promote<int64>";
  static constexpr int arity = 1;
  template <class T>
  static constexpr bool accepts = is_same<To, float> ? is_half<T>
                                  : is_float<To>     ? is_float<T> || is_integer<T>
                                                     : is_integer<T>;

  template <class T>
  static WARPFOLD_INLINE To apply(T x) {
    if constexpr (is_integer<T>) {
      return static_cast<To>(x);
    } else if constexpr (is_same<To, float>) {
      return exact::to_float(x);
    } else {
      return exact::widen(x);
    }
  }
};

// A mask is a byte for each element, and keeps those whose byte is not zero.

/// x == x
struct is_number {
  static constexpr const char* name = "is_number";
  static constexpr int arity = 1;
  template <class T>
  static constexpr bool accepts = is_float<T>;

  template <class T>
  static WARPFOLD_INLINE uint8 apply(T x) {
    if constexpr (is_half<T>) {
      // A GPU converts and compares in fewer instructions than a test of the bits takes.
      return WARPFOLD_DEVICE_OR_HOST(apply(exact::to_float(x)), exact::is_nan(x) ? 0 : 1);
    } else {
      return exact::at_least(x, x) ? 1 : 0;
    }
  }
};

struct both {
  static constexpr const char* name = "both";
  static constexpr int arity = 2;
  template <class T>
  static constexpr bool accepts = is_same<T, uint8>;

  static WARPFOLD_INLINE uint8 apply(uint8 a, uint8 b) { return smaller_of(a, b); }
};

using functions = type_list<subtract, promote<float>, promote<double>, promote<int64>, is_number, both>;

}  // namespace warpfold::ops
