// What the public calls share, and the forms of an element-wise one.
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

template <class Function>
class binary_function {
  template <class T>
  static plan& typed_plan() {
    using a = ops::operand<0, T>;
    using b = ops::operand<1, T>;
    using work = ops::store<ops::operand<2, T>, ops::apply<Function, a, b>>;
    const dtype* type = &dtype_of<T>;
    static plan& made = *new plan({Function::name, {{"a", type}, {"b", type}, {"out", type}}, describe(work{})},
                                  kernel_of<type_list<a, b>, work, false>);
    return made;
  }

  template <class A, class B, class Out>
  static plan& shared_plan() {
    static_assert(!std::is_const_v<element_of<Out>>, "warpfold: out must be writable");
    using value = value_of<const A>;
    static_assert(std::is_same_v<value, value_of<const B>> && std::is_same_v<value, value_of<Out>>,
                  "warpfold: the operands must have one element type");
    static_assert(Function::template accepts<value>, "warpfold: this operation does not take this element type");
    return typed_plan<value>();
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
