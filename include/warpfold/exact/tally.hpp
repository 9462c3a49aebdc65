// Reductions that have not ended: exact sums as plain words, which any all-reduce can merge.
#pragma once

#include "warpfold/exact/accumulator.hpp"
#include "warpfold/exact/integer_sum.hpp"

namespace warpfold::exact {

/// The words of one sum, as an accumulator has them: digits in base 2^32, then the counts of NaN, +∞ and −∞ terms.
struct sum_layout {
  static constexpr int counters = 3;

  int digits;
  int fraction;  ///< the digits that weigh less than 1

  template <class T>
  static WARPFOLD_INLINE constexpr sum_layout of() {
    if constexpr (is_float<T>) {
      return {accumulator<T>::digit_limbs, -accumulator<T>::lowest_exponent / 32};
    } else {
      return {integer_sum<T>::digits, 0};
    }
  }

  WARPFOLD_INLINE constexpr int size() const { return digits + counters; }

  /// Where a word goes that belongs to a layout whose digits this one has too.
  WARPFOLD_INLINE int place_of(int word, const sum_layout& narrower) const {
    return word + (word < narrower.digits ? fraction - narrower.fraction : digits - narrower.digits);
  }
};

/// Where the rows of a reduction are added up. All zeros is the tally of no elements.
struct tally {
  int64* count;  ///< of the kept elements
  int64* sums;   ///< one after the other, for each term
  uint64* peak;  ///< in place of sums, a picking reduction's state, which merges by its maximum
  int64 pitch;   ///< from one row's count and sums to the next's. Their peaks are neighbours
  sum_layout layout;

  WARPFOLD_INLINE tally of_row(int64 row) const {
    return {count + row * pitch, sums + row * pitch, peak == nullptr ? peak : peak + row, pitch, layout};
  }

  WARPFOLD_INLINE int64* sum(int term) const { return sums + int64{term} * layout.size(); }
};

}  // namespace warpfold::exact
