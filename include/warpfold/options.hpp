// What may follow a reduction's or a norm's other arguments, in any order.
#pragma once

#include <cstddef>
#include <limits>
#include <type_traits>

#include "warpfold/call/axes.hpp"
#include "warpfold/call/promotion.hpp"

namespace warpfold {

namespace call {

struct option {};

template <class Result>
struct result_option : option {};

template <int Order>
struct order_option : option {};

template <class Mask>
struct mask_option : option {
  Mask mask;
};

struct ddof_option : option {
  int64 value;
};

struct axis_option : option {
  axis_list axes;
};

struct epsilon_option : option {
  double value;
};

template <class Values>
struct weight_option : option {
  Values values;
};

template <class Values>
struct bias_option : option {
  Values values;
};

}  // namespace call

/// The result's type: `wf::sum(x, wf::as<double>)`. It is still rounded once.
template <class Result>
inline constexpr call::result_option<Result> as{};

/// Which norm: `wf::ord<1>`, `wf::ord<2>` or `wf::ord<wf::inf>`.
template <int Order>
inline constexpr call::order_option<Order> ord{};
inline constexpr int inf = std::numeric_limits<int>::max();

/// Keeps the elements whose mask is not zero. The mask is a condition, or a range of bool or bytes.
template <class Mask>
auto where(const Mask& mask) {
  return call::mask_option<decltype(call::condition_of(mask))>{{}, call::condition_of(mask)};
}

/// A variance divides by the count less this.
template <class Integer>
call::ddof_option ddof(Integer value) {
  static_assert(std::is_integral_v<Integer>, "warpfold: ddof is an integer");
  // No count exceeds max_length, so every larger value means the same.
  return {{}, value > 0 && static_cast<uint64>(value) > max_length ? max_length : static_cast<int64>(value)};
}

// Argument-dependent lookup does not see into this namespace.
namespace makers {

/// The axes to reduce, or those along a norm's rows: 0 is the outermost, and −1 the innermost.
template <class... Integers>
call::axis_option axis(Integers... each) {
  static_assert((std::is_integral_v<Integers> && ...), "warpfold: an axis is an integer");
  call::axis_option made{};
  (made.axes.add(static_cast<int64>(each)), ...);
  return made;
}

// For rms_norm and layer_norm. A weight or a bias is any operand that broadcasts with x.

inline call::epsilon_option eps(double value) { return {{}, value}; }

template <class X>
call::weight_option<call::expression_for<X>> weight(const X& x) {
  return {{}, call::expression_of(x)};
}

template <class X>
call::bias_option<call::expression_for<X>> bias(const X& x) {
  return {{}, call::expression_of(x)};
}

}  // namespace makers

using namespace makers;

}  // namespace warpfold
