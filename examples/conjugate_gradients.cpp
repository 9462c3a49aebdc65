// Conjugate gradients, with the same residual history on the CPU and the GPU, bit for bit.
#include "poisson.hpp"

int main() try {
  std::vector<double> on_gpu;
  if (wf::has_gpu()) on_gpu = poisson::solve<wf::device_array>(wf::stream{}).to_vector();
  const bool same = poisson::compare(poisson::solve<std::vector>(), on_gpu, "on the GPU");
  if (!wf::has_gpu()) std::puts("There is no GPU to compare with.");
  return same ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
