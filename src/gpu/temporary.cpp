// The pool, and its loans.
#include "gpu/temporary.hpp"

namespace warpfold::gpu {

CUmemoryPool temporary_pool::handle(int device) {
  std::call_once(made_, [&] {
    const capture_permit permit;
    CUmemPoolProps properties{};
    properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    properties.location.id = device;
    check(WARPFOLD_DRIVER(cuMemPoolCreate)(&handle_, &properties), "cuMemPoolCreate");
    // Left at 0, each synchronise would give the memory back, and the next call would wait to map it again.
    cuuint64_t kept = 32 << 20;
    check(WARPFOLD_DRIVER(cuMemPoolSetAttribute)(handle_, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept),
          "cuMemPoolSetAttribute");
    // Otherwise one stream could be made to wait for another, to reuse its memory.
    int allowed = 0;
    check(WARPFOLD_DRIVER(cuMemPoolSetAttribute)(handle_, CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES, &allowed),
          "cuMemPoolSetAttribute");
  });
  return handle_;
}

// While one stream is captured, CUDA forbids these on any other, unless the thread has the permit.

temporary::temporary(CUmemoryPool pool, cudaStream_t stream, int64 bytes) : stream_(stream) {
  const capture_permit permit;
  check(WARPFOLD_DRIVER(cuMemAllocFromPoolAsync)(&address_, bytes, pool, stream), "allocating partial results");
}

temporary::~temporary() {
  const capture_permit permit;
  free_(address_, stream_);
}

}  // namespace warpfold::gpu
