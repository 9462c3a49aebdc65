// The textbook's sum for each block: a tree that rounds each half up, so that a block may have any size.
__global__ void dotProduct(const float* a, const float* b, float* partialSums, int n) {
  extern __shared__ float sums[];
  const int t = static_cast<int>(threadIdx.x);
  const int i = static_cast<int>(blockIdx.x * blockDim.x) + t;
  sums[t] = i < n ? a[i] * b[i] : 0;
  for (int left = static_cast<int>(blockDim.x); left > 1;) {
    __syncthreads();
    const int half = (left + 1) / 2;
    if (t < left / 2) sums[t] += sums[t + half];
    left = half;
  }
  if (t == 0) partialSums[blockIdx.x] = sums[0];
}
