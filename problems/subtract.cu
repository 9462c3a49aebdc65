// C = A − B. The kernel is also right under <<<ceil(N / 256), 256>>>.
#include "warpfold/error.hpp"
#include "warpfold/in_kernel.hpp"

__global__ void vector_sub(const float* A, const float* B, float* C, int N) { wf::grid_subtract(A, B, C, N); }

extern "C" void solve(const float* A, const float* B, float* C, int N) {
  vector_sub<<<N / 1024 + 1, 256>>>(A, B, C, N);  // four elements a thread
  cudaError_t error = cudaGetLastError();
  if (error == cudaSuccess) error = cudaStreamSynchronize(nullptr);
  if (error != cudaSuccess) throw wf::cuda_error(cudaGetErrorString(error));
}
