// warpfold: exact reductions and element-wise kernels, with the same bits on every GPU and CPU.
//
// An operand is any contiguous range with data() and size(), in host or device memory.
//
//   float d = wf::dot(a, b);           // runs where the data lives
//   float e = wf::dot(stream, a, b);   // after the work on a stream
//   wf::dot(stream, a, b, out);        // asynchronous; `out` points to device memory
//   wf::subtract(a, b, c);
#pragma once

#include "warpfold/call/front.hpp"
#include "warpfold/device.hpp"
#include "warpfold/error.hpp"
#include "warpfold/ops/functions.hpp"
#include "warpfold/ops/reducers.hpp"
#include "warpfold/span.hpp"
#include "warpfold/stream.hpp"

namespace warpfold {
inline namespace WARPFOLD_ROUTE {

/// The exact sum, rounded once.
inline constexpr call::unary_reduction<ops::sum> sum{};

/// The exact sum of the exact products, rounded once. int32 operands give an int64, which never wraps.
inline constexpr call::binary_reduction<ops::dot> dot{};

/// The least element, or NaN if there is one. −0 is less than +0. An empty operand is an error.
inline constexpr call::unary_reduction<ops::min> min{};

/// The greatest element, by the rules of min.
inline constexpr call::unary_reduction<ops::max> max{};

/// out = a − b, each difference rounded as IEEE 754 says.
inline constexpr call::binary_function<ops::subtract> subtract{};

}  // namespace WARPFOLD_ROUTE
}  // namespace warpfold

namespace wf = warpfold;
