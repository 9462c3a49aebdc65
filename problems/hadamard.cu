// The element-wise product of two M × N matrices.
#include "warpfold/elementwise.hpp"

extern "C" void solve(const float* A, const float* B, float* C, int M, int N) {
  const long size = long{M} * N;
  wf::multiply(wf::stream{}, wf::span(A, size), wf::span(B, size), wf::span(C, size));
  wf::synchronize();
}
