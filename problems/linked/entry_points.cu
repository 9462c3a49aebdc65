// Launches the exercises' kernels as their judges do.
#include "entry_points.hpp"
#include "warpfold/error.hpp"

__global__ void vector_sub(const float* a, const float* b, float* c, int n);
__global__ void dotProduct(const float* a, const float* b, float* partial_sums, int n);

namespace {

void finish() {
  warpfold::gpu::check(cudaGetLastError(), "the launch");
  warpfold::gpu::check(cudaDeviceSynchronize(), "the kernel");
}

}  // namespace

void launch_vector_sub(const float* a, const float* b, float* c, int n, int block) {
  vector_sub<<<(n + block - 1) / block, block>>>(a, b, c, n);
  finish();
}

void launch_dot_product(const float* a, const float* b, float* partial_sums, int n, int block) {
  dotProduct<<<(n + block - 1) / block, block, block * sizeof(float)>>>(a, b, partial_sums, n);
  finish();
}
