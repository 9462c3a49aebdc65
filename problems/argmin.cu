// The index of the first least element of a float vector, into result[0].
#include "warpfold/reductions.hpp"

extern "C" void solve(const float* input, int* result, int N) {
  // The library's indices have 64 bits, so this one goes by way of the host.
  const auto index = static_cast<int>(wf::argmin(wf::stream{}, wf::span(input, N)));
  wf::gpu::check(cudaMemcpy(result, &index, sizeof(index), cudaMemcpyHostToDevice), "cudaMemcpy");
  wf::synchronize();
}
