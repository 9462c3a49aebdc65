// Device memory for one call, taken and given back in the order of its stream.
#pragma once

#include <mutex>

#include "gpu/runtime.hpp"

namespace warpfold::gpu {

/// One for each context, and never destroyed. It is not the device's default pool, whose settings are the caller's.
class temporary_pool {
 public:
  /// Made at first use.
  CUmemoryPool handle(int device);

 private:
  std::once_flag made_;
  CUmemoryPool handle_ = nullptr;
};

class temporary {
 public:
  temporary(CUmemoryPool pool, cudaStream_t stream, int64 bytes);
  ~temporary();
  temporary(const temporary&) = delete;
  temporary& operator=(const temporary&) = delete;

  [[nodiscard]] char* data() const { return copy_bits<char*>(address_); }

 private:
  CUdeviceptr address_ = 0;
  cudaStream_t stream_;
  // Looked up ahead, so that the destructor cannot throw.
  decltype(&cuMemFreeAsync) free_ = WARPFOLD_DRIVER(cuMemFreeAsync);
};

}  // namespace warpfold::gpu
