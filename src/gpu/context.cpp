// Finding the calling thread's context.
#include "gpu/context.hpp"

#include <map>
#include <mutex>

namespace warpfold::gpu {
namespace {

/// Null if the thread has no live context.
context* find_current_context() {
  thread_local unsigned long long last_id = 0;
  thread_local context* last = nullptr;
  CUcontext handle = nullptr;
  unsigned long long id = 0;
  if (WARPFOLD_DRIVER(cuCtxGetCurrent)(&handle) != CUDA_SUCCESS || handle == nullptr) return nullptr;
  if (WARPFOLD_DRIVER(cuCtxGetId)(handle, &id) != CUDA_SUCCESS) return nullptr;
  if (last == nullptr || id != last_id) {
    static std::mutex mutex;
    static auto& contexts = *new std::map<unsigned long long, context>;
    const std::scoped_lock lock(mutex);
    last = &contexts[id];
    last_id = id;
  }
  return last;
}

}  // namespace

context::context() {
  check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device), "cudaDeviceGetAttribute");
}

context_scope::context_scope(call::location data) : context_(find_current_context()) {
  const bool tied = data.kind == call::location::memory::device;
  if (context_ != nullptr && (!tied || context_->device == data.device)) return;

  const capture_permit permit;
  const int callers_device = current_device();
  const int device = tied ? data.device : callers_device;
  if (device != callers_device) {
    // Going back by cudaSetDevice would start a context on a GPU that the caller may never use.
    check(WARPFOLD_DRIVER(cuCtxGetCurrent)(&callers_), "cuCtxGetCurrent");
    restore_ = WARPFOLD_DRIVER(cuCtxSetCurrent);
  }
  check(cudaSetDevice(device), "cudaSetDevice");
  context_ = find_current_context();
  if (context_ == nullptr) check(cudaErrorDeviceUninitialized, "cuCtxGetId");
}

context_scope::~context_scope() {
  if (restore_ != nullptr) restore_(callers_);
}

}  // namespace warpfold::gpu
