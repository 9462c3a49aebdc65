// Errors, pointers and contexts: what the library asks of CUDA besides launches.
#include "gpu/runtime.hpp"

#include <cuda.h>
#include <dlfcn.h>

#include <string>

#include "gpu/gpu.hpp"

namespace warpfold {
namespace gpu {
namespace {

/// Null on a machine without a driver, where the library must still load.
template <class Function>
Function* driver_function(const char* name) {
  static void* const library = dlopen("libcuda.so.1", RTLD_LAZY);
  return library == nullptr ? nullptr : reinterpret_cast<Function*>(dlsym(library, name));
}

}  // namespace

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

uint64 current_context_id(int device) {
  static auto* const get_id = driver_function<decltype(cuCtxGetId)>("cuCtxGetId");
  unsigned long long id = 0;
  if (get_id(nullptr, &id) == CUDA_SUCCESS) return id;
  const capture_permit permit;
  check(cudaSetDevice(device), "cudaSetDevice");
  check(get_id(nullptr, &id), "cuCtxGetId");  // the two APIs number their errors alike
  return id;
}

call::location locate(const void* pointer) {
  using memory = call::location::memory;
  static auto* const query = driver_function<decltype(cuPointerGetAttributes)>("cuPointerGetAttributes");
  if (query == nullptr) return {memory::host};

  unsigned type = 0;
  unsigned managed = 0;
  int device = 0;
  CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                 CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  void* answers[] = {&type, &managed, &device};
  const CUresult outcome = query(3, asked, answers, reinterpret_cast<CUdeviceptr>(pointer));
  // While the driver is not running, there is no device memory.
  if (outcome == CUDA_ERROR_NOT_INITIALIZED || outcome == CUDA_ERROR_DEINITIALIZED ||
      outcome == CUDA_ERROR_STUB_LIBRARY) {
    return {memory::host};
  }
  check(outcome, "cuPointerGetAttributes");
  if (managed != 0) return {memory::managed};
  if (type == CU_MEMORYTYPE_DEVICE) return {memory::device, device};
  return {type == CU_MEMORYTYPE_HOST ? memory::pinned : memory::host};
}

}  // namespace gpu

void synchronize(stream on) {
  const gpu::capture_permit permit;  // another thread may be capturing
  gpu::check(cudaStreamSynchronize(on.handle()), "cudaStreamSynchronize");
}

}  // namespace warpfold
