// The textbook's integer dot product: each thread strides over the input, and adds its own sum.
__global__ void dot(const int* A, const int* B, long long* result, int N) {
  long long sum = 0;
  for (auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); i < N; i += 16 * 256) sum += 1LL * A[i] * B[i];
  atomicAdd(reinterpret_cast<unsigned long long*>(result), sum);
}

extern "C" void solve(const int* A, const int* B, long long* result, int N) {
  const long long zero = 0;
  cudaMemcpy(result, &zero, sizeof(zero), cudaMemcpyHostToDevice);
  dot<<<16, 256>>>(A, B, result, N);
  cudaDeviceSynchronize();
}
