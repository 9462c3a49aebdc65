// The benchmark's inputs, as a function of the index, for host and device.
#pragma once

#include <cmath>

#include "warpfold/exact/half.hpp"

namespace bench {

enum class values {
  normal,      ///< standard normal, or integers from −2^15 to 2^15
  far_mean,    ///< the same, about a mean so large that a few bits of them are left
  integers,    ///< from 0 to 9
  sparse,      ///< one in a thousand is not zero
  orthogonal,  ///< in each 64, b is a with its halves swapped and one of them negated
  nans,        ///< one in 4096
  cancelling,  ///< scaled by 2^±30, or 2^±400 in float64. Half of each 64 cancel the others, but for one tiny term
  widest,      ///< scaled by 2^±1000, so that every first pass overflows and every exact sum is as long as can be
};

/// Steele, Lea and Flood's SplitMix64.
WARPFOLD_INLINE unsigned long random_bits(int operand, long index) {
  unsigned long z = (index + ((operand + 1UL) << 40)) * 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

/// A float of one of the kinds that start from a normal value, given that and its random bits.
template <class T>
WARPFOLD_INLINE double float_element(int operand, long index, values kind, double normal, unsigned long z) {
  const auto scaled = [&](int spread) { return ldexp(normal, static_cast<int>((z >> 11) % (2UL * spread)) - spread); };
  constexpr int spread = sizeof(T) == 4 ? 30 : 400;
  switch (kind) {
    case values::far_mean: return normal + ldexp(0.1, warpfold::exact::format<T>::precision - 1);
    case values::nans: return index % 4096 == 77 ? NAN : normal;
    case values::widest: return scaled(1000);
    case values::cancelling:
      if (index % 32 == 0) return index % 64 == 0 ? ldexp(normal, -spread) : 0;
      return operand == 0 && (index & 32) != 0 ? -scaled(spread) : scaled(spread);
    default: return normal;
  }
}

/// Element `index` of operand 0 or 1.
template <class T>
WARPFOLD_INLINE T element(int operand, long index, values kind) {
  const bool turned = kind == values::orthogonal && operand == 1;
  const unsigned long z =
      turned ? random_bits(0, index ^ 32) : random_bits(operand, kind == values::cancelling ? index & ~32L : index);
  if (kind == values::integers) return static_cast<T>(z % 10);
  if (kind == values::sparse && z % 1000 != 0) return 0;
  const int sign = turned && (index & 32) != 0 ? -1 : 1;
  if constexpr (warpfold::is_integer<T>) {
    return sign * (static_cast<int>(z) >> 16) + (kind == values::far_mean ? T{1} << (8 * sizeof(T) - 2) : 0);
  } else {
    const double radius = sqrt(-2 * log(static_cast<double>((z & 0xffffffff) + 1) * 0x1p-32));
    const double normal = sign * radius * cos(static_cast<double>(z >> 32) * 0x1p-31 * M_PI);
    return static_cast<T>(float_element<T>(operand, index, kind, normal, z));
  }
}

/// A mask that keeps a random half.
WARPFOLD_INLINE bool is_kept(long index) { return random_bits(2, index) % 2 == 0; }

}  // namespace bench
