// A pointer and a length, in host or device memory.
#pragma once

#include "warpfold/base.hpp"

namespace warpfold {

template <class T>
class span {
 public:
  template <class Integer>
  span(T* data, Integer size) : data_(data), size_(static_cast<int64>(size)) {}

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] int64 size() const { return size_; }

 private:
  T* data_;
  int64 size_;
};

}  // namespace warpfold
