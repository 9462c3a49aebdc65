// Small helpers over the CUDA runtime and driver.
#pragma once

#include <cuda_runtime_api.h>

#include "warpfold/base.hpp"
#include "warpfold/error.hpp"

namespace warpfold::gpu {

int current_device();

/// The calling thread's context, which it starts if need be. An id is never reused, even after a reset.
uint64 current_context_id(int device);

/// For its lifetime, this thread may make calls that a graph capture would otherwise forbid.
class capture_permit {
 public:
  capture_permit() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  ~capture_permit() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  capture_permit(const capture_permit&) = delete;
  capture_permit& operator=(const capture_permit&) = delete;

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

}  // namespace warpfold::gpu
