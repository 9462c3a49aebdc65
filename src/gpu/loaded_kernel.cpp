// Loading a kernel into a context.
#include "gpu/loaded_kernel.hpp"

#include "call/checks.hpp"
#include "warpfold/gpu/tuning.hpp"

namespace warpfold::gpu {

const loaded_kernel& kernel_for(call::plan& work, const context& current, kernel_choice which) {
  const loaded_kernel* first = work.kernels.load(std::memory_order_acquire);
  for (const loaded_kernel* known = first; known != nullptr; known = known->next) {
    if (known->owner == &current && known->which == which) return *known;
  }

  const capture_permit permit;
  CUfunction function = nullptr;
  check(WARPFOLD_DRIVER(cuKernelGetFunction)(&function, work.kernel_source(work.what, which)), "loading the kernel");
  const auto attribute = [&](CUfunction_attribute wanted) {
    int value = 0;
    check(WARPFOLD_DRIVER(cuFuncGetAttribute)(&value, wanted, function), "cuFuncGetAttribute");
    return value;
  };
  int blocks = 0;
  check(WARPFOLD_DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor)(&blocks, function, tuning::map_threads, 0),
        "asking for the occupancy");
  auto* loaded = new loaded_kernel{&current,
                                   which,
                                   function,
                                   attribute(CU_FUNC_ATTRIBUTE_PTX_VERSION) >= 90,
                                   attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
                                   blocks * tuning::map_threads / warp_size,
                                   first};
  while (!work.kernels.compare_exchange_weak(loaded->next, loaded)) {
  }
  return *loaded;
}

void refuse_capture(const call::description& what, stream on) {
  if (is_capturing(on.handle()))
    call::refuse(what, "a call that waits cannot be captured in a graph; pass a pointer to device memory as out");
}

}  // namespace warpfold::gpu
