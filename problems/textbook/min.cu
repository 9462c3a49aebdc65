// The textbook's minimum: shuffles in each warp, and a compare-and-swap into a result that starts at FLT_MAX.
#include <cfloat>

__global__ void least(const float* input, float* result, int N) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  float own = i < N ? input[i] : FLT_MAX;
  for (int half = 16; half > 0; half /= 2) own = fminf(own, __shfl_down_sync(~0U, own, half));
  if (threadIdx.x % 32 != 0) return;
  int* const bits = reinterpret_cast<int*>(result);
  for (int seen = *bits; own < __int_as_float(seen);) seen = atomicCAS(bits, seen, __float_as_int(own));
}

extern "C" void solve(const float* input, float* result, int N) {
  least<<<(N + 255) / 256, 256>>>(input, result, N);
  cudaDeviceSynchronize();
}
