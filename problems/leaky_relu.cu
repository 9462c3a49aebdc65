// Each element, times alpha if it is negative.
#include "warpfold/elementwise.hpp"

extern "C" void solve(const float* input, float* output, float alpha, int N) {
  wf::leaky_relu(wf::stream{}, wf::span(input, N), alpha, wf::span(output, N));
  wf::synchronize();
}
