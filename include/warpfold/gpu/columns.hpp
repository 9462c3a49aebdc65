// A block's exact sum in shared memory, at a speed that does not depend on the data.
//
// Digits go into a table with a row per weight and a column per lane. A column is one bank, so a
// warp's additions never conflict. The cells are 32 bits wide because shared memory adds those
// atomically in hardware; a 64-bit addition there is a compare-and-swap loop.
#pragma once

#include "warpfold/exact/number.hpp"
#include "warpfold/gpu/arguments.hpp"

namespace warpfold::gpu {

/// Declare it __shared__. All threads of a one-dimensional block call clear() and fold() together.
/// In a table of fewer columns, some lanes share one.
template <class T, int Columns = warp_size>
struct columns {
  /// Rows a byte apart save a digit. float64 has too many rows for that.
  static constexpr int spacing = sizeof(T) < 8 ? 8 : 16;
  using cutter = exact::digit_cutter<spacing, digit_bits>;
  static constexpr int limbs = exact::accumulator<T>::size;
  static constexpr int rows = limbs * cutter::rows_per_limb;

  union {
    alignas(int4) int32 cells[rows][Columns];
    /// For the formula, between a fold() and the next clear(), if the table has the room.
    int64 workspace[Columns == warp_size ? exact::workspace_words(exact::accumulator<T>::digit_limbs) : 1];
  };
  int64 row_totals[rows];
  exact::accumulator<T> total;

  WARPFOLD_DEVICE void clear() {
    const int threads = static_cast<int>(blockDim.x);
    const int thread = static_cast<int>(threadIdx.x);
#pragma unroll 1
    for (int i = thread; i < rows * Columns / 4; i += threads) reinterpret_cast<int4*>(cells)[i] = {};
#pragma unroll 1
    for (int i = thread; i < limbs; i += threads) total.limbs[i] = 0;
    __syncthreads();
  }

  /// Adds a value, or the product of two.
  template <class... Values>
  WARPFOLD_INLINE void include(Values... values) {
    cutter::cut(*this, values...);
  }

  /// The same for terms that are known to be finite, which is quicker.
  struct finite_terms {
    columns& table;

    template <class... Values>
    WARPFOLD_INLINE void include(Values... values) {
      cutter::cut_finite(table, values...);
    }
  };

  WARPFOLD_INLINE void add_digit([[maybe_unused]] int row, [[maybe_unused]] int64 digit) {
#ifdef __CUDA_ARCH__
    atomicAdd(&cells[row][threadIdx.x % Columns], static_cast<int32>(digit));
#endif
  }

  /// Empties the table into `total`, each limb of which grows by less than 2^33.
  WARPFOLD_DEVICE void fold() {
    const int threads = static_cast<int>(blockDim.x);
    const int thread = static_cast<int>(threadIdx.x);
    __syncthreads();
#pragma unroll 1
    for (int row = thread; row < rows; row += threads) {
      int64 sum = 0;
#pragma unroll 8
      for (int i = 0; i < Columns; ++i) {
        int32& cell = cells[row][(i + thread) % Columns];  // each lane in another bank
        sum += cell;
        cell = 0;
      }
      row_totals[row] = sum;
    }
    __syncthreads();
    // No term reaches the top digit limb and no count reaches 2^32, so nothing carries into a count.
#pragma unroll 1
    for (int limb = thread; limb < limbs; limb += threads) {
      total.limbs[limb] += static_cast<uint32>(limb_total(limb)) + (limb > 0 ? limb_total(limb - 1) >> 32 : 0);
    }
    __syncthreads();
  }

 private:
  WARPFOLD_DEVICE int64 limb_total(int limb) const {
    int64 sum = 0;
#pragma unroll
    for (int i = 0; i < cutter::rows_per_limb; ++i) {
      sum += row_totals[limb * cutter::rows_per_limb + i] * (int64{1} << (i * spacing));
    }
    return sum;
  }
};

}  // namespace warpfold::gpu
