// The forms in which a reduction can be called, and the work that its operands and options name.
#pragma once

#include <tuple>
#include <type_traits>

#include "warpfold/call/front.hpp"
#include "warpfold/ops/functions.hpp"
#include "warpfold/ops/reducers.hpp"
#include "warpfold/options.hpp"

namespace warpfold::call {

/// As NumPy promotes two arrays' types. float16 with bfloat16 gives float.
template <class A, class B = A>
struct promotion {
  using wider = choose<(sizeof(A) > sizeof(B)), A, B>;
  using type = choose<is_float<A> != is_float<B>, double, choose<is_half<wider> && !is_same<A, B>, float, wider>>;
};

template <class To, class Operand>
using promoted_operand = choose<is_same<typename Operand::type, To>, Operand, ops::apply<ops::promote<To>, Operand>>;

template <class... Options>
using if_options = std::enable_if_t<(std::is_base_of_v<option, Options> && ...)>;
template <class Out, class... Options>
using if_out_and_options = std::enable_if_t<!std::is_base_of_v<option, std::decay_t<Out>>, if_options<Options...>>;

/// What some options ask for. The result is void if they do not say.
template <class... Options>
struct asked {
  using result = void;
  static constexpr int order = 0;
  static constexpr bool mask = false;
  static constexpr bool ddof = false;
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
template <class... Rest>
struct asked<mask_option, Rest...> : asked<Rest...> {
  static_assert(!asked<Rest...>::mask, "warpfold: where is given twice");
  static constexpr bool mask = true;
};
template <class... Rest>
struct asked<ddof_option, Rest...> : asked<Rest...> {
  static_assert(!asked<Rest...>::ddof, "warpfold: ddof is given twice");
  static constexpr bool ddof = true;
};

inline namespace WARPFOLD_ROUTE {

/// A reducer over operands in slots 0 and up, followed by a mask if `Masked`.
template <class Reducer, class Result, bool Masked, bool SkipsNans, class... Inputs>
struct reduction_of {
  using value = typename promotion<typename Inputs::type...>::type;
  using given = ops::operand<sizeof...(Inputs), uint8>;
  using numbers = ops::apply<ops::is_number, ops::operand<0, value>>;
  using mask = choose<SkipsNans && is_float<value>, choose<Masked, ops::apply<ops::both, numbers, given>, numbers>,
                      choose<Masked, given, ops::everything>>;
  using work = ops::reduce<Reducer, Result, mask, promoted_operand<value, Inputs>...>;
  using inputs = choose<Masked, type_list<Inputs..., given>, type_list<Inputs...>>;

  static description described() {
    constexpr const char* names[] = {sizeof...(Inputs) == 1 ? "x" : "a", "b"};
    description made{std::string(SkipsNans ? "nan" : "") + (Reducer::title != nullptr ? Reducer::title : Reducer::name),
                     {parameter{names[Inputs::slot], &dtype_of<typename Inputs::type>}...},
                     describe(work{}),
                     Reducer::needs_elements,
                     work::fold::ordered};
    if (Masked) made.parameters.push_back({"where", &dtype_of<uint8>});
    return made;
  }

  static plan& shared_plan() {
    static plan& made = *new plan(described(), kernel_of<inputs, work, true>);
    return made;
  }
};

/// One call: its operands' views, and its options read. `Out` is the type of a queued call's out, or void.
template <class Usual, bool SkipsNans, class Out, class Asked, class First, class... Second>
class reduction_call {
  using reducer = choose<Asked::order == 1, ops::norm_1, choose<Asked::order == inf, ops::norm_inf, Usual>>;
  using value = typename promotion<value_of<First>, value_of<Second>...>::type;
  using usual = ops::usual_result_of<reducer, value>;
  /// A result of an operand's type is of the caller's own type for it, such as __half.
  using spelled = choose<is_same<usual, value_of<First>>, std::remove_cv_t<element_of<First>>, usual>;
  using wanted = choose<std::is_void_v<typename Asked::result>, Out, typename Asked::result>;
  using result = choose<std::is_void_v<wanted>, spelled, wanted>;

  static_assert((ops::reducer::accepts<value_of<First>> && ... && ops::reducer::accepts<value_of<Second>>) &&
                    reducer::template accepts<value>,
                "warpfold: this operation does not take this element type");
  static_assert(!std::is_const_v<Out>, "warpfold: out must be writable");
  static_assert(std::is_void_v<Out> || is_same<stored_as<Out>, stored_as<result>>,
                "warpfold: out must be of the result type");
  static_assert(ops::can_give<reducer, value, stored_as<result>>,
                "warpfold: this operation cannot give this result type");
  static_assert(Asked::order == 0 || is_same<Usual, ops::norm_2>, "warpfold: only norm takes ord");
  static_assert(!Asked::ddof || reducer::takes_ddof, "warpfold: only var and std take ddof");

  using work = reduction_of<reducer, stored_as<result>, Asked::mask, SkipsNans, ops::operand<0, value_of<First>>,
                            ops::operand<1, value_of<Second>>...>;

 public:
  template <class... Options>
  explicit reduction_call(First& first, Second&... second, const std::tuple<Options...>& options)
      : operands_{view_of(first), view_of(second)..., mask_in(options)} {
    if constexpr (Asked::ddof) ddof_ = std::get<ddof_option>(options).value;
  }

  result now() {
    stored_as<result> made{};
    run(work::shared_plan(), operands_, &made, ddof_);
    return copy_bits<result>(made);
  }

  result after(stream on) {
    stored_as<result> made{};
    run_after(work::shared_plan(), on, operands_, &made, ddof_);
    return copy_bits<result>(made);
  }

  void queue(stream on, span<result> out, status* status) {
    enqueue(work::shared_plan(), on, operands_, {out.data(), out.size()}, status, ddof_);
  }

 private:
  template <class... Options>
  static view mask_in([[maybe_unused]] const std::tuple<Options...>& options) {
    if constexpr (Asked::mask) return std::get<mask_option>(options).mask;
    return {nullptr, 0, {}};
  }

  view operands_[2 + sizeof...(Second)];
  int64 ddof_ = 0;
};

template <class Out>
using target_of = std::remove_pointer_t<decltype(destination_of(std::declval<Out&>()).data())>;

template <class Reducer, bool SkipsNans = false>
class unary_reduction {
  template <class Out, class X, class... Options>
  static auto call(const X& x, const Options&... options) {
    return reduction_call<Reducer, SkipsNans, Out, asked<Options...>, const X>(x, std::tuple<Options...>(options...));
  }

 public:
  /// Runs where the data lives, and returns the result.
  template <class X, class... Options, class = if_options<Options...>>
  [[nodiscard]] auto operator()(const X& x, const Options&... options) const {
    return call<void>(x, options...).now();
  }

  /// Runs after the work on a stream, and returns the result.
  template <class X, class... Options, class = if_out_and_options<X, Options...>>
  [[nodiscard]] auto operator()(stream on, const X& x, const Options&... options) const {
    return call<void>(x, options...).after(on);
  }

  /// Queues the work on a stream. `out` is a pointer to device memory, or a range there of one element.
  template <class X, class Out, class... Options, class = if_out_and_options<Out, Options...>>
  void operator()(stream on, const X& x, Out&& out, const Options&... options) const {
    (*this)(on, x, out, static_cast<status*>(nullptr), options...);
  }

  /// `status` points to device memory, and learns whether there is a result.
  template <class X, class Out, class... Options, class = if_options<Options...>>
  void operator()(stream on, const X& x, Out&& out, status* status, const Options&... options) const {
    call<target_of<Out>>(x, options...).queue(on, destination_of(out), status);
  }
};

/// The same forms, for two operands.
template <class Reducer>
class binary_reduction {
  template <class Out, class A, class B, class... Options>
  static auto call(const A& a, const B& b, const Options&... options) {
    return reduction_call<Reducer, false, Out, asked<Options...>, const A, const B>(a, b,
                                                                                    std::tuple<Options...>(options...));
  }

 public:
  template <class A, class B, class... Options, class = if_options<Options...>>
  [[nodiscard]] auto operator()(const A& a, const B& b, const Options&... options) const {
    return call<void>(a, b, options...).now();
  }

  template <class A, class B, class... Options, class = if_out_and_options<B, Options...>>
  [[nodiscard]] auto operator()(stream on, const A& a, const B& b, const Options&... options) const {
    return call<void>(a, b, options...).after(on);
  }

  template <class A, class B, class Out, class... Options, class = if_out_and_options<Out, Options...>>
  void operator()(stream on, const A& a, const B& b, Out&& out, const Options&... options) const {
    (*this)(on, a, b, out, static_cast<status*>(nullptr), options...);
  }

  template <class A, class B, class Out, class... Options, class = if_options<Options...>>
  void operator()(stream on, const A& a, const B& b, Out&& out, status* status, const Options&... options) const {
    call<target_of<Out>>(a, b, options...).queue(on, destination_of(out), status);
  }
};

}  // namespace WARPFOLD_ROUTE
}  // namespace warpfold::call
