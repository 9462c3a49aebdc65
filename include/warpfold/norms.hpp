// Norms and softmax. A row's bits never depend on the other rows.
#pragma once

#include "warpfold/call/norm.hpp"

#ifdef __CUDACC__
#include "warpfold/call/kernels/store_rows.cuh"
#endif

namespace warpfold {
inline namespace WARPFOLD_ROUTE {

// f(x, options...) is an expression, f(x, out, options...) runs it, and f(stream, x, out, options...) queues it.
// Their rows lie along the last axis, unless wf::axis says otherwise.

/// x / √(mean(x²) + eps) × weight + bias
inline constexpr call::norm_function<ops::rms_norm> rms_norm{};
/// (x − mean(x)) / √(var(x) + eps) × weight + bias
inline constexpr call::norm_function<ops::layer_norm> layer_norm{};
/// x / norm(x), with wf::ord<1> or the usual 2.
inline constexpr call::norm_function<ops::normalize> normalize{};
inline constexpr call::norm_function<ops::softmax> softmax{};
inline constexpr call::norm_function<ops::log_softmax> log_softmax{};

}  // namespace WARPFOLD_ROUTE
}  // namespace warpfold
