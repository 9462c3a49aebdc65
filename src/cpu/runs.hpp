// Cuts a block of an array of several axes into evenly spaced runs.
#pragma once

#include <algorithm>
#include <optional>

#include "cpu/tuning.hpp"
#include "warpfold/call/view.hpp"

namespace warpfold::cpu {

/// `count` elements, which are `step` apart in the block and `stride` apart in the array.
struct run {
  int64 position;
  int64 step;
  int64 offset;
  int64 stride;
  int64 count;
  int64 abreast = 1;  ///< such runs, which follow one another in the block and are neighbours in the array
};

/// A place in an array, which moves in the order of its elements.
class cursor {
 public:
  cursor(const call::view& array, int64 index) : array_(array) {
    for (int axis = 0; axis < array.rank; ++axis) {
      const bool is_last = axis + 1 == array.rank;
      at_[axis] = is_last ? index : index % array.shape[axis];
      offset_ += at_[axis] * array.strides[axis];
      if (!is_last) index /= array.shape[axis];
    }
  }

  [[nodiscard]] int64 offset() const { return offset_; }
  /// The steps from here to the end of an axis.
  [[nodiscard]] int64 left(int axis) const { return array_.shape[axis] - at_[axis]; }

  /// At most as far as that.
  void advance(int axis, int64 steps) {
    at_[axis] += steps;
    offset_ += steps * array_.strides[axis];
    if (left(axis) > 0 || axis + 1 == array_.rank) return;
    offset_ -= at_[axis] * array_.strides[axis];
    at_[axis] = 0;
    advance(axis + 1, 1);
  }

 private:
  const call::view& array_;
  int64 at_[call::view::max_rank] = {};
  int64 offset_ = 0;
};

/// Where a block starts, if its elements are neighbours.
inline std::optional<int64> offset_of_neighbours(const call::view& array, int64 first, int64 count) {
  if (array.strides[0] != 1) return std::nullopt;
  if (array.rank == 1) return first;
  const cursor place(array, first);
  return place.left(0) >= count ? std::optional(place.offset()) : std::nullopt;
}

/// Calls `use(run)` for the rows of a block, or for their columns if the rows are short. If `Abreast`, the rows of a
/// transposed array come several at a time.
template <bool Abreast, class Use>
void each_run(const call::view& array, int64 first, int64 count, const Use& use) {
  const int64 width = array.shape[0];
  const bool has_short_rows = array.rank > 1 && width < tuning::short_row;
  const bool is_transposed = Abreast && array.rank > 1 && array.strides[1] == 1 && array.strides[0] != 0;
  cursor place(array, first);
  for (int64 done = 0; done < count;) {
    const bool takes_rows = (has_short_rows || is_transposed) && place.left(0) == width;
    const int64 rows = takes_rows ? std::min(place.left(1), (count - done) / width) : 0;
    if (is_transposed && rows > 1) {
      use(run{done, 1, place.offset(), array.strides[0], width, rows});
      place.advance(1, rows);
      done += rows * width;
    } else if (rows > width) {
      for (int64 column = 0; column < width; ++column)
        use(run{done + column, width, place.offset() + column * array.strides[0], array.strides[1], rows});
      place.advance(1, rows);
      done += rows * width;
    } else {
      const int64 length = std::min(place.left(0), count - done);
      use(run{done, 1, place.offset(), array.strides[0], length});
      place.advance(0, length);
      done += length;
    }
  }
}

}  // namespace warpfold::cpu
