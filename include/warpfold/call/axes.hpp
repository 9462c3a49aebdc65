// Some axes of an array, as NumPy numbers them, in one word.
#pragma once

#include <stdexcept>
#include <string>

#include "warpfold/call/view.hpp"

namespace warpfold::call {

class axis_list {
 public:
  /// However many the array has.
  static axis_list all() { return copy_bits<axis_list>(~uint64{0}); }

  static axis_list last() {
    axis_list made;
    made.add(-1);
    return made;
  }

  void add(int64 axis) {
    if (size() == view::max_rank || axis <= -zero || axis >= zero - 1) {
      throw std::invalid_argument("warpfold: axis " + std::to_string(axis) +
                                  " is out of range, or one too many; expected at most 8, from -8 to 7");
    }
    bytes_ |= static_cast<uint64>(axis + zero) << 8 * size();
  }

  [[nodiscard]] bool is_all() const { return bytes_ == ~uint64{0}; }
  [[nodiscard]] int size() const { return bytes_ == 0 ? 0 : divide_up(bit_length(bytes_), 8); }
  [[nodiscard]] int operator[](int index) const { return static_cast<uint8>(bytes_ >> 8 * index) - zero; }

 private:
  static constexpr int zero = 128;
  uint64 bytes_ = 0;  ///< a byte for each axis, none of them 0
};

}  // namespace warpfold::call
