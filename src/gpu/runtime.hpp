// Small helpers over the CUDA runtime and driver.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include "warpfold/base.hpp"
#include "warpfold/error.hpp"

/// A driver function, looked up once. The library does not link the driver, so it loads without one.
/// Every call's own path goes straight to the driver: through the runtime it takes 0.5 µs longer.
#define WARPFOLD_DRIVER(function) WARPFOLD_DRIVER_SYMBOL(function)  // cuda.h adds the version suffix
#define WARPFOLD_DRIVER_SYMBOL(symbol)                                                                        \
  [] {                                                                                                        \
    static const auto found = reinterpret_cast<decltype(&(symbol))>(::warpfold::gpu::driver_symbol(#symbol)); \
    return found;                                                                                             \
  }()

namespace warpfold::gpu {

/// Throws cuda_error if there is no driver, or it is too old.
void* driver_symbol(const char* name);

int current_device();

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

/// Whether the stream is being captured into a graph.
bool is_capturing(cudaStream_t stream);

}  // namespace warpfold::gpu
