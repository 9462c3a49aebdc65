// y = A x, for an M × N matrix A.
#include "warpfold/matvec.hpp"

extern "C" void solve(const float* A, const float* x, float* y, int M, int N) {
  wf::matvec(wf::stream{}, wf::matrix(A, M, N), wf::span(x, N), wf::span(y, M));
  wf::synchronize();
}
