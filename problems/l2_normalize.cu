// A float vector over its length.
#include "warpfold/norms.hpp"

extern "C" void solve(const float* input, float* output, int N) {
  wf::normalize(wf::stream{}, wf::span(input, N), wf::span(output, N));
  wf::synchronize();
}
