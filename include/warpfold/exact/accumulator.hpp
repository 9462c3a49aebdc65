// The exact pass: a fixed-point integer wide enough for any sum of products, and how terms enter it.
#pragma once

#include "warpfold/exact/format.hpp"

namespace warpfold::exact {

/// Keeps the value, and brings every digit but the signed top one into [0, 2^32).
WARPFOLD_INLINE void take_carries(int64* digits, int count) {
  for (int i = 0; i + 1 < count; ++i) {
    digits[i + 1] += digits[i] >> 32;
    digits[i] = static_cast<uint32>(digits[i]);
  }
}

/// The sum of up to 2^63 values of T, or products of two: Σ limbs[i] × 2^(32 i + lowest_exponent).
///
/// A limb holds a 32-bit digit in 64 bits, so carries can wait for 2^31 additions. Three more limbs
/// count the non-finite terms. So two accumulators merge by adding their arrays, in any order.
template <class T>
struct accumulator {
  static constexpr int limb_bits = 32;
  static constexpr int lowest_exponent = -divide_up(-2 * format<T>::min_exponent, limb_bits) * limb_bits;
  static constexpr int digit_limbs = (2 * format<T>::max_exponent + 64 - lowest_exponent) / limb_bits + 1;
  static constexpr int nan_count = digit_limbs;
  static constexpr int positive_infinity_count = digit_limbs + 1;
  static constexpr int negative_infinity_count = digit_limbs + 2;
  static constexpr int size = digit_limbs + 3;

  int64 limbs[size];

  WARPFOLD_INLINE void add_digit(int limb, int64 digit) { limbs[limb] += digit; }

  WARPFOLD_INLINE void carry() { take_carries(limbs, digit_limbs); }

  WARPFOLD_INLINE void merge(const accumulator& other) {
    for (int i = 0; i < size; ++i) limbs[i] += other.limbs[i];
    carry();
  }

  /// The IEEE sum of the non-finite terms: 0 if there are none.
  WARPFOLD_INLINE double non_finite_sum() const {
    using wide = format<double>;
    const bool positive = limbs[positive_infinity_count] != 0;
    const bool negative = limbs[negative_infinity_count] != 0;
    if (limbs[nan_count] != 0 || (positive && negative)) return quiet_nan<double>();
    return copy_bits<double>(positive || negative ? wide::infinity | (negative ? wide::sign : 0) : 0);
  }
};

/// Which limb counts a non-finite value, or product.
template <class T, class... Rest>
WARPFOLD_INLINE int non_finite_limb(T first, Rest... rest) {
  const auto spoils = [](T factor) { return is_nan(factor) || magnitude_bits(factor) == 0; };
  if ((spoils(first) || ... || spoils(rest))) return accumulator<T>::nan_count;
  const bool negative = ((bits_of(first) ^ ... ^ bits_of(rest)) & format<T>::sign) != 0;
  return negative ? accumulator<T>::negative_infinity_count : accumulator<T>::positive_infinity_count;
}

/// Cuts terms into digits for a table whose row r has the weight of bit r × Spacing of an accumulator.
/// `table.add_digit(row, digit)` gets each row at most once a term, with |digit| ≤ 2^DigitBits.
template <int Spacing, int DigitBits>
struct digit_cutter {
  static_assert(DigitBits % Spacing == 0 && 32 % Spacing == 0 && DigitBits <= 32);
  static constexpr int rows_per_limb = 32 / Spacing;

  /// A value, or the product of two. A non-finite term adds digits too, but its count overrides them.
  template <class Table, class... T>
  static WARPFOLD_INLINE void cut(Table& table, T... factors) {
    if (!(is_finite(factors) && ...)) table.add_digit(non_finite_limb(factors...) * rows_per_limb, 1);
    cut_finite(table, factors...);
  }

  template <class Table, class T>
  static WARPFOLD_INLINE void cut_finite(Table& table, T x) {
    const decomposed<T> term = decompose(x);
    cut_integer<format<T>::precision>(table, is_negative(x) ? -term.magnitude : term.magnitude,
                                      term.position + format<T>::min_exponent - accumulator<T>::lowest_exponent);
  }

  template <class Table, class T>
  static WARPFOLD_INLINE void cut_finite(Table& table, T a, T b) {
    using product = choose<sizeof(T) == 2, int32, choose<sizeof(T) == 4, int64, int128>>;
    constexpr int offset = 2 * format<T>::min_exponent - accumulator<T>::lowest_exponent;
    const decomposed<T> left = decompose(a);
    const decomposed<T> right = decompose(b);
    const bool negative = ((bits_of(a) ^ bits_of(b)) & format<T>::sign) != 0;
    cut_integer<2 * format<T>::precision>(table, product{negative ? -left.magnitude : left.magnitude} * right.magnitude,
                                          left.position + right.position + offset);
  }

  /// A finite double that is a sum of T's terms, and so a multiple of an accumulator's unit.
  template <class T, class Table>
  static WARPFOLD_INLINE void cut_partial_sum(Table& table, double x) {
    const decomposed<double> sum = decompose(x);
    const int position = sum.position + format<double>::min_exponent - accumulator<T>::lowest_exponent;
    const int64 magnitude = sum.magnitude >> smaller_of(larger_of(-position, 0), 63);
    cut_integer<format<double>::precision>(table, is_negative(x) ? -magnitude : magnitude, larger_of(position, 0));
  }

 private:
  /// value × 2^position, for |value| < 2^Bits. The top digit carries the sign.
  template <int Bits, class Integer, class Table>
  static WARPFOLD_INLINE void cut_integer(Table& table, Integer value, uint32 position) {
    constexpr int digits = (Bits + Spacing - 1 + DigitBits - 1) / DigitBits;
    constexpr int step = DigitBits / Spacing;
    constexpr uint32 mask = ~uint32{0} >> (32 - DigitBits);
    const int row = static_cast<int>(position / Spacing);
    const uint32 shift = position % Spacing;

    const uint32 lowest = static_cast<uint32>(value) << shift;
    table.add_digit(row, digits == 1 ? int64{static_cast<int32>(lowest)} : int64{lowest & mask});
    const Integer rest = value >> (DigitBits - shift);
    for (int i = 1; i < digits; ++i) {
      const auto digit = static_cast<int64>(rest >> ((i - 1) * DigitBits));
      table.add_digit(row + i * step, i + 1 < digits ? digit & mask : digit);
    }
  }
};

}  // namespace warpfold::exact
