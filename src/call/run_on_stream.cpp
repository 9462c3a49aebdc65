// Calls with a stream: they go to the GPU.
#include "call/checks.hpp"
#include "gpu/gpu.hpp"

namespace warpfold::call {

void run_after(plan& work, stream on, view* operands, void* result, int64 ddof) {
  const extent data = check_operands(work.what, operands, ddof, on);
  check_outcome(work.what, gpu::launch_and_wait(work, on, operands, data, result));
}

void enqueue(plan& work, stream on, view* operands, span<void> result, status* status, int64 ddof) {
  extent data = check_operands(work.what, operands, ddof, on);
  if (work.what.reduces()) {
    if (result.size() != 1) refuse(work.what, "out has " + std::to_string(result.size()) + " elements; expected 1");
    const location out = check_destination(work.what, "out", result.data(), work.what.root.type->size, data.where, on);
    if (data.where.kind != location::memory::device) data.where = out;
    if (status != nullptr) check_destination(work.what, "status", status, sizeof(*status), data.where, on);
  }
  gpu::launch(work, on, operands, data, result.data(), status);
}

}  // namespace warpfold::call
