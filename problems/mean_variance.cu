// The mean and the population variance of a float vector, from one pass.
#include "warpfold/reductions.hpp"

extern "C" void solve(const float* input, float* mean_out, float* var_out, int N) {
  const wf::span x(input, N);
  wf::fuse(wf::stream{}, wf::mean_of(x).into(mean_out), wf::var_of(x).into(var_out));
  wf::synchronize();
}
