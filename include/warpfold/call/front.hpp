// The forms in which a public operation can be called. warpfold.hpp makes each operation one of these.
#pragma once

#include <type_traits>

#include "warpfold/call/plan.hpp"
#include "warpfold/call/ranges.hpp"
#include "warpfold/error.hpp"

#ifdef __CUDACC__
#include "warpfold/gpu/map.hpp"
#include "warpfold/gpu/reduce.hpp"
#endif

// One program may hold files of both kinds, so their definitions need different names.
#ifdef __CUDACC__
#define WARPFOLD_ROUTE kernels_by_nvcc
#else
#define WARPFOLD_ROUTE kernels_by_nvrtc
#endif

namespace warpfold::call {
inline namespace WARPFOLD_ROUTE {

template <class Inputs, class Work, bool Reduces>
CUkern_st* kernel_of([[maybe_unused]] const description& what) {
#ifdef __CUDACC__
  cudaKernel_t kernel = nullptr;
  if constexpr (Reduces) {
    gpu::check(cudaGetKernel(&kernel, gpu::reduce_kernel<Inputs, Work>), "cudaGetKernel");
  } else {
    gpu::check(cudaGetKernel(&kernel, gpu::map_kernel<Inputs, Work>), "cudaGetKernel");
  }
  return kernel;
#else
  return gpu::compile(what);
#endif
}

/// The element type of an operation's operands.
template <class Operation, class First, class... Rest>
struct common_value {
  using type = value_of<First>;
  static_assert((std::is_same_v<type, value_of<Rest>> && ...), "warpfold: the operands must have one element type");
  static_assert(Operation::template accepts<type>, "warpfold: this operation does not take this element type");
};

template <class Operation, class... Ranges>
using value_for = typename common_value<Operation, Ranges...>::type;

/// A reducer applied to plain operands.
template <class Reducer, class... Inputs>
struct reduction_of {
  using work = ops::reduce<Reducer, Inputs...>;
  using result = typename work::reducer::result;

  static plan& shared_plan() {
    constexpr const char* names[] = {sizeof...(Inputs) == 1 ? "x" : "a", "b"};
    static plan& made = *new plan({Reducer::name,
                                   {parameter{names[Inputs::slot], &dtype_of<typename Inputs::type>}...},
                                   describe(work{}),
                                   Reducer::needs_elements},
                                  kernel_of<type_list<Inputs...>, work, true>);
    return made;
  }

  template <class... Ranges>
  static result now(const Ranges&... ranges) {
    view operands[] = {view_of(ranges)...};
    result value{};
    run(shared_plan(), operands, &value);
    return value;
  }

  template <class... Ranges>
  static result after(stream on, const Ranges&... ranges) {
    view operands[] = {view_of(ranges)...};
    result value{};
    run_after(shared_plan(), on, operands, &value);
    return value;
  }

  template <class Target, class... Ranges>
  static void queued(stream on, span<Target> out, status* status, const Ranges&... ranges) {
    static_assert(
        std::is_same_v<Target, result> || (std::is_same_v<Target, long long> && std::is_same_v<result, int64>),
        "warpfold: out must be writable and of the result type");
    view operands[] = {view_of(ranges)...};
    enqueue(shared_plan(), on, operands, {out.data(), out.size()}, status);
  }
};

template <class Reducer>
class unary_reduction {
  template <class X>
  using call = reduction_of<Reducer, ops::operand<0, value_for<Reducer, X>>>;

 public:
  /// Runs where the data lives, and returns the result.
  template <class X>
  [[nodiscard]] auto operator()(const X& x) const {
    return call<const X>::now(x);
  }

  /// Runs after the work on a stream, and returns the result.
  template <class X>
  [[nodiscard]] auto operator()(stream on, const X& x) const {
    return call<const X>::after(on, x);
  }

  /// Queues the work on a stream. `out` is a pointer to device memory, or a range there of one element.
  template <class X, class Out>
  void operator()(stream on, const X& x, Out&& out) const {
    call<const X>::queued(on, destination_of(out), nullptr, x);
  }
};

/// The same forms, for two operands.
template <class Reducer>
class binary_reduction {
  template <class A, class B>
  using call =
      reduction_of<Reducer, ops::operand<0, value_for<Reducer, A, B>>, ops::operand<1, value_for<Reducer, A, B>>>;

 public:
  template <class A, class B>
  [[nodiscard]] auto operator()(const A& a, const B& b) const {
    return call<const A, const B>::now(a, b);
  }

  template <class A, class B>
  [[nodiscard]] auto operator()(stream on, const A& a, const B& b) const {
    return call<const A, const B>::after(on, a, b);
  }

  template <class A, class B, class Out>
  void operator()(stream on, const A& a, const B& b, Out&& out) const {
    call<const A, const B>::queued(on, destination_of(out), nullptr, a, b);
  }

  /// `status` points to device memory, and learns whether an integer result overflowed.
  template <class A, class B, class Out>
  void operator()(stream on, const A& a, const B& b, Out&& out, status* status) const {
    static_assert(std::is_integral_v<value_of<const A>>, "warpfold: only an integer result has a status");
    call<const A, const B>::queued(on, destination_of(out), status, a, b);
  }
};

template <class Function>
class binary_function {
  template <class T>
  static plan& typed_plan() {
    using a = ops::operand<0, T>;
    using b = ops::operand<1, T>;
    using work = ops::store<ops::operand<2, T>, ops::apply<Function, a, b>>;
    const dtype* type = &dtype_of<T>;
    static plan& made = *new plan({Function::name, {{"a", type}, {"b", type}, {"out", type}}, describe(work{}), false},
                                  kernel_of<type_list<a, b>, work, false>);
    return made;
  }

  template <class A, class B, class Out>
  static plan& shared_plan() {
    static_assert(!std::is_const_v<element_of<Out>>, "warpfold: out must be writable");
    return typed_plan<value_for<Function, const A, const B, Out>>();
  }

 public:
  /// Runs where the data lives, and waits. `out` may be `a` or `b`.
  template <class A, class B, class Out>
  void operator()(const A& a, const B& b, Out&& out) const {
    view operands[] = {view_of(a), view_of(b), view_of(out)};
    run(shared_plan<A, B, Out>(), operands, nullptr);
  }

  /// Queues the work on a stream.
  template <class A, class B, class Out>
  void operator()(stream on, const A& a, const B& b, Out&& out) const {
    view operands[] = {view_of(a), view_of(b), view_of(out)};
    enqueue(shared_plan<A, B, Out>(), on, operands, {nullptr, 0}, nullptr);
  }
};

}  // namespace WARPFOLD_ROUTE
}  // namespace warpfold::call
