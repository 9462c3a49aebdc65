// What the library keeps for each CUDA context, and choosing the context for a call.
#pragma once

#include <optional>

#include "gpu/scratch_pool.hpp"
#include "gpu/temporary.hpp"
#include "gpu/waiter.hpp"
#include "warpfold/call/view.hpp"

namespace warpfold::gpu {

/// Never destroyed, because graphs may outlive static destructors. A device reset frees its memory
/// and retires its id, so it is never found again.
struct context {
  context();

  int device = current_device();
  int multiprocessors = 0;
  int l2_bytes = 0;
  /// If not, as under WSL, the host may touch managed memory only after a synchronise.
  bool shares_managed_memory = false;
  scratch_pool scratch;
  waiter_pool waiters;
  temporary_pool temporaries;
};

/// For its lifetime, a context of the GPU that holds the data is current: the caller's own, if it is one.
class context_scope {
 public:
  explicit context_scope(call::location data);

  [[nodiscard]] context& get() const { return *context_; }

 private:
  /// Makes another GPU's primary context current, and leaves the runtime's own choice of device alone.
  class visit {
   public:
    explicit visit(int device);
    ~visit();
    visit(const visit&) = delete;
    visit& operator=(const visit&) = delete;

   private:
    CUdevice device_ = 0;
    // Looked up ahead, so that the destructor cannot throw.
    decltype(&cuCtxPopCurrent) pop_ = WARPFOLD_DRIVER(cuCtxPopCurrent);
    decltype(&cuDevicePrimaryCtxRelease) release_ = WARPFOLD_DRIVER(cuDevicePrimaryCtxRelease);
  };

  context* context_;
  std::optional<visit> visit_;
};

}  // namespace warpfold::gpu
