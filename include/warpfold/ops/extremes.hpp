// The folds that pick one element: by its value, or by its index.
#pragma once

#include "warpfold/exact/arithmetic.hpp"
#include "warpfold/ops/narrow.hpp"
#include "warpfold/ops/outcome.hpp"

namespace warpfold::ops {

enum class pick { least, greatest, largest_magnitude };

/// Signed integer keys, of which the greatest belongs to the element to pick. NaNs come above all
/// else, and −0 is less than +0. A key that is wider than T holds it in its top bits.
template <class T, pick Pick, class Key = signed_of_size<larger_of<int>(sizeof(T), 4)>>
struct ranking {
  using key = Key;
  using bits = unsigned_of_size<sizeof(Key)>;
  static constexpr bits sign = bits{1} << (8 * sizeof(Key) - 1);
  static constexpr auto lowest = static_cast<Key>(sign);

  static WARPFOLD_INLINE Key key_of(T x) {
    const auto raw = static_cast<bits>(bits{copy_bits<unsigned_of_size<sizeof(T)>>(x)} << padding);
    if constexpr (Pick == pick::largest_magnitude) {
      return static_cast<Key>(is_float<T> ? raw | sign : (static_cast<Key>(raw) < 0 ? 0 - raw : raw) ^ sign);
    } else if constexpr (is_float<T>) {
      // The subtraction wraps the negative NaNs round from the bottom of the order to its top.
      return static_cast<Key>(reverse_negatives(raw ^ negation) - nans());
    } else {
      return static_cast<Key>(raw ^ negation);
    }
  }

  /// An element that has this key.
  static WARPFOLD_INLINE T element_of(Key key) {
    auto raw = static_cast<bits>(key);
    if constexpr (Pick == pick::largest_magnitude) {
      raw ^= sign;
    } else if constexpr (is_float<T>) {
      raw = reverse_negatives(static_cast<bits>(raw + nans())) ^ negation;
    } else {
      raw ^= negation;
    }
    return copy_bits<T>(raw >> padding);
  }

 private:
  static constexpr int padding = 8 * (sizeof(Key) - sizeof(T));
  static constexpr bits reversal = Pick == pick::greatest ? 0 : is_float<T> ? sign : static_cast<bits>(~bits{0});
  /// A carrier by itself is unsigned.
  static constexpr bits negation = reversal ^ (is_narrow<T> ? sign : 0);

  static WARPFOLD_INLINE bits nans() { return static_cast<bits>(exact::format<T>::fraction << padding); }

  /// Sign and magnitude to two's complement order, and back.
  static WARPFOLD_INLINE bits reverse_negatives(bits x) {
    return static_cast<bits>(x ^ (static_cast<bits>(static_cast<Key>(x) >> (8 * sizeof(Key) - 1)) & (sign - 1)));
  }
};

/// The greatest of some keys, counted from the lowest.
template <class Bits>
struct peak {
  Bits height;

  WARPFOLD_INLINE void merge(const peak& other) { height = larger_of(height, other.height); }
};

/// The same, with the lowest index that has it. The index is inverted, so that all zeros is the empty state.
template <class Bits>
struct first_peak {
  Bits height;
  uint64 inverted_index;

  WARPFOLD_INLINE void merge(const first_peak& other) {
    if (other.height > height || (other.height == height && other.inverted_index > inverted_index)) *this = other;
  }
};

template <class T, pick Pick>
struct extremum {
  using order = ranking<T, Pick>;
  using state = peak<typename order::bits>;
  static constexpr bool centred = false;
  static constexpr bool ordered = false;

  typename order::key best = order::lowest;

  WARPFOLD_INLINE void step(bool kept, T x) {
    if (kept) best = larger_of(best, order::key_of(x));
  }

  WARPFOLD_INLINE state close() const { return {static_cast<typename order::bits>(best) ^ order::sign}; }
};

// Making and comparing keys takes four instructions, or nine for a double. Some GPUs compare the values in fewer.

#if __CUDA_ARCH__ >= 800
template <class T, pick Pick>
struct float_extremum : extremum<T, Pick> {
  float picked = exact::to_float(ranking<T, Pick>::element_of(ranking<T, Pick>::lowest));

  WARPFOLD_DEVICE void step(bool kept, T element) {
    const float x =
        Pick == pick::largest_magnitude ? exact::absolute(exact::to_float(element)) : exact::to_float(element);
    if (kept) picked = Pick == pick::least ? ptx::minimum(picked, x) : ptx::maximum(picked, x);
  }

