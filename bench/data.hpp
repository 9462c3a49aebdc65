// The benchmark's inputs, as a function of the index, for host and device.
#pragma once

#include <cmath>
#include <type_traits>

#include "warpfold/base.hpp"

namespace bench {

/// Element `index` of operand 0 or 1: standard normal, or integers from −2^15 to 2^15.
///
/// Cancelling data is also scaled by 2^±30, or 2^±400 for float64. In each run of 64 its second half
/// cancels its first, but for one tiny term. So no first pass can decide.
template <class T>
WARPFOLD_INLINE T element(int operand, long index, bool cancelling) {
  // Steele, Lea and Flood's SplitMix64.
  unsigned long z = ((cancelling ? index & ~32L : index) + ((operand + 1UL) << 40)) * 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  z ^= z >> 31;
  if (std::is_integral_v<T>) return static_cast<T>(static_cast<int>(z) >> 16);

  const double radius = sqrt(-2 * log(static_cast<double>((z & 0xffffffff) + 1) * 0x1p-32));
  const double normal = radius * cos(static_cast<double>(z >> 32) * 0x1p-31 * M_PI);
  if (!cancelling) return static_cast<T>(normal);
  constexpr int spread = sizeof(T) == 4 ? 30 : 400;
  if (index % 32 == 0) return static_cast<T>(index % 64 == 0 ? ldexp(normal, -spread) : 0);
  const double scaled = ldexp(normal, static_cast<int>((z >> 11) % (2UL * spread)) - spread);
  return static_cast<T>(operand == 0 && (index & 32) != 0 ? -scaled : scaled);
}

}  // namespace bench
