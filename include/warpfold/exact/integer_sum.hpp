// The exact sum of integers, or of products of two. It needs no second pass.
#pragma once

#include "warpfold/exact/bounds.hpp"

namespace warpfold::exact {

/// Two's complement in 128 bits for int32, and in 192 for int64: room for 2^63 products.
template <class T>
struct integer_sum {
  static constexpr int size = sizeof(T) == 4 ? 2 : 3;
  static constexpr int digits = 2 * size;

  uint64 words[size];

  WARPFOLD_INLINE void include(int128 x) { add(static_cast<uint128>(x), static_cast<uint64>(x >> 127)); }
  WARPFOLD_INLINE void include(T a, T b) { include(choose<sizeof(T) == 4, int64, int128>{a} * b); }
  WARPFOLD_INLINE void merge(const integer_sum& other) { add(other.low(), other.words[size - 1]); }

  /// For a result that fits, whatever the product alone does.
  WARPFOLD_FUNCTION void subtract_product(int64 a, int128 b) {
    const auto b_high = static_cast<int64>(b >> 64);
    include(-(int128{a} * static_cast<uint64>(b)));
    const auto high = static_cast<uint128>(-(int128{a} * b_high));
    add(high << 64, static_cast<uint64>(high >> 64));
  }

  /// For a sum of values, which fits.
  WARPFOLD_INLINE int128 to_int128() const { return static_cast<int128>(low()); }

  /// The sum, or `overflowed` if its magnitude is 2^63 or more.
  WARPFOLD_INLINE int64 to_int64() const {
    const auto value = static_cast<int64>(words[0]);
    const uint64 extension = value < 0 ? ~uint64{0} : 0;
    return words[1] == extension && words[size - 1] == extension ? value : overflowed;
  }

  /// In base 2^32. Only the top one is signed.
  WARPFOLD_INLINE int64 digit(int index) const {
    const auto bits = static_cast<uint32>(words[index / 2] >> 32 * (index % 2));
    return index + 1 < digits ? int64{bits} : int64{static_cast<int32>(bits)};
  }

  /// From digits of any size, whose sum fits.
  static WARPFOLD_INLINE integer_sum of_digits(const int64* each) {
    integer_sum made{};
    int128 carried = 0;
    for (int i = 0; i < digits; ++i) {
      carried = (carried >> 32) + each[i];
      made.words[i / 2] |= uint64{static_cast<uint32>(carried)} << 32 * (i % 2);
    }
    return made;
  }

  /// From the top down, so that a negative sum's leading digits cancel exactly.
  WARPFOLD_FUNCTION headed_bounds enclosure() const {
    headed_bounds sum{};
    for (int i = digits - 1; i >= 0; --i) sum.include(static_cast<double>(digit(i)) * power_of_two(32 * i));
    return sum;
  }

 private:
  WARPFOLD_INLINE uint128 low() const { return uint128{words[1]} << 64 | words[0]; }

  WARPFOLD_INLINE void add(uint128 other_low, [[maybe_unused]] uint64 other_top) {
#ifdef __CUDA_ARCH__
    if constexpr (size == 3) {
      return ptx::add_three_words(words, static_cast<uint64>(other_low), static_cast<uint64>(other_low >> 64),
                                  other_top);
    }
#endif
    const uint128 sum = low() + other_low;
    words[0] = static_cast<uint64>(sum);
    words[1] = static_cast<uint64>(sum >> 64);
    if constexpr (size == 3) words[2] += other_top + (sum < other_low ? 1 : 0);
  }
};

}  // namespace warpfold::exact
