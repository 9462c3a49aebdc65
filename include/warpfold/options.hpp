// What may follow a reduction's other arguments, in any order.
#pragma once

#include <cstddef>
#include <limits>
#include <type_traits>

#include "warpfold/call/ranges.hpp"

namespace warpfold {

namespace call {

struct option {};

template <class Result>
struct result_option : option {};

template <int Order>
struct order_option : option {};

struct mask_option : option {
  view mask;
};

struct ddof_option : option {
  int64 value;
};

}  // namespace call

/// The result's type: `wf::sum(x, wf::as<double>)`. It is still rounded once.
template <class Result>
inline constexpr call::result_option<Result> as{};

/// Which norm: `wf::ord<1>`, `wf::ord<2>` or `wf::ord<wf::inf>`.
template <int Order>
inline constexpr call::order_option<Order> ord{};
inline constexpr int inf = std::numeric_limits<int>::max();

/// Keeps the elements whose mask is not zero. The mask is an operand, of bool or bytes, and must outlive the call.
template <class Mask>
call::mask_option where(const Mask& mask) {
  static_assert(!std::is_same_v<Mask, std::vector<bool>>,
                "warpfold: std::vector<bool> packs its bits; a mask needs a byte for each element");
  using flag = call::value_of<const Mask>;
  static_assert(sizeof(flag) == 1 && (std::is_integral_v<flag> || std::is_same_v<flag, std::byte>),
                "warpfold: a mask holds bool or bytes");
  return {{}, call::view_of(mask)};
}

/// A variance divides by the count less this.
template <class Integer>
call::ddof_option ddof(Integer value) {
  static_assert(std::is_integral_v<Integer>, "warpfold: ddof is an integer");
  // No count exceeds max_length, so every larger value means the same.
  return {{}, value > 0 && static_cast<uint64>(value) > max_length ? max_length : static_cast<int64>(value)};
}

}  // namespace warpfold
