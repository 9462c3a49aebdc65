// The greatest element of a float vector, into result[0].
#include "warpfold/reductions.hpp"

extern "C" void solve(const float* input, float* result, int N) {
  wf::max(wf::stream{}, wf::span(input, N), result);
  wf::synchronize();
}
