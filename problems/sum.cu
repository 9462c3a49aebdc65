// The sum of a float vector, into result[0].
#include "warpfold/reductions.hpp"

extern "C" void solve(const float* input, float* result, int N) {
  wf::sum(wf::stream{}, wf::span(input, N), result);
  wf::synchronize();
}
