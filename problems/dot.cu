// The dot product of two float vectors, into result[0].
#include "warpfold/reductions.hpp"

extern "C" void solve(const float* A, const float* B, float* result, int N) {
  wf::dot(wf::stream{}, wf::span(A, N), wf::span(B, N), result);
  wf::synchronize();
}
