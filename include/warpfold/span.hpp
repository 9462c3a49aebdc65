// A pointer and a length, and perhaps a stride, in host or device memory.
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

/// Element i is first[i × stride]. The stride may be negative or zero.
template <class T>
class strided final {
 public:
  template <class Integer, class Stride>
  strided(T* first, Integer size, Stride stride)
      : first_(first), size_(static_cast<int64>(size)), stride_(static_cast<int64>(stride)) {}

  [[nodiscard]] T* data() const { return first_; }
  [[nodiscard]] int64 size() const { return size_; }
  [[nodiscard]] int64 stride() const { return stride_; }

 private:
  T* first_;
  int64 size_;
  int64 stride_;
};

}  // namespace warpfold
