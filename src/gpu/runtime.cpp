// Errors, pointers and contexts: what the library asks of CUDA besides launches.
#include "gpu/runtime.hpp"

#include <dlfcn.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <string>

#include "gpu/gpu.hpp"

namespace warpfold {
namespace gpu {
namespace {

/// Null on a machine without a driver.
void* driver_library() {
  static void* const library = dlopen("libcuda.so.1", RTLD_LAZY);
  return library;
}

bool is_unmapped(const void* pointer) {
  char byte = 0;
  const iovec to{&byte, 1};
  const iovec from{const_cast<void*>(pointer), 1};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) < 0 && errno == EFAULT;
}

}  // namespace

void* driver_symbol(const char* name) {
  void* symbol = driver_library() != nullptr ? dlsym(driver_library(), name) : nullptr;
  if (symbol == nullptr) check(cudaErrorInsufficientDriver, name);
  return symbol;
}

// The driver numbers its errors as the runtime does.
void check(int code, const char* call) {
  const auto error = static_cast<cudaError_t>(code);
  if (error == cudaSuccess) return;
  cudaGetLastError();  // reported here, so the caller's next check must not find it again
  throw cuda_error(std::string("warpfold: ") + call + " failed: " + cudaGetErrorString(error) + " (" +
                   cudaGetErrorName(error) + ")");
}

int current_device() {
  int device = 0;
  check(cudaGetDevice(&device), "cudaGetDevice");
  return device;
}

bool is_capturing(cudaStream_t stream) {
  CUstreamCaptureStatus status{};
  check(WARPFOLD_DRIVER(cuStreamIsCapturing)(stream, &status), "cuStreamIsCapturing");
  if (status == CU_STREAM_CAPTURE_STATUS_INVALIDATED) check(cudaErrorStreamCaptureInvalidated, "the graph capture");
  return status == CU_STREAM_CAPTURE_STATUS_ACTIVE;
}

call::location locate(const void* pointer, std::optional<stream> on) {
  using memory = call::location::memory;
  if (driver_library() == nullptr) return {memory::host};

  unsigned type = 0;
  unsigned managed = 0;
  int device = 0;
  CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                 CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  void* answers[] = {&type, &managed, &device};
  const CUresult outcome =
      WARPFOLD_DRIVER(cuPointerGetAttributes)(3, asked, answers, reinterpret_cast<CUdeviceptr>(pointer));
  // While the driver is not running, there is no device memory.
  if (outcome == CUDA_ERROR_NOT_INITIALIZED || outcome == CUDA_ERROR_DEINITIALIZED ||
      outcome == CUDA_ERROR_STUB_LIBRARY) {
    return {memory::host};
  }
  check(outcome, "cuPointerGetAttributes");
  if (managed != 0) return {memory::managed};
  if (type == CU_MEMORYTYPE_DEVICE) return {memory::device, device};
  if (type == CU_MEMORYTYPE_HOST) return {memory::pinned};
  // What cudaMallocAsync gives during a capture is only a reserved address, which the driver calls host memory.
  if (on && is_unmapped(pointer) && is_capturing(on->handle())) return {memory::device, current_device()};
  return {memory::host};
}

}  // namespace gpu

void synchronize(stream on) {
  const gpu::capture_permit permit;  // another thread may be capturing
  gpu::check(cudaStreamSynchronize(on.handle()), "cudaStreamSynchronize");
}

}  // namespace warpfold
