// x (1 + erf(x / √2)) / 2, for each element x.
#include "warpfold/elementwise.hpp"

extern "C" void solve(const float* input, float* output, int N) {
  wf::gelu(wf::stream{}, wf::span(input, N), wf::span(output, N));
  wf::synchronize();
}
