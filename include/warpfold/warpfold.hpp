// warpfold: exact reductions and element-wise kernels, with the same bits on every GPU and CPU.
//
// An operand is any range with data() and size(), or a strided view, in host or device memory.
//
//   float d = wf::dot(a, b);           // runs where the data lives
//   float e = wf::dot(stream, a, b);   // after the work on a stream
//   wf::dot(stream, a, b, out);        // asynchronous; `out` points to device memory
//   double v = wf::var(x, wf::ddof(1), wf::where(mask), wf::as<double>);
//   wf::subtract(a, b, c);
#pragma once

#include "warpfold/call/reduction.hpp"
#include "warpfold/device.hpp"
#include "warpfold/error.hpp"
#include "warpfold/options.hpp"
#include "warpfold/span.hpp"
#include "warpfold/stream.hpp"

namespace warpfold {
inline namespace WARPFOLD_ROUTE {

// Each of these is the exact real number, rounded once.

/// Integers give an int64, which never wraps.
inline constexpr call::unary_reduction<ops::sum> sum{};
/// The sum of the exact products, by the rules of sum.
inline constexpr call::binary_reduction<ops::dot> dot{};
/// NaN for no elements.
inline constexpr call::unary_reduction<ops::mean> mean{};
/// The sum of the squared distances from the mean, over n − ddof. NaN if that is not positive.
inline constexpr call::unary_reduction<ops::variance> var{};
/// The square root of the exact variance.
inline constexpr call::unary_reduction<ops::deviation> std{};
/// The Euclidean norm, unless `ord` says otherwise.
inline constexpr call::unary_reduction<ops::norm_2> norm{};
/// dot(a, b) / (norm(a) × norm(b)): never outside [−1, 1], and NaN with a zero vector.
inline constexpr call::binary_reduction<ops::cosine> cosine{};

// For these, having no elements is an error.

/// The least element, or NaN if there is one. −0 is less than +0.
inline constexpr call::unary_reduction<ops::min> min{};
inline constexpr call::unary_reduction<ops::max> max{};
/// The index of the first NaN, or else of the first least element. The zeros are equal.
inline constexpr call::unary_reduction<ops::argmin> argmin{};
inline constexpr call::unary_reduction<ops::argmax> argmax{};

// The same, over the elements that are not NaN.

inline constexpr call::unary_reduction<ops::sum, true> nansum{};
inline constexpr call::unary_reduction<ops::mean, true> nanmean{};
inline constexpr call::unary_reduction<ops::variance, true> nanvar{};
inline constexpr call::unary_reduction<ops::deviation, true> nanstd{};
inline constexpr call::unary_reduction<ops::min, true> nanmin{};
inline constexpr call::unary_reduction<ops::max, true> nanmax{};
inline constexpr call::unary_reduction<ops::argmin, true> nanargmin{};
inline constexpr call::unary_reduction<ops::argmax, true> nanargmax{};

/// out = a − b, each difference rounded as IEEE 754 says.
inline constexpr call::binary_function<ops::subtract> subtract{};

}  // namespace WARPFOLD_ROUTE
}  // namespace warpfold

namespace wf = warpfold;
