// The same call as nvcc's, with its kernel from NVRTC.
#include "gpu_warpfold.hpp"

namespace bench {

void queue_dot_from_gxx(wf::stream on, const operands<float>& x) { with_warpfold<operation::dot, float>::queue(on, x); }
void wait_for_dot_from_gxx(wf::stream on, const operands<float>& x) {
  with_warpfold<operation::dot, float>::wait(on, x);
}

}  // namespace bench
