// The forms in which a norm can be called.
#pragma once

#include "warpfold/call/reduction.hpp"
#include "warpfold/expressions.hpp"
#include "warpfold/ops/norms.hpp"

namespace warpfold::call {

template <class Norm, class Value>
struct normalising : expression, sequence<Value, held<double>, held<int64>> {
  using spelled = ops::lifted<value_in<Value>>;

  template <class... Nodes>
  struct with {
    using type = ops::normalised<Norm, Nodes...>;
  };
  template <int First>
  using node = typename sequence<Value, held<double>, held<int64>>::template numbered<First, normalising>::type;
};

template <class Norm, class Value>
inline constexpr bool has_axes<normalising<Norm, Value>> = true;

/// Its type is `Out`, or else x's, whatever the weight's is. It is rounded to that once, at the end.
template <class Usual, class Out, class X, class... Options>
auto norm_of(const X& x, const Options&... given) {
  using wishes = asked<Options...>;
  using norm = choose<wishes::order == 1, ops::normalize_1, Usual>;
  using own = typename common<norm, X>::type;
  using wanted = choose<std::is_void_v<typename wishes::result>, Out, typename wishes::result>;
  using result = choose<std::is_void_v<wanted>, own, wanted>;
  static_assert(is_float<stored_as<result>>, "warpfold: a norm's result is a float type");
  static_assert(is_same<typename wishes::mask, no_mask> && !wishes::ddof, "warpfold: a norm takes no where or ddof");
  static_assert(wishes::order == 0 || (is_same<Usual, ops::normalize> && wishes::order != inf),
                "warpfold: only normalize takes ord here, and it is 1 or 2");
  static_assert(norm::takes_epsilon || !wishes::scales,
                "warpfold: only rms_norm and layer_norm take weight, bias and eps");
  using value = type_for<promotion_of<stored_as<own>, stored_as<result>>()>;
  using real = ops::lifted<value>;

  const std::tuple<Options...> options(given...);
  double epsilon = norm::usual_epsilon;  // NOLINT(misc-const-correctness)
  axis_list axes = axis_list::last();    // NOLINT(misc-const-correctness)
  if constexpr (wishes::epsilon) epsilon = std::get<epsilon_option>(options).value;
  if constexpr (wishes::axes) axes = std::get<axis_option>(options).axes;
  const normalising<norm, decltype(converted<value>(x))> plain{
      {}, {{converted<value>(x), {{}, epsilon}, {{}, copy_bits<int64>(axes)}}}};

  constexpr bool has_weight = !std::is_void_v<typename wishes::weight>;
  constexpr bool has_bias = !std::is_void_v<typename wishes::bias>;
  [[maybe_unused]] const auto operand = [](const auto& option) { return converted<real>(option.values); };
  if constexpr (has_weight && has_bias) {
    return converted<result>(apply_to<ops::fma, real>(plain, operand(std::get<typename wishes::weight>(options)),
                                                      operand(std::get<typename wishes::bias>(options))));
  } else if constexpr (has_weight || has_bias) {
    using one = choose<has_weight, typename wishes::weight, typename wishes::bias>;
    return converted<result>(
        apply_to<choose<has_weight, ops::multiply, ops::add>, real>(plain, operand(std::get<one>(options))));
  } else {
    return converted<result>(plain);
  }
}

inline namespace WARPFOLD_ROUTE {

template <class Norm>
struct norm_function {
  static constexpr title named{"", Norm::name, {}};

  /// An expression, which computes nothing yet. A store may hold one norm.
  template <class X, class... Options, class = if_options<Options...>>
  [[nodiscard]] auto operator()(const X& x, const Options&... options) const {
    return norm_of<Norm, void>(x, options...);
  }

  /// Runs where the data lives, and waits.
  template <class X, class Out, class... Options, class = if_out_and_options<Out, Options...>>
  void operator()(const X& x, Out&& out, const Options&... options) const {
    call_of<norm_function>(store_of(out, norm_of<Norm, element_in<Out>>(x, options...))).now();
  }

  /// Queues the same on a stream.
  template <class X, class Out, class... Options, class = if_out_and_options<Out, Options...>>
  void operator()(stream on, const X& x, Out&& out, const Options&... options) const {
    run_on<norm_function>(on, store_of(out, norm_of<Norm, element_in<Out>>(x, options...)));
  }
};

}  // namespace WARPFOLD_ROUTE
}  // namespace warpfold::call
