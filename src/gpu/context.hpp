// What the library keeps for each CUDA context, and choosing the context for a call.
#pragma once

#include "gpu/scratch_pool.hpp"
#include "gpu/waiter.hpp"
#include "warpfold/call/view.hpp"

namespace warpfold::gpu {

/// Never destroyed, because graphs may outlive static destructors. A device reset frees its memory
/// and retires its id, so it is never found again.
struct context {
  context();

  int device = current_device();
  int multiprocessors = 0;
  scratch_pool scratch;
  waiter_pool waiters;
};

/// For its lifetime, a context of the GPU that holds the data is current: the caller's own, if it is one.
class context_scope {
 public:
  explicit context_scope(call::location data);
  ~context_scope();
  context_scope(const context_scope&) = delete;
  context_scope& operator=(const context_scope&) = delete;

  [[nodiscard]] context& get() const { return *context_; }

 private:
  context* context_;
  decltype(&cuCtxSetCurrent) restore_ = nullptr;  ///< null unless the device was changed
  CUcontext callers_ = nullptr;
};

}  // namespace warpfold::gpu
