// How a norm learns about a row, such that neither threads, vectors nor the rest of the batch change a bit.
//
// A row is cut into chunks, by its length alone. A survey finds a chunk's extremes. Those set a unit, in which its
// terms go into a grid_sum. Neither step depends on order. The chunks' summaries then merge in pairs, as a binary tree.
#pragma once

#include "warpfold/exact/grid_sum.hpp"
#include "warpfold/ops/extremes.hpp"
#include "warpfold/ops/sums.hpp"

namespace warpfold::ops {

inline constexpr int max_chunk_bytes = 32 << 10;

/// The elements in each chunk of a row but the last. The row is not empty.
WARPFOLD_INLINE int chunk_length(int64 length, int element_size) {
  const auto chunks = divide_up<int64>(length, max_chunk_bytes / element_size);
  return static_cast<int>(divide_up<int64>(divide_up(length, chunks), 128) * 128);
}

/// Some extremes of the same elements.
template <class Real, pick... Picks>
struct survey : quickest_extremum<Real, Picks>... {
  using bits = typename exact::format<Real>::bits;
  using state = several<peak<bits>, sizeof...(Picks)>;

  WARPFOLD_INLINE void step(Real x) { (quickest_extremum<Real, Picks>::step(true, x), ...); }
  WARPFOLD_INLINE state close() { return {{quickest_extremum<Real, Picks>::close()...}}; }

  template <pick Pick>
  static WARPFOLD_INLINE Real found(const peak<bits>& top) {
    using order = ranking<Real, Pick>;
    return order::element_of(static_cast<typename order::key>(top.height ^ order::sign));
  }
};

/// Measures doubles in units of 2^exponent, in which `largest` is from 1 to 2.
template <class Real>
class unit {
 public:
  WARPFOLD_INLINE explicit unit(double largest) : exponent(exact::exponent_of(largest)) {}

  WARPFOLD_INLINE double measure(double x) const { return exact::times_power(x, -exponent); }
  /// The grid_sum's scale, for this power of such measures.
  static WARPFOLD_INLINE double size(int /*degree*/) { return 1; }

  int exponent;
};

/// A double holds any sum of the squares of floats. So they stay as they are, and the grid is scaled instead.
template <>
class unit<float> {
 public:
  WARPFOLD_INLINE explicit unit(float largest)
      : size_(copy_bits<double>(exact::bits_of(exact::widen(largest)) & exact::format<double>::infinity)) {}

  static WARPFOLD_INLINE double measure(float x) { return exact::widen(x); }
  WARPFOLD_INLINE double size(int degree) const { return degree == 2 ? size_ * size_ : size_; }

  static constexpr int exponent = 0;

 private:
  double size_;
};

/// What is known of some of a row's elements.
struct summary {
  double count;
  exact::two_doubles centre;  ///< a layer norm's mean, or a softmax's largest element
  double mass;                ///< the sum of the terms; NaN if an element spoils the row
  int64 exponent;             ///< of the unit of both

  /// The same in a unit that is no smaller. `degree` is the power of the elements in a term.
  template <class Real>
  WARPFOLD_INLINE summary in_unit(int64 larger, int degree) const {
    if (is_same<Real, float>) return *this;
    const auto shift = static_cast<int>(exponent - larger);
    return {count,
            {exact::times_power(centre.high, shift), exact::times_power(centre.low, shift)},
            exact::times_power(mass, degree * shift),
            larger};
  }
};

}  // namespace warpfold::ops
