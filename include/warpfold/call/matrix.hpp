// The matrix operations: each is a plain one, on operands that are seen with other axes.
#pragma once

#include "warpfold/call/front.hpp"

namespace warpfold::call {

template <class X>
view shape_of(const X& x) {
  if constexpr (is_tensor<X>) {
    return x.view();
  } else {
    static_assert(is_range<const X>, "warpfold: a matrix operation takes tensors and ranges");
    return view_of(x);
  }
}

struct matvec_item {
  static constexpr title named{"", "matvec", {"a", "b", "out", "axis"}};

  template <class A, class B, class Out>
  static auto of(const A& a, const B& b, Out& out) {
    check_matvec(shape_of(a), shape_of(b));
    return unchecked(a, b, out);
  }

  template <class A, class B, class Out>
  static auto unchecked(const A& a, const B& b, Out& out) {
    return binary_item<ops::dot>{}(a, b, axis_option{{}, axis_list::last()}).into(out);
  }
};

struct outer_item {
  static constexpr title named{"", "outer", {"a", "b", "out"}};

  template <class A, class B, class Out>
  static auto of(const A& a, const B& b, Out& out) {
    const view own = shape_of(a);
    check_outer(own, shape_of(b));
    const tensor column(static_cast<element_in<const A>*>(own.data), {own.shape[0], 1}, {own.strides[0], 0});
    return store_of(out, lazily<ops::multiply>(column, b));
  }
};

struct transpose_item {
  static constexpr title named{"", "transpose", {"x", "out"}};

  template <class T, class Out>
  static auto of(const tensor<T>& x, Out& out) {
    return store_of(out, x.transposed());
  }
};

inline namespace WARPFOLD_ROUTE {

/// The last of its `Arguments` is `out`.
template <class Item, int Arguments>
struct matrix_function {
  /// Runs where the data lives, and waits.
  template <class... X, std::enable_if_t<sizeof...(X) == Arguments, int> = 0>
  void operator()(X&&... x) const {
    call_of<Item>(Item::of(x...)).now();
  }

  /// Queues the same on a stream.
  template <class... X, std::enable_if_t<sizeof...(X) == Arguments, int> = 0>
  void operator()(stream on, X&&... x) const {
    run_on<Item>(on, Item::of(x...));
  }
};

}  // namespace WARPFOLD_ROUTE
}  // namespace warpfold::call
