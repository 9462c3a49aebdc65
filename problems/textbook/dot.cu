// The textbook's dot product: a tree in shared memory for each block, and an atomic addition.
constexpr int threads = 256;

__global__ void dot(const float* A, const float* B, float* result, int N) {
  __shared__ float sums[threads];
  const int t = static_cast<int>(threadIdx.x);
  const int i = static_cast<int>(blockIdx.x) * threads + t;
  sums[t] = i < N ? A[i] * B[i] : 0;
  __syncthreads();
  for (int half = threads / 2; half > 0; half /= 2) {
    if (t < half) sums[t] += sums[t + half];
    __syncthreads();
  }
  if (t == 0) atomicAdd(result, sums[0]);
}

extern "C" void solve(const float* A, const float* B, float* result, int N) {
  cudaMemset(result, 0, sizeof(float));
  dot<<<(N + threads - 1) / threads, threads>>>(A, B, result, N);
  cudaDeviceSynchronize();
}
