// The items of a call as callers hold them: stores, and reductions with their options read.
#pragma once

#include "warpfold/call/plan.hpp"
#include "warpfold/ops/reducers.hpp"
#include "warpfold/options.hpp"
#include "warpfold/tensor.hpp"

namespace warpfold::call {

/// The base of both kinds. Each has the slots, `node` and `collect` of an expression.
struct lazy_item {
  static constexpr bool lacks_out = false;  ///< as a reduction along axes does, until `into` makes an along_item of it
};

template <class Target, class Value>
struct store_item : lazy_item, sequence<Value, Target> {
  static constexpr bool reduces = false;

  template <class Expression, class Place>
  struct with {
    using type = ops::store<Place, Expression>;
  };
  template <int First>
  using node = typename sequence<Value, Target>::template numbered<First, store_item>::type;
};

/// A range or a tensor, as the expression that an item writes.
template <class Out>
auto target_of(Out& out) {
  static_assert(!std::is_const_v<element_in<Out>>, "warpfold: out must be writable");
  if constexpr (is_range<Out>) {
    return viewed<choose<is_byte<element_in<Out>>, bool, element_in<Out>>, true>{{}, view_of(out)};
  } else {
    return out;
  }
}

/// A float target rounds any value. Any other must hold it.
template <class Out, class Value>
auto store_of(Out& out, const Value& value) {
  using given = value_in<expression_for<Value>>;
  using target = typename decltype(target_of(out))::spelled;
  static_assert(is_float<stored_as<target>> ||
                    is_same<typename common<ops::where, viewed<target, true>, Value>::value, stored_as<target>> ||
                    is_same<given, stored_as<target>>,
                "warpfold: out cannot hold these values; write wf::cast to convert them");
  using stored = decltype(converted<target>(value));
  return store_item<decltype(target_of(out)), stored>{{}, {{converted<target>(value), target_of(out)}}};
}

struct no_mask {
  static constexpr int slots = 0;
  template <int First>
  using node = ops::everything;

  void collect(view*& /*next*/) const {}
};

template <class... Options>
using if_options = std::enable_if_t<(std::is_base_of_v<option, Options> && ...)>;

/// What some options ask for. The result is void if they do not say.
template <class... Options>
struct asked {
  using result = void;
  static constexpr int order = 0;
  using mask = no_mask;
  static constexpr bool ddof = false;
  static constexpr bool axes = false;
  // Those of rms_norm and layer_norm.
  static constexpr bool scales = false;
  static constexpr bool epsilon = false;
  using weight = void;
  using bias = void;
};
template <class Result, class... Rest>
struct asked<result_option<Result>, Rest...> : asked<Rest...> {
  static_assert(std::is_void_v<typename asked<Rest...>::result>, "warpfold: as is given twice");
  using result = Result;
};
template <int Order, class... Rest>
struct asked<order_option<Order>, Rest...> : asked<Rest...> {
  static_assert(asked<Rest...>::order == 0, "warpfold: ord is given twice");
  static_assert(Order == 1 || Order == 2 || Order == inf, "warpfold: ord is 1, 2 or wf::inf");
  static constexpr int order = Order;
};
template <class Mask, class... Rest>
struct asked<mask_option<Mask>, Rest...> : asked<Rest...> {
  static_assert(is_same<typename asked<Rest...>::mask, no_mask>, "warpfold: where is given twice");
  using mask = Mask;
};
template <class... Rest>
struct asked<ddof_option, Rest...> : asked<Rest...> {
  static_assert(!asked<Rest...>::ddof, "warpfold: ddof is given twice");
  static constexpr bool ddof = true;
};
template <class... Rest>
struct asked<axis_option, Rest...> : asked<Rest...> {
  static_assert(!asked<Rest...>::axes, "warpfold: axis is given twice; write wf::axis(0, 2) for two axes");
  static constexpr bool axes = true;
};
template <class... Rest>
struct asked<epsilon_option, Rest...> : asked<Rest...> {
  static constexpr bool scales = true;
  static constexpr bool epsilon = true;
};
template <class Values, class... Rest>
struct asked<weight_option<Values>, Rest...> : asked<Rest...> {
  static_assert(std::is_void_v<typename asked<Rest...>::weight>, "warpfold: weight is given twice");
  static constexpr bool scales = true;
  using weight = weight_option<Values>;
};
template <class Values, class... Rest>
struct asked<bias_option<Values>, Rest...> : asked<Rest...> {
  static_assert(std::is_void_v<typename asked<Rest...>::bias>, "warpfold: bias is given twice");
  static constexpr bool scales = true;
  using bias = bias_option<Values>;
};

/// A reduction along axes, with the array for its results.
template <class Target, class Reduction>
struct along_item : lazy_item, sequence<Reduction, Target, held<int64>> {
  static constexpr bool reduces = true;
  static constexpr bool has_out = true;

  template <class Reduce, class Place, class Axes>
  struct with {
    using type = ops::along<Place, Reduce, Axes>;
  };
  template <int First>
  using node = typename sequence<Reduction, Target, held<int64>>::template numbered<First, along_item>::type;

