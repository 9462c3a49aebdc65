// B is the N × M transpose of A.
#include "warpfold/matrices.hpp"

extern "C" void solve(const float* A, float* B, int M, int N) {
  wf::transpose(wf::stream{}, wf::matrix(A, M, N), wf::matrix(B, N, M));
  wf::synchronize();
}
