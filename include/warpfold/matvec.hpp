// The product of a matrix and a vector, and with it the kernels of every reduction along axes.
#pragma once

#include "warpfold/call/matrix.hpp"

#ifdef __CUDACC__
#include "warpfold/call/kernels/reduce_rows.cuh"
#endif

namespace warpfold {
inline namespace WARPFOLD_ROUTE {

/// The exact dot of each row of a with the vector b. The last argument is `out`, and the first may be a stream.
inline constexpr call::matrix_function<call::matvec_item, 3> matvec{};

}  // namespace WARPFOLD_ROUTE
}  // namespace warpfold