  call::outlet outlet;
};

template <class Target, class Reduction>
inline constexpr bool has_axes<along_item<Target, Reduction>> = true;

/// `Out` is the element type of the place for its result, or void. `Value` is the caller's type for its values.
template <class Usual, bool SkipsNans, class Out, class Asked, class Value, class... Values>
class reduction_item : public lazy_item, public sequence<Values..., typename Asked::mask> {
  using operands = sequence<Values..., typename Asked::mask>;
  using reducer = choose<Asked::order == 1, ops::norm_1, choose<Asked::order == inf, ops::norm_inf, Usual>>;
  using value = stored_as<Value>;
  using wanted = choose<std::is_void_v<typename Asked::result>, Out, typename Asked::result>;

 public:
  using result =
      choose<std::is_void_v<wanted>, typename spelling<ops::usual_result_of<reducer, value>, Value>::type, wanted>;
  static constexpr bool reduces = true;
  static constexpr bool has_out = !std::is_void_v<Out>;

  static_assert(reducer::template accepts<value>, "warpfold: this operation does not take this element type");
  static_assert(!std::is_const_v<Out>, "warpfold: out must be writable");
  static_assert(!has_out || is_same<stored_as<Out>, stored_as<result>>, "warpfold: out must be of the result type");
  static_assert(ops::can_give<reducer, value, stored_as<result>>,
                "warpfold: this operation cannot give this result type");
  static_assert(Asked::order == 0 || is_same<Usual, ops::norm_2>, "warpfold: only norm takes ord");
  static_assert(!Asked::ddof || reducer::takes_ddof, "warpfold: only var and std take ddof");
  static_assert(!Asked::scales, "warpfold: only rms_norm and layer_norm take weight, bias and eps");
  static_assert(Asked::axes || !(has_axes<typename Asked::mask> || ... || has_axes<Values>),
                "warpfold: a tensor is reduced along axes; give wf::axis(...), and an out for the results");

  template <class A, class Second, class... Third>
  struct with {
    using given = last_of<Second, Third...>;
    using numbers = ops::apply<ops::is_number, A>;
    using kept = choose<is_same<given, ops::everything>, numbers, ops::apply<ops::both, numbers, given>>;
    using mask = choose<SkipsNans && is_float<value>, kept, given>;
    using type = choose<sizeof...(Third) == 0, ops::reduce<reducer, stored_as<result>, mask, A>,
                        ops::reduce<reducer, stored_as<result>, mask, A, Second>>;
  };
  template <int First>
  using node = typename operands::template numbered<First, reduction_item>::type;

  reduction_item(const operands& given, const call::outlet& to, axis_list along = {})
      : operands(given), outlet(to), axes(along) {}

  /// Sends the result to a pointer, or to a range of one element, whose type is then the result's.
  /// Along axes, `out` is a range or a tensor with the axes that are left. `status` learns whether there is a result.
  template <class Place>
  [[nodiscard]] auto into(Place&& out, status* status = nullptr) const {
    if constexpr (Asked::axes) {
      using typed = reduction_item<Usual, SkipsNans, element_in<Place>, Asked, Value, Values...>;
      return along_item<decltype(target_of(out)), typed>{
          {},
          {{typed(*this, outlet), target_of(out), {{}, copy_bits<int64>(axes)}}},
          {outlet.ddof, false, {nullptr, 0}, status}};
    } else {
      const auto place = destination_of(out);
      return reduction_item<Usual, SkipsNans, element_at<Place>, Asked, Value, Values...>(
          *this, {outlet.ddof, true, {place.data(), place.size()}, status});
    }
  }

  /// The same for a reduction without axes, as one along all or some.
  [[nodiscard]] auto along(axis_list some, const view& target) const {
    using place = viewed<result, true>;
    return along_item<place, reduction_item>{{},
                                             {{*this, place{{}, target}, {{}, copy_bits<int64>(some)}}},
                                             {outlet.ddof, false, {nullptr, 0}, outlet.status}};
  }

  static constexpr bool lacks_out = Asked::axes;
  call::outlet outlet;
  axis_list axes;
};

template <class Reducer, bool SkipsNans, class... Options, class... X>
auto reduction_of(const std::tuple<Options...>& options, const X&... x) {
  using wishes = asked<Options...>;
  using value = typename common<ops::reducer, X...>::type;
  outlet to;  // NOLINT(misc-const-correctness)
  if constexpr (wishes::ddof) to.ddof = std::get<ddof_option>(options).value;
  axis_list axes;  // NOLINT(misc-const-correctness)
  if constexpr (wishes::axes) axes = std::get<axis_option>(options).axes;
  using made = reduction_item<Reducer, SkipsNans, void, wishes, value, decltype(converted<value>(x))...>;
  if constexpr (is_same<typename wishes::mask, no_mask>) {
    return made({{converted<value>(x)..., {}}}, to, axes);
  } else {
    return made({{converted<value>(x)..., std::get<mask_option<typename wishes::mask>>(options).mask}}, to, axes);
  }
}

template <class Reducer, bool SkipsNans = false>
struct unary_item {
  template <class X, class... Options, class = if_options<Options...>>
  [[nodiscard]] auto operator()(const X& x, const Options&... options) const {
    return reduction_of<Reducer, SkipsNans>(std::tuple<Options...>(options...), x);
  }
};

template <class Reducer>
struct binary_item {
  template <class A, class B, class... Options, class = if_options<Options...>>
  [[nodiscard]] auto operator()(const A& a, const B& b, const Options&... options) const {
    return reduction_of<Reducer, false>(std::tuple<Options...>(options...), a, b);
  }
};

}  // namespace warpfold::call
