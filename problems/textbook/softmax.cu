// The textbook's softmax: one warp reads the input three times, with the fast exponential.
#include <cfloat>

__global__ void softmax(const float* input, float* output, int N) {
  const int t = static_cast<int>(threadIdx.x);
  float top = -FLT_MAX;
  for (int i = t; i < N; i += 32) top = fmaxf(top, input[i]);
  for (int flip = 16; flip > 0; flip /= 2) top = fmaxf(top, __shfl_xor_sync(~0U, top, flip));
  float sum = 0;
  for (int i = t; i < N; i += 32) sum += __expf(input[i] - top);
  for (int flip = 16; flip > 0; flip /= 2) sum += __shfl_xor_sync(~0U, sum, flip);
  for (int i = t; i < N; i += 32) output[i] = __fdividef(__expf(input[i] - top), sum);
}

extern "C" void solve(const float* input, float* output, int N) {
  softmax<<<1, 32>>>(input, output, N);
  cudaDeviceSynchronize();
}
