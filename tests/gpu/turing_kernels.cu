// The kernels for axes must assemble without a warning for the smallest multiprocessor.
#include "warpfold/warpfold.hpp"

extern "C" void sum_and_normalize(wf::stream on, float* values, float* sums) {
  const auto x = wf::matrix(values, 2, 3);
  wf::sum(on, x, wf::span(sums, 2), wf::axis(1));
  wf::normalize(on, x, x);
  wf::accumulator<double>().add(on, wf::cast<double>(x));
}
