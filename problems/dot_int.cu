// The dot product of two int vectors, into result[0]. A sum that does not fit gives LLONG_MIN.
#include "warpfold/reductions.hpp"

extern "C" void solve(const int* A, const int* B, long long* result, int N) {
  wf::dot(wf::stream{}, wf::span(A, N), wf::span(B, N), result);
  wf::synchronize();
}
