// Exact sums in a few doubles, for a short run of terms whose sizes are known to lie close together.
//
// `Real` is double, or a SIMD vector of doubles. Rounding must be to nearest. docs/exactness.md has the proof.
#pragma once

#include "warpfold/exact/bounds.hpp"

namespace warpfold::exact {

/// Of some values: each is at most 2^top in size, and a multiple of 2^unit.
struct reach {
  int top;
  int unit;

  /// Of finite values whose exponent fields lie from `low` to `high`.
  template <class T>
  static WARPFOLD_INLINE reach of_fields(int low, int high) {
    return {larger_of(high, 1) - 1 + format<T>::min_exponent + format<T>::precision,
            larger_of(low, 1) - 1 + format<T>::min_exponent};
  }

  // As a sum, it learns the reach of a term from its factors'.
  WARPFOLD_INLINE void include(const reach& x) { *this = x; }
  WARPFOLD_INLINE void include(const reach& a, const reach& b) { *this = {a.top + b.top, a.unit + b.unit}; }

  friend WARPFOLD_INLINE reach absolute(const reach& x) { return x; }
};

/// The extremes of some values' magnitudes, by their leading 32 bits at most. Zeros do not count.
template <class T>
struct magnitudes {
  static constexpr int dropped = sizeof(T) == 8 ? 32 : 0;
  static constexpr int field_shift = format<T>::precision - 1 - dropped;
  static constexpr int top_field = static_cast<int>(format<T>::infinity >> (format<T>::precision - 1));

  uint32 greatest = 0;
  uint32 below_least = ~uint32{0};  ///< from the bits of the next value down, which wrap for a zero

  WARPFOLD_INLINE void include(T x) {
    greatest = larger_of(greatest, static_cast<uint32>(magnitude_bits(x) >> dropped));
    below_least = smaller_of(below_least, static_cast<uint32>((magnitude_bits(x) - 1) >> dropped));
  }

  WARPFOLD_INLINE bool are_zeros() const { return below_least == ~uint32{0}; }
  WARPFOLD_INLINE int high_field() const { return static_cast<int>(greatest >> field_shift); }
  /// It may be one too low.
  WARPFOLD_INLINE int low_field() const { return static_cast<int>(below_least >> field_shift); }
};

/// The sum of up to 2^CountBits terms. Each bin but the last starts at a pivot, and so takes a term's bits down to the
/// pivot's last place. The next takes what is left.
template <class Real, int Levels, int CountBits>
struct bins {
  static constexpr int level_bits = 52 - CountBits;
  /// The most by which the top of the terms' reach may exceed its unit.
  static constexpr int capacity = Levels * level_bits + 1;

  Real each[Levels];

  static WARPFOLD_INLINE double pivot(int top, int level) {
    return level + 1 == Levels ? 0 : 1.5 * power_of_two(top + CountBits + 1 - level * level_bits);
  }

  template <int Level = 0>
  WARPFOLD_INLINE void include(const Real& x) {
    const Real old = each[Level];
    each[Level] = add(old, x);
    if constexpr (Level + 1 < Levels) include<Level + 1>(subtract(x, subtract(each[Level], old)));
  }

  /// A product that a double holds.
  WARPFOLD_INLINE void include(const Real& a, const Real& b) {
    const Real old = each[0];
    each[0] = multiply_add(a, b, old);
    if constexpr (Levels > 1) include<1>(multiply_add(a, b, subtract(old, each[0])));
  }
};

/// Enough for a term whose factors range over about 2^16.
template <class T>
WARPFOLD_INLINE constexpr int usual_levels(int factors) {
  return sizeof(T) < 8 && factors == 1 ? 1 : 2;
}

/// Bins for a term of so many factors of type T. A product of doubles is its rounded value and its error, which have
/// bins of their own.
template <class Real, class T, int Factors, int Levels, int CountBits>
class binned_sum {
  using part = bins<Real, Levels, CountBits>;

 public:
  static constexpr bool splits = is_same<T, double> && Factors == 2;
  /// A rounded product of normal doubles has none of the exact one's last 52 bits.
  static constexpr int capacity = part::capacity + (splits ? 52 : 0);
  static constexpr int size = splits ? 2 * Levels : Levels;

  /// Within these limits no pivot overflows and no bit underflows. If it `splits`, no factor may be subnormal.
  static WARPFOLD_INLINE bool holds(const reach& terms) {
    return terms.top - terms.unit <= capacity && terms.top >= -700 && terms.top <= 1000;
  }

  /// Bin i's value when it is empty. The sum is that of the bins' distances from these.
  static WARPFOLD_INLINE double pivot(int top, int i) { return part::pivot(top - i / Levels * 53, i % Levels); }
  WARPFOLD_INLINE Real& bin(int i) { return parts_[i / Levels].each[i % Levels]; }

  WARPFOLD_INLINE void include(const Real& x) { parts_[0].include(x); }

  WARPFOLD_INLINE void include(const Real& a, const Real& b) {
    if constexpr (splits) {
      const Real product = multiply(a, b);
      parts_[0].include(product);
      parts_[1].include(multiply_add(a, b, negate(product)));
    } else {
      parts_[0].include(a, b);
    }
  }

 private:
  part parts_[splits ? 2 : 1];
};

}  // namespace warpfold::exact
