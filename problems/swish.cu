// x / (1 + exp(−x)), for each element x.
#include "warpfold/elementwise.hpp"

extern "C" void solve(const float* input, float* output, int N) {
  wf::swish(wf::stream{}, wf::span(input, N), wf::span(output, N));
  wf::synchronize();
}
