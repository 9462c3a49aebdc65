// The shape that a call's arrays broadcast to, and the order in which it walks their axes.
#pragma once

#include <string>

#include "dispatch/argument.hpp"

namespace warpfold::dispatch {

/// As Python prints it.
std::string shape_text(const argument& array);

/// Its own axes count from the innermost.
class layout {
 public:
  /// Widens the shape. False if the array does not broadcast with it.
  bool include(const argument& array);

  /// Once all are included. False if there are more than max_length elements.
  bool count_elements();

  /// Walks a leader's memory in order, or without one, the last axis fastest.
  void follow(const argument* leader);

  /// A bit for each axis that an array has in full.
  [[nodiscard]] uint64 covered_by(const argument& array) const;
  [[nodiscard]] uint64 all_axes() const { return rank_ == 0 ? 0 : ~uint64{0} >> (64 - rank_); }

  /// An array in the order of the walk, with as few axes as it can have. False if a view has fewer still.
  bool lay(const argument& array, call::view& made) const;

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int64 extent(int axis) const { return extents_[axis]; }
  [[nodiscard]] int64 count() const { return count_; }
  [[nodiscard]] std::string text() const;

  /// The outermost axis first, and the strides in elements, of a new array that the walk fills from end to end.
  void describe(int64* shape, int64* strides) const;

 private:
  int rank_ = 0;
  int64 count_ = 1;
  int64 extents_[max_axes];
  uint8 order_[max_axes];  ///< the fastest first
};

}  // namespace warpfold::dispatch
