// warpfold's calls on the GPU. gpu.cu builds them with nvcc, and gpu_from_gxx.cpp with g++.
#pragma once

#include "operations.hpp"

namespace bench {
inline namespace WARPFOLD_ROUTE {

template <operation Kind, class T>
struct with_warpfold {
  static void queue(wf::stream on, const operands<T>& x) {
    if constexpr (Kind == operation::subtract) {
      wf::subtract(on, wf::span(x.a, x.size), wf::span(x.b, x.size), wf::span(x.out, x.size));
    } else {
      with_reduction<Kind>(x, [&](const auto& reduce, auto... spans) { reduce(on, spans..., x.out); });
    }
  }

  /// `x.out` is in host memory.
  static void wait(wf::stream on, const operands<T>& x) {
    if constexpr (Kind != operation::subtract) {
      *x.out = with_reduction<Kind>(x, [&](const auto& reduce, auto... spans) { return reduce(on, spans...); });
    }
  }
};

}  // namespace WARPFOLD_ROUTE

// The float32 dot, from a file that g++ built.
void queue_dot_from_gxx(wf::stream on, const operands<float>& x);
void wait_for_dot_from_gxx(wf::stream on, const operands<float>& x);

}  // namespace bench
