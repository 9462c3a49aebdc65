// A first program. It needs no CUDA calls, and plain g++ builds it.
#include <cstdio>
#include <vector>
#include <warpfold/warpfold.hpp>

int main() {
  const std::vector<float> a{1e30F, 1, -1e30F};
  const std::vector<float> b{1, 1, 1};
  std::printf("%g\n", wf::dot(a, b));  // 1, where a float loop gives 0
  if (wf::has_gpu()) std::printf("%g\n", wf::dot(wf::device_array(a), wf::device_array(b)));  // the same bits
}
