// The forms in which one reduction can be called.
#pragma once

#include "warpfold/call/front.hpp"

namespace warpfold::call {
inline namespace WARPFOLD_ROUTE {

template <class Out, class... Options>
using if_out_and_options = std::enable_if_t<!std::is_base_of_v<option, std::decay_t<Out>>, if_options<Options...>>;

template <class Out, class... Options>
using if_along = std::enable_if_t<(is_same<Options, axis_option> || ...), if_out_and_options<Out, Options...>>;

template <class Reducer, bool SkipsNans, class... Options>
struct reduction_title {
  static constexpr const char* mask = asked<Options...>::mask::slots > 0 ? "where" : nullptr;
  static constexpr bool binary = Reducer::arity == 2;
  static constexpr title named{SkipsNans ? "nan" : "",
                               Reducer::title != nullptr ? Reducer::title : Reducer::name,
                               {binary ? "a" : "x", binary ? "b" : mask, binary ? mask : nullptr}};
};

template <class Reducer, bool SkipsNans = false>
class unary_reduction {
  template <class... Options>
  using titled = reduction_title<Reducer, SkipsNans, Options...>;
  using item = unary_item<Reducer, SkipsNans>;

 public:
  /// Runs where the data lives, and returns the result.
  template <class X, class... Options, class = if_options<Options...>>
  [[nodiscard]] auto operator()(const X& x, const Options&... options) const {
    return call_of<titled<Options...>>(item{}(x, options...)).now();
  }

  /// Along axes: runs where the data lives, and waits. `out` is a range or a tensor with the axes that are left.
  template <class X, class Out, class... Options, class = if_along<Out, Options...>>
  void operator()(const X& x, Out&& out, const Options&... options) const {
    call_of<titled<Options...>>(item{}(x, options...).into(out)).now();
  }

  /// Runs after the work on a stream, and returns the result.
  template <class X, class... Options, class = if_out_and_options<X, Options...>>
  [[nodiscard]] auto operator()(stream on, const X& x, const Options&... options) const {
    return run_on<titled<Options...>>(on, item{}(x, options...));
  }

  /// Queues the work on a stream. `out` is a pointer to device memory, a range there of one element, or as above.
  template <class X, class Out, class... Options, class = if_out_and_options<Out, Options...>>
  void operator()(stream on, const X& x, Out&& out, const Options&... options) const {
    run_on<titled<Options...>>(on, item{}(x, options...).into(out));
  }

  /// `status` points to device memory, and learns whether there is a result.
  template <class X, class Out, class... Options, class = if_options<Options...>>
  void operator()(stream on, const X& x, Out&& out, status* status, const Options&... options) const {
    run_on<titled<Options...>>(on, item{}(x, options...).into(out, status));
  }
};

/// The same forms, for two operands.
template <class Reducer>
class binary_reduction {
  template <class... Options>
  using titled = reduction_title<Reducer, false, Options...>;
  using item = binary_item<Reducer>;

 public:
  template <class A, class B, class... Options, class = if_options<Options...>>
  [[nodiscard]] auto operator()(const A& a, const B& b, const Options&... options) const {
    return call_of<titled<Options...>>(item{}(a, b, options...)).now();
  }

  template <class A, class B, class Out, class... Options, class = if_along<Out, Options...>>
  void operator()(const A& a, const B& b, Out&& out, const Options&... options) const {
    call_of<titled<Options...>>(item{}(a, b, options...).into(out)).now();
  }

  template <class A, class B, class... Options, class = if_out_and_options<B, Options...>>
  [[nodiscard]] auto operator()(stream on, const A& a, const B& b, const Options&... options) const {
    return run_on<titled<Options...>>(on, item{}(a, b, options...));
  }

  template <class A, class B, class Out, class... Options, class = if_out_and_options<Out, Options...>>
  void operator()(stream on, const A& a, const B& b, Out&& out, const Options&... options) const {
    run_on<titled<Options...>>(on, item{}(a, b, options...).into(out));
  }

  template <class A, class B, class Out, class... Options, class = if_options<Options...>>
  void operator()(stream on, const A& a, const B& b, Out&& out, status* status, const Options&... options) const {
    run_on<titled<Options...>>(on, item{}(a, b, options...).into(out, status));
  }
};

}  // namespace WARPFOLD_ROUTE
}  // namespace warpfold::call
