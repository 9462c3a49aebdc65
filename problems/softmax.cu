// The softmax of a float vector.
#include "warpfold/norms.hpp"

extern "C" void solve(const float* input, float* output, int N) {
  wf::softmax(wf::stream{}, wf::span(input, N), wf::span(output, N));
  wf::synchronize();
}
