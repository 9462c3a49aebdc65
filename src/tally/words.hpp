// Arithmetic on a tally's sums, in host memory.
#pragma once

#include "warpfold/call/view.hpp"
#include "warpfold/exact/tally.hpp"

namespace warpfold::tally {

using exact::sum_layout;
/// It holds a sum of any type.
using wide_sum = exact::accumulator<double>;

/// The most elements that one result may have, of all its chunks and ranks.
inline constexpr int64 max_count = int64{1} << 62;

/// A step of the hash in a signature. It is not linear, or a signature could be the mean of two others.
inline uint32 mixed(uint32 hash, int64 value) {
  const uint32 product = (hash + static_cast<uint32>(value) + 1) * 2654435761U;
  return (product ^ product >> 16) * 2654435761U;
}

sum_layout layout_of(const call::dtype* type);

inline void carry(int64* sum, sum_layout layout) { exact::take_carries(sum, layout.digits); }

/// For a layout that has all of the other's digits.
void add(int64* sum, sum_layout layout, const int64* other, sum_layout narrower);

/// `other` has had its carries taken. What lies below the layout's last place is rounded down, or up.
void add(int64* sum, sum_layout layout, const wide_sum& other, bool rounds_up = false);

wide_sum widened(const int64* sum, sum_layout layout);

}  // namespace warpfold::tally
