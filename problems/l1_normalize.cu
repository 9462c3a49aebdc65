// A float vector over the sum of its magnitudes.
#include "warpfold/norms.hpp"

extern "C" void solve(const float* input, float* output, int N) {
  wf::normalize(wf::stream{}, wf::span(input, N), wf::span(output, N), wf::ord<1>);
  wf::synchronize();
}
