// One dot product for each block, of any size, for the host to add up.
#include "warpfold/in_kernel.hpp"

__global__ void dotProduct(const float* a, const float* b, float* partialSums, int n) {
  const long i = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
  const float sum = wf::block_dot(i < n ? a[i] : 0.0F, i < n ? b[i] : 0.0F);
  if (threadIdx.x == 0) partialSums[blockIdx.x] = sum;
}
