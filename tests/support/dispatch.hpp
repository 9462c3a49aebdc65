// From run-time types and reductions to the library's own, for the tests and the benchmark.
#pragma once

#include <stdexcept>
#include <tuple>

#include "support/types.hpp"
#include "warpfold/warpfold.hpp"

namespace support {

template <>
inline constexpr type type_of<wf::float16> = float16;
template <>
inline constexpr type type_of<wf::bfloat16> = bfloat16;

inline namespace WARPFOLD_ROUTE {

/// Calls `use(T{})`.
template <class Use>
auto with_type(const type& of, const Use& use) {
  if (of == float16) return use(wf::float16{});
  if (of == bfloat16) return use(wf::bfloat16{});
  if (of == float32) return use(float{});
  if (of == float64) return use(double{});
  return of == int32 ? use(int{}) : use(long{});
}

/// A public call with its operands and options bound. What is left is `call()`, `call(stream)` or
/// `call(stream, out, status)`.
template <class Operation, class Ranges, class Options = std::tuple<>>
struct bound_call {
  bound_call(const Operation& /*operation*/, Ranges given, Options chosen = {})
      : ranges(std::move(given)), options(std::move(chosen)) {}

  template <class... Stream>
  auto operator()(Stream... on) const {
    return std::apply(Operation{}, std::tuple_cat(std::tuple(on...), ranges, options));
  }

  template <class Out>
  void operator()(wf::stream on, Out* out, wf::status* status) const {
    std::apply(Operation{}, std::tuple_cat(std::tuple(on), ranges, std::tuple(out, status), options));
  }

  Ranges ranges;
  Options options;
};

/// Calls `use(call)` with a reduction's bound call.
template <class Range, class Use>
auto with_call(reduction kind, const Range& a, const Range& b, long ddof, const Use& use) {
  const auto unary = [&](const auto& operation, auto... options) {
    return use(bound_call(operation, std::tuple(a), std::tuple(options...)));
  };
  const auto binary = [&](const auto& operation) { return use(bound_call(operation, std::tuple(a, b))); };
  switch (kind) {
    case reduction::sum: return unary(wf::sum);
    case reduction::dot: return binary(wf::dot);
    case reduction::mean: return unary(wf::mean);
    case reduction::var: return unary(wf::var, wf::ddof(ddof));
    case reduction::std: return unary(wf::std, wf::ddof(ddof));
    case reduction::norm_1: return unary(wf::norm, wf::ord<1>);
    case reduction::norm_2: return unary(wf::norm);
    case reduction::norm_inf: return unary(wf::norm, wf::ord<wf::inf>);
    case reduction::min: return unary(wf::min);
    case reduction::max: return unary(wf::max);
    case reduction::argmin: return unary(wf::argmin);
    case reduction::argmax: return unary(wf::argmax);
    case reduction::cosine:
      if constexpr (wf::is_float<wf::call::value_of<Range>>) return binary(wf::cosine);
  }
  throw std::logic_error("integers have no cosine");
}

}  // namespace WARPFOLD_ROUTE
}  // namespace support
