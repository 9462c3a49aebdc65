// The element functions, and storing expressions.
#pragma once

#include "warpfold/call/function.hpp"
#include "warpfold/expressions.hpp"

#ifdef __CUDACC__
#include "warpfold/call/kernels/map.cuh"
#endif

namespace warpfold {
inline namespace WARPFOLD_ROUTE {

/// out = value, which is an expression, a range or a number.
inline constexpr call::assignment assign{};

// Element functions: f(x) is an expression, f(x, out) runs it, and f(stream, x, out) queues it.

inline constexpr call::element_function<ops::add> add{};
inline constexpr call::element_function<ops::subtract> subtract{};
inline constexpr call::element_function<ops::multiply> multiply{};
inline constexpr call::element_function<ops::divide> divide{};
inline constexpr call::element_function<ops::negate> negate{};
/// A NaN propagates, and −0 is less than +0.
inline constexpr call::element_function<ops::minimum> minimum{};
inline constexpr call::element_function<ops::maximum> maximum{};
inline constexpr call::element_function<ops::relu> relu{};
/// Of x and a slope.
inline constexpr call::element_function<ops::leaky_relu> leaky_relu{};
inline constexpr call::element_function<ops::sigmoid> sigmoid{};
/// x × sigmoid(x), by both its names.
inline constexpr call::element_function<ops::swish> swish{};
inline constexpr call::element_function<ops::swish> silu{};
/// x Φ(x), by the error function.
inline constexpr call::element_function<ops::gelu> gelu{};

// These share their names with other functions, so they must be overloads rather than objects.
#define WARPFOLD_OVERLOADS(name)                                    \
  template <class... X, class = call::if_operands<ops::name, X...>> \
  [[nodiscard]] auto name(X&&... x) {                               \
    return call::element_function<ops::name>{}(x...);               \
  }                                                                 \
  template <class... X, class = call::if_operands<ops::name, X...>> \
  void name(stream on, X&&... x) {                                  \
    call::element_function<ops::name>{}(on, x...);                  \
  }

// As for `makers`, argument-dependent lookup stops here.
namespace overloads {

/// The item that writes an expression to a range.
template <class Out, class Value>
[[nodiscard]] auto store(Out&& out, const Value& value) {
  return call::store_of(out, value);
}

WARPFOLD_OVERLOADS(fma)
WARPFOLD_OVERLOADS(abs)
WARPFOLD_OVERLOADS(sqrt)
WARPFOLD_OVERLOADS(exp)
WARPFOLD_OVERLOADS(log)
WARPFOLD_OVERLOADS(tanh)
WARPFOLD_OVERLOADS(erf)
WARPFOLD_OVERLOADS(isnan)

}  // namespace overloads

using namespace overloads;
WARPFOLD_OVERLOADS(where)
#undef WARPFOLD_OVERLOADS

}  // namespace WARPFOLD_ROUTE
}  // namespace warpfold
