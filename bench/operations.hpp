// The operations under test: warpfold's call, and the oracle's answer.
#pragma once

#include <vector>

#include "harness.hpp"
#include "support/oracle.hpp"
#include "warpfold/warpfold.hpp"

namespace bench {

/// The oracle takes about a second for this many elements, so larger jobs report no error.
inline constexpr long most_for_oracle = 10'000'000;

enum class operation { dot, sum, min, max, subtract };
inline constexpr const char* operation_names[] = {"dot", "sum", "min", "max", "subtract"};

constexpr int arrays_moved(operation kind) { return kind == operation::subtract ? 3 : kind == operation::dot ? 2 : 1; }

template <operation Kind, class T>
job job_for(const std::string& mode, const std::string& data, long size) {
  const auto bytes = static_cast<double>(size * sizeof(T) * arrays_moved(Kind));
  return {operation_names[static_cast<int>(Kind)], type_name<T>, mode, data, size, bytes};
}

template <class T>
using result_of = std::conditional_t<std::is_integral_v<T>, long, T>;

/// One call's arguments. A reduction's result goes to `out`.
template <class T>
struct operands {
  const T* a;
  const T* b;
  result_of<T>* out;
  long size;
};

/// A reduction's result, or the first difference.
template <operation Kind, class T>
result_of<T> right_answer(const std::vector<T>& a, const std::vector<T>& b) {
  if constexpr (std::is_integral_v<T>) {
    return oracle::integer_dot(a, b).value_or(wf::overflowed);
  } else {
    switch (Kind) {
      case operation::dot: return oracle::dot(a, b);
      case operation::sum: return oracle::sum(a);
      case operation::min: return oracle::min(a);
      case operation::max: return oracle::max(a);
      default: return oracle::subtract<T>({a[0]}, {b[0]})[0];
    }
  }
}

/// Calls `use(reduction, spans...)`.
template <operation Kind, class T, class Use>
auto with_reduction(const operands<T>& x, const Use& use) {
  const wf::span a(x.a, x.size);
  if constexpr (Kind == operation::dot) {
    return use(wf::dot, a, wf::span(x.b, x.size));
  } else if constexpr (Kind == operation::sum) {
    return use(wf::sum, a);
  } else if constexpr (Kind == operation::min) {
    return use(wf::min, a);
  } else {
    return use(wf::max, a);
  }
}

/// Calls `use(kind, T{})` for every operation and type.
template <class Use>
void for_each_operation(const Use& use) {
  const auto both_floats = [&](auto kind) {
    use(kind, float{});
    use(kind, double{});
  };
  both_floats(std::integral_constant<operation, operation::dot>{});
  use(std::integral_constant<operation, operation::dot>{}, int{});
  both_floats(std::integral_constant<operation, operation::sum>{});
  both_floats(std::integral_constant<operation, operation::min>{});
  both_floats(std::integral_constant<operation, operation::max>{});
  both_floats(std::integral_constant<operation, operation::subtract>{});
}

}  // namespace bench
