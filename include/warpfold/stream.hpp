// A CUDA stream, named without CUDA's headers.
#pragma once

struct CUstream_st;

namespace warpfold {

/// Made from a cudaStream_t, which it does not own.
class stream {
 public:
  /// Null is the default stream, and follows the caller's `--default-stream` option.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  __attribute__((abi_tag("per_thread"))) stream(CUstream_st* handle = nullptr)
      : handle_(handle != nullptr ? handle : reinterpret_cast<CUstream_st*>(2)) {}  // cudaStreamPerThread
#else
  stream(CUstream_st* handle = nullptr) : handle_(handle) {}
#endif

  [[nodiscard]] CUstream_st* handle() const { return handle_; }

 private:
  CUstream_st* handle_;
};

/// Waits for all the work on a stream. Throws cuda_error if any of it failed.
void synchronize(stream on = {});

}  // namespace warpfold
