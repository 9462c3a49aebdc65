// The GPU's name, and the memory behind device_array.
#include "warpfold/device.hpp"

#include <stdexcept>

#include "gpu/runtime.hpp"
#include "warpfold/stream.hpp"

namespace warpfold {

bool has_gpu() {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count > 0;
  cudaGetLastError();
  return false;
}

std::string gpu_name() {
  cudaDeviceProp properties{};
  gpu::check(cudaGetDeviceProperties(&properties, gpu::current_device()), "cudaGetDeviceProperties");
  return properties.name;
}

namespace gpu {

void device_free::operator()(void* data) const noexcept {
  const capture_permit permit;  // a garbage collector may call this during a capture
  cudaFree(data);
}

device_memory allocate(const void* values, std::size_t count, std::size_t element_size) {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, element_size, &bytes)) {
    throw std::invalid_argument("warpfold::device_array: " + std::to_string(count) +
                                " elements exceed the address space");
  }
  if (bytes == 0) return nullptr;
  void* data = nullptr;
  check(cudaMalloc(&data, bytes), ("cudaMalloc of " + std::to_string(bytes) + " bytes").c_str());
  device_memory memory(data);
  if (values != nullptr) {
    check(cudaMemcpy(data, values, bytes, cudaMemcpyHostToDevice), "cudaMemcpy");
  } else {
    check(cudaMemset(data, 0, bytes), "cudaMemset");
  }
  synchronize();  // both may return early, and a non-blocking stream would not wait for them
  return memory;
}

void copy_to_host(void* to, const void* from, std::size_t bytes) {
  if (bytes > 0) check(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost), "cudaMemcpy");
}

}  // namespace gpu
}  // namespace warpfold
