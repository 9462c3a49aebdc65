// Calls on arrays with axes that do not wait: they go to the GPU.
#include "call/shapes.hpp"
#include "gpu/gpu.hpp"

namespace warpfold::call {

void enqueue_shaped(plan& work, stream on, view* operands, outlet* outlets) {
  shaped_call call;
  check_shaped(work.what, operands, outlets, on, call);
  gpu::launch_rows(work, on, false, call);
}

}  // namespace warpfold::call
