// C = A + B.
#include "warpfold/elementwise.hpp"

extern "C" void solve(const float* A, const float* B, float* C, int N) {
  wf::add(wf::stream{}, wf::span(A, N), wf::span(B, N), wf::span(C, N));
  wf::synchronize();
}
