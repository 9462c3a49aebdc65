// The textbook's layer norm: a warp for each row, with the variance from the mean square.
__device__ float warp_sum(float own) {
  for (int flip = 16; flip > 0; flip /= 2) own += __shfl_xor_sync(~0U, own, flip);
  return own;
}

__global__ void normalise(const float* input, const float* gamma, const float* beta, float* output, int N, float eps) {
  const long row = static_cast<long>(blockIdx.x) * N;
  float sum = 0;
  float squares = 0;
  for (auto j = static_cast<int>(threadIdx.x); j < N; j += 32) {
    sum += input[row + j];
    squares += input[row + j] * input[row + j];
  }
  const float mean = warp_sum(sum) / static_cast<float>(N);
  const float scale = rsqrtf(warp_sum(squares) / static_cast<float>(N) - mean * mean + eps);
  for (auto j = static_cast<int>(threadIdx.x); j < N; j += 32)
    output[row + j] = (input[row + j] - mean) * scale * gamma[j] + beta[j];
}

extern "C" void solve(const float* input, const float* gamma, const float* beta, float* output, int M, int N,
                      float eps) {
  normalise<<<M, 32>>>(input, gamma, beta, output, N, eps);
  cudaDeviceSynchronize();
}
