// C[i][j] = a[i] × b[j], an M × N matrix.
#include "warpfold/matrices.hpp"

extern "C" void solve(const float* a, const float* b, float* C, int M, int N) {
  wf::outer(wf::stream{}, wf::span(a, M), wf::span(b, N), wf::matrix(C, M, N));
  wf::synchronize();
}
