// Binary fractions of any length, with exact sums and products, for the formulas over exact sums.
//
// A digit is signed, and at most a little over half the base. So no carry travels further than the next
// digit, a crew works on all the digits at once, and a number has the sign of its top digit.
#pragma once

#include "warpfold/exact/accumulator.hpp"
#include "warpfold/exact/crew.hpp"
#include "warpfold/exact/rounding.hpp"

namespace warpfold::exact {

/// The words that a formula needs for its numbers, if it multiplies at most two sums of `limbs` limbs
/// and a few constants. The cosine needs most: under 18 for each limb.
WARPFOLD_INLINE constexpr int workspace_words(int limbs) { return 24 * limbs + 256; }

/// Σ digits[i] × 2^(32 (i + shift)), where |digit| ≤ 2^31 + 2^10 and neither end is zero.
/// Every member of the crew holds the same number, and calls each operation.
template <class Crew>
struct number {
  int64** unused;  ///< the member's own cursor into the workspace, from which each result takes its digits
  const int64* digits;
  int size;
  int shift;

  /// Σ limb(i) × 2^(32 (i + shift)), for i below `count`.
  template <class Limb>
  static WARPFOLD_INLINE number of(int64** unused, int count, int shift, const Limb& limb) {
    return from_columns(unused, count, shift, [&](int i, column& sum) { sum.add(limb(i)); });
  }

  /// The finite terms' sum.
  template <class T>
  static WARPFOLD_INLINE number of(int64** unused, const accumulator<T>& sum) {
    return of(unused, accumulator<T>::digit_limbs, accumulator<T>::lowest_exponent / 32,
              [&](int i) { return sum.limbs[i]; });
  }

  /// value × 2^exponent, for a value that is not negative.
  WARPFOLD_OUT_OF_LINE number scaled(int64 value, int exponent) const {
    return of(unused, 2, exponent >> 5,
              [&](int i) { return int64{static_cast<uint32>(value >> 32 * i)} << (exponent & 31); });
  }

  WARPFOLD_INLINE int sign() const { return size == 0 ? 0 : digits[size - 1] < 0 ? -1 : 1; }

  WARPFOLD_OUT_OF_LINE number operator*(const number other) const {
    return from_columns(unused, size + other.size, shift + other.shift, [&](int k, column& sum) {
      const int end = smaller_of(k + 1, size);
      for (int i = larger_of(0, k + 1 - other.size); i < end; ++i) sum.add(digits[i] * other.digits[k - i]);
    });
  }

  /// this + factor × other, for a factor of ±1. The result is as long as the span of both.
  WARPFOLD_OUT_OF_LINE number plus(int factor, const number other) const {
    const int low = smaller_of(size == 0 ? other.shift : shift, other.size == 0 ? shift : other.shift);
    const int high = larger_of(size == 0 ? low : shift + size, other.size == 0 ? low : other.shift + other.size);
    return of(unused, high - low, low, [&](int i) { return digit_at(low + i) + factor * other.digit_at(low + i); });
  }

  WARPFOLD_INLINE number operator-(const number& other) const { return plus(-1, other); }

  /// At least 63 of them.
  WARPFOLD_OUT_OF_LINE leading_bits leading() const {
    if (size == 0) return {};
    const int low = shift + size - 3;
    int128 top = 0;
    for (int i = 2; i >= 0; --i) top = top * (int64{1} << 32) + sign() * digit_at(low + i);
    // What lies below those three digits is less than a unit, and has the sign of its own top digit.
    const int next = find_last<Crew>(size - 3, [&](int i) { return digits[i] != 0; });
    if (next >= 0 && sign() * digits[next] < 0) top -= 1;
    const int excess = top >> 64 == 0 ? 0 : bit_length(static_cast<uint64>(top >> 64));
    const bool inexact = next >= 0 || (static_cast<uint64>(top) & ((uint64{1} << excess) - 1)) != 0;
    return leading_bits::of(static_cast<uint64>(top >> excess), 32 * low + excess, inexact, sign() < 0);
  }

 private:
  /// A sum of up to 512 words, as low + high × 2^32.
  struct column {
    int64 low;
    int64 high;

    WARPFOLD_INLINE void add(int64 word) {
      low += static_cast<uint32>(word);
      high += word >> 32;
    }
  };

  WARPFOLD_INLINE int64 digit_at(int place) const {
    return place >= shift && place < shift + size ? digits[place - shift] : 0;
  }

  /// `fill(k, column)` adds the words of weight k. The columns lie past the result's digits.
  template <class Fill>
  static WARPFOLD_INLINE number from_columns(int64** unused, int count, int shift, const Fill& fill) {
    int64* columns = *unused + count + 2;
    WARPFOLD_ROLLED
    for (int k = Crew::rank(); k < count; k += Crew::size) {
      column sum{};
      fill(k, sum);
      columns[k] = sum.low;
      columns[count + k] = sum.high;
    }
    return balance(unused, count, shift);
  }

  static WARPFOLD_OUT_OF_LINE number balance(int64** unused, int count, int shift) {
    int64* made = *unused;
    const int size = count + 2;
    const int64* columns = made + size;
    const auto total = [&](int k) {
      return (k >= 0 && k < count ? columns[k] : 0) + (k >= 1 && k <= count ? columns[count + k - 1] : 0);
    };
    Crew::sync();
    WARPFOLD_ROLLED
    for (int k = Crew::rank(); k < size; k += Crew::size) {
      made[k] = static_cast<int32>(total(k)) + ((total(k - 1) + (int64{1} << 31)) >> 32);
    }
    Crew::sync();
    *unused += size;
    const int end = find_last<Crew>(size, [&](int k) { return made[k] != 0; }) + 1;
    const int length = find_last<Crew>(end, [&](int k) { return made[end - 1 - k] != 0; }) + 1;
    return {unused, made + end - length, length, shift + end - length};
  }
};

template <class Crew>
WARPFOLD_INLINE bool is_zero(const number<Crew>& x) {
  return x.size == 0;
}

template <class Crew>
WARPFOLD_INLINE number<Crew> constant(int64 value, const number<Crew>& like) {
  return like.scaled(value, 0);
}

template <class Result, class Crew>
WARPFOLD_INLINE Result round_to(const number<Crew>& x) {
  return round_to<Result>(x.leading());
}

}  // namespace warpfold::exact
