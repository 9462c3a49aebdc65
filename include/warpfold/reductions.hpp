// The reductions, and fusing them.
#pragma once

#include "warpfold/call/reduction.hpp"

#ifdef __CUDACC__
#include "warpfold/call/kernels/reduce.cuh"
#endif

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

/// Runs stores and reductions in one pass, as if in order.
inline constexpr call::fusion fuse{};

// Each reduction as an item.

inline constexpr call::unary_item<ops::sum> sum_of{};
inline constexpr call::binary_item<ops::dot> dot_of{};
inline constexpr call::unary_item<ops::mean> mean_of{};
inline constexpr call::unary_item<ops::variance> var_of{};
inline constexpr call::unary_item<ops::deviation> std_of{};
inline constexpr call::unary_item<ops::norm_2> norm_of{};
inline constexpr call::binary_item<ops::cosine> cosine_of{};
inline constexpr call::unary_item<ops::min> min_of{};
inline constexpr call::unary_item<ops::max> max_of{};
inline constexpr call::unary_item<ops::argmin> argmin_of{};
inline constexpr call::unary_item<ops::argmax> argmax_of{};
inline constexpr call::unary_item<ops::sum, true> nansum_of{};
inline constexpr call::unary_item<ops::mean, true> nanmean_of{};
inline constexpr call::unary_item<ops::variance, true> nanvar_of{};
inline constexpr call::unary_item<ops::deviation, true> nanstd_of{};
inline constexpr call::unary_item<ops::min, true> nanmin_of{};
inline constexpr call::unary_item<ops::max, true> nanmax_of{};
inline constexpr call::unary_item<ops::argmin, true> nanargmin_of{};
inline constexpr call::unary_item<ops::argmax, true> nanargmax_of{};

}  // namespace WARPFOLD_ROUTE
}  // namespace warpfold
