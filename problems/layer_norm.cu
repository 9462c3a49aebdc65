// Each row of an M × N matrix less its mean, over √(its variance + eps), times gamma, plus beta.
#include "warpfold/norms.hpp"

extern "C" void solve(const float* input, const float* gamma, const float* beta, float* output, int M, int N,
                      float eps) {
  wf::layer_norm(wf::stream{}, wf::matrix(input, M, N), wf::matrix(output, M, N), wf::weight(wf::span(gamma, N)),
                 wf::bias(wf::span(beta, N)), wf::eps(eps));
  wf::synchronize();
}
