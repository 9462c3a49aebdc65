// A pointer with a shape and strides, in host or device memory.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <stdexcept>

#include "warpfold/call/lazy.hpp"

namespace warpfold {

/// Up to 8 axes, the outermost first. It is an expression, and broadcasts as in NumPy.
template <class T>
class tensor : public expression {
  using list = std::initializer_list<int64>;

 public:
  /// With no gaps, and the last axis fastest. `shape` is a braced list, or any range of integers.
  template <class Shape = list>
  tensor(T* data, const Shape& shape) {
    elements_.data = const_cast<std::remove_cv_t<T>*>(data);
    elements_.shape[0] = 1;
    fill(elements_.shape, shape);
    uint64 stride = 1;  // it wraps for a shape that no call accepts
    for (int axis = 0; axis < elements_.rank; stride *= static_cast<uint64>(elements_.shape[axis++]))
      elements_.strides[axis] = static_cast<int64>(stride);
  }

  /// The strides are in elements, and may be negative or zero. `data` is the element whose indices are all 0.
  template <class Shape = list, class Strides = list>
  tensor(T* data, const Shape& shape, const Strides& strides) : tensor(data, shape) {
    if (std::size(strides) != std::size(shape))
      throw std::invalid_argument("warpfold::tensor: the shape and the strides differ in length");
    fill(elements_.strides, strides);
  }

  /// The same memory, with the axes in reverse order.
  [[nodiscard]] tensor transposed() const {
    tensor made = *this;
    for (int axis = 0, other = elements_.rank - 1; other >= 0; ++axis, --other) {
      made.elements_.shape[axis] = elements_.shape[other];
      made.elements_.strides[axis] = elements_.strides[other];
    }
    return made;
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(elements_.data); }

  // As an expression.
  using spelled = std::remove_cv_t<T>;
  static_assert(call::is_element<spelled>, "warpfold: a tensor holds an element type or bool");
  static constexpr int slots = 1;
  template <int First>
  using node = ops::operand<First, call::stored_as<spelled>>;

  void collect(call::view*& next) const { *next++ = elements_; }
  [[nodiscard]] const call::view& view() const { return elements_; }

 private:
  template <class Numbers>
  void fill(int64* innermost_first, const Numbers& numbers) {
    int count = 0;
    for (const auto number : numbers) {
      if (count == call::view::max_rank) throw std::invalid_argument("warpfold::tensor: there are more than 8 axes");
      innermost_first[count++] = static_cast<int64>(number);
    }
    std::reverse(innermost_first, innermost_first + count);
    elements_.rank = count > 0 ? count : 1;
  }

  call::view elements_{};  // NOLINT(readability-redundant-member-init): it zeroes the axes
};

namespace call {

template <class T>
inline constexpr bool is_tensor = false;
template <class T>
inline constexpr bool is_tensor<tensor<T>> = true;

/// Whether an expression or an item, or any part of it, needs its operands' axes.
template <class T>
inline constexpr bool has_axes = is_tensor<T>;
template <template <class...> class Holder, class... Parts>
inline constexpr bool has_axes<Holder<Parts...>> = is_tensor<Holder<Parts...>> || (has_axes<Parts> || ...);

/// The element type of a range or a tensor. It is const if they are.
template <class Out>
auto* pointer_into(Out& out) {
  static_assert(is_range<Out> || is_tensor<std::remove_cv_t<Out>>, "warpfold: out must be a range or a tensor");
  return raw_pointer(std::data(out));
}
template <class Out>
using element_in = std::remove_pointer_t<decltype(pointer_into(std::declval<Out&>()))>;

}  // namespace call

// Argument-dependent lookup does not see into this namespace.
namespace makers {

/// Row by row, with no gaps. For one that lies column by column, write `matrix(data, columns, rows).transposed()`.
template <class T, class Rows, class Columns>
[[nodiscard]] tensor<T> matrix(T* data, Rows rows, Columns columns) {
  return {data, {static_cast<int64>(rows), static_cast<int64>(columns)}};
}

}  // namespace makers

}  // namespace warpfold
