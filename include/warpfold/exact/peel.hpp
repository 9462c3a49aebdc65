// Splitting doubles at one position, so that their leading parts add up without error.
#pragma once

#include "warpfold/exact/arithmetic.hpp"
#include "warpfold/exact/format.hpp"

namespace warpfold::exact {

/// For up to 2^CountBits doubles whose exponent fields are at most `field`, so that each is below
/// some 2^e: the pivot 1.5 × 2^(e + CountBits + 1). It is a NaN if that is too large.
template <int CountBits>
WARPFOLD_INLINE double pivot_for(uint32 field) {
  constexpr uint32 top_field = 0x7ff;
  const uint32 raised = field + CountBits + 2;
  return copy_bits<double>(uint64{raised < top_field ? raised : top_field} << 52 | uint64{1} << 51);
}

/// x rounded to the pivot's unit. What remains of x is a double, and all the leading parts sum to at
/// most 2^51 units, so that their sum is exact in any order. Rounding must be to nearest.
template <class Real>
WARPFOLD_INLINE Real leading_part(const Real& x, const Real& pivot) {
  return subtract(add(x, pivot), pivot);
}

WARPFOLD_INLINE uint32 exponent_field(double x) { return static_cast<uint32>(magnitude_bits(x) >> 52); }

}  // namespace warpfold::exact