  WARPFOLD_DEVICE auto close() {
    extremum<T, Pick>::step(true, exact::from_float<T>(picked));
    return extremum<T, Pick>::close();
  }
};

/// Of the least or the greatest. A comparison sees neither a NaN nor the sign of a zero, so those are noted apart.
template <pick Pick>
struct double_extremum : extremum<double, Pick> {
  static constexpr bool least = Pick == pick::least;
  double picked = ranking<double, Pick>::element_of(ranking<double, Pick>::lowest);
  bool met_nan = false;
  int32 signs = 0;  ///< negative once an element has had the sign that wins

  WARPFOLD_DEVICE void step(bool kept, double x) {
    if (!kept) return;
    picked = (least ? x < picked : x > picked) ? x : picked;
    met_nan |= !exact::equal(x, x);
    signs |= least ? __double2hiint(x) : ~__double2hiint(x);
  }

  WARPFOLD_DEVICE auto close() {
    const double zero = (signs < 0) == least ? -0.0 : 0.0;
    extremum<double, Pick>::step(true, met_nan ? exact::quiet_nan<double>() : picked == 0 ? zero : picked);
    return extremum<double, Pick>::close();
  }
};

template <class T, pick Pick>
using quickest_extremum = choose<is_float<T> && sizeof(T) < 8, float_extremum<T, Pick>,
                                 choose<is_same<T, double> && Pick != pick::largest_magnitude && WARPFOLD_FAST_DOUBLES,
                                        double_extremum<Pick>, extremum<T, Pick>>>;
#else
template <class T, pick Pick>
using quickest_extremum = extremum<T, Pick>;
#endif

/// The first NaN, or else the first of the best values, among a few elements. The zeros are equal here.
/// They come last first, so that each replaces its equals, and the worst value there is serves as a start.
template <class T, pick Pick>
struct first_extremum {
  using comparable = choose<is_half<T>, float, T>;
  using order = ranking<comparable, Pick>;
  using state = first_peak<typename order::bits>;
  static constexpr bool centred = false;
  static constexpr bool ordered = true;

  comparable best = order::element_of(order::lowest);
  int position = -1;

  /// `element` is a T, or another's `best`.
  template <class Element>
  WARPFOLD_INLINE void step(int at, bool kept, Element element) {
    const comparable x = lift(element);
    const bool as_good = Pick == pick::least ? exact::at_least(best, x) : exact::at_least(x, best);
    if (kept && (as_good || !exact::at_least(x, x))) {
      best = x;
      position = at;
    }
  }

  /// Position p is the index `first` + p × `gap`.
  WARPFOLD_INLINE state close(int64 first, int gap) const {
    const state found{static_cast<typename order::bits>(order::key_of(canonical(best))) ^ order::sign,
                      ~static_cast<uint64>(first + int64{position} * gap)};
    return position < 0 ? state{} : found;
  }

 private:
  /// One zero, and one NaN.
  static WARPFOLD_INLINE comparable canonical(comparable x) {
    if constexpr (is_float<T>) {
      return exact::magnitude_bits(x) == 0 ? 0 : exact::convert<comparable>(x);
    } else {
      return x;
    }
  }
};

/// The picked element. With none to pick: the magnitude 0, or else a NaN or the least integer.
template <class T, pick Pick, class Result>
struct picked_value {
  using order = ranking<T, Pick>;
  static constexpr bool picks = true;
  static constexpr recourse fallback = recourse::none;

  static WARPFOLD_INLINE outcome<Result> estimate(const peak<typename order::bits>& top, const setting& call) {
    const T element = order::element_of(static_cast<typename order::key>(top.height ^ order::sign));
    if constexpr (Pick == pick::largest_magnitude) {
      return {exact::convert<Result>(exact::absolute(element))};
    } else {
      if (call.count > 0) return {exact::convert<Result>(element)};
      if constexpr (is_float<Result>) {
        return {exact::quiet_nan<Result>(), true, status::empty};
      } else {
        return {static_cast<Result>(ranking<Result, Pick>::lowest), true, status::empty};
      }
    }
  }
};

/// The picked element's index, or −1.
struct picked_index {
  static constexpr bool picks = false;
  static constexpr recourse fallback = recourse::none;

  template <class Bits>
  static WARPFOLD_INLINE outcome<int64> estimate(const first_peak<Bits>& top, const setting& /*call*/) {
    return {static_cast<int64>(~top.inverted_index), true, top.inverted_index == 0 ? status::empty : status::ok};
  }
};

}  // namespace warpfold::ops
