// Each row of an M × N matrix over √(its mean square + eps), times gamma.
#include "warpfold/norms.hpp"

extern "C" void solve(const float* input, const float* gamma, float* output, int M, int N, float eps) {
  wf::rms_norm(wf::stream{}, wf::matrix(input, M, N), wf::matrix(output, M, N), wf::weight(wf::span(gamma, N)),
               wf::eps(eps));
  wf::synchronize();
}
