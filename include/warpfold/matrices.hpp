// Making matrices, and with that the kernels of every store to a tensor.
#pragma once

#include "warpfold/call/matrix.hpp"

#ifdef __CUDACC__
#include "warpfold/call/kernels/store_rows.cuh"
#endif

namespace warpfold {
inline namespace WARPFOLD_ROUTE {

// The last argument is `out`, and the first may be a stream.

/// out[i][j] = a[i] × b[j]
inline constexpr call::matrix_function<call::outer_item, 3> outer{};
inline constexpr call::matrix_function<call::transpose_item, 2> transpose{};

}  // namespace WARPFOLD_ROUTE
}  // namespace warpfold
