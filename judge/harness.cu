// What the judge builds around a solution: a way to call it, and the CUDA runtime that it is linked with.
//
// A function here returns null, or else what went wrong.
#include <cuda_runtime.h>

#include <chrono>
#include <exception>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>

namespace warpfold_judge {
namespace {

struct entry {
  std::string types;
  std::function<void(void** arguments, int blocks, int threads)> call;
};

entry solve_and_kernel[2];
cudaEvent_t last_copy = nullptr;

template <class T>
std::string name_of() {
  if constexpr (std::is_pointer_v<T>) {
    return name_of<std::remove_cv_t<std::remove_pointer_t<T>>>() + "*";
  } else if constexpr (std::is_integral_v<T>) {
    return sizeof(T) == sizeof(int) ? "int" : sizeof(T) == sizeof(long long) ? "long long" : "other";
  } else {
    return std::is_same_v<T, float> ? "float" : "other";
  }
}

template <class Result, class... Parameters, std::size_t... Index>
void call_with(Result (*function)(Parameters...), [[maybe_unused]] void** arguments,
               std::index_sequence<Index...> /*all*/) {
  function(*static_cast<std::remove_reference_t<Parameters>*>(arguments[Index])...);
}

template <class Result, class... Parameters>
bool enter(bool is_kernel, Result (*function)(Parameters...)) noexcept {
  entry& made = solve_and_kernel[is_kernel ? 1 : 0];
  ((made.types += (made.types.empty() ? "" : ", ") + name_of<Parameters>()), ...);
  made.call = [=](void** arguments, int blocks, int threads) {
    if (!is_kernel) return call_with(function, arguments, std::index_sequence_for<Parameters...>{});
    cudaLaunchKernel(reinterpret_cast<const void*>(function), blocks, threads, arguments, threads * sizeof(float));
    cudaDeviceSynchronize();
  };
  return true;
}

const char* text_of(cudaError_t error) { return error == cudaSuccess ? nullptr : cudaGetErrorName(error); }

const char* finish() {
  const cudaError_t earlier = cudaGetLastError();
  const cudaError_t later = cudaDeviceSynchronize();
  return text_of(later != cudaSuccess ? later : earlier);
}

int attribute(cudaDeviceAttr which) {
  int value = 0;
  cudaDeviceGetAttribute(&value, which, 0);
  return value;
}

__global__ void fill_shared(unsigned word, unsigned count) {
  extern __shared__ unsigned warpfold_judge_words[];
  volatile unsigned* const words = warpfold_judge_words;
  for (unsigned i = threadIdx.x; i < count; i += blockDim.x) words[i] = word;
}

/// Reading leaves the cache nothing to write back while the solution runs.
__global__ void read_zeros(uint4* zeros) {
  uint4* const own = zeros + blockIdx.x * std::size_t{blockDim.x} + threadIdx.x;
  const uint4 seen = *own;
  if ((seen.x | seen.y | seen.z | seen.w) != 0) *own = {};
}

}  // namespace

/// cudaMemcpy may return just before its data lands. A solution that ends in one still counts as having waited.
inline cudaError_t copy_and_mark(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  const cudaError_t error = cudaMemcpy(to, from, bytes, kind);
  if (last_copy != nullptr) cudaEventRecord(last_copy);
  return error;
}

extern "C" {

const char* warpfold_judge_gpu(char* name, double* peak_bytes_per_second) {
  cudaDeviceProp properties{};
  const cudaError_t error = cudaGetDeviceProperties(&properties, 0);
  if (error != cudaSuccess) return cudaGetErrorString(error);
  std::string(properties.name).copy(name, sizeof(properties.name));
  // The clock is in kHz, and each has two transfers.
  *peak_bytes_per_second = 2e3 * attribute(cudaDevAttrMemoryClockRate) * properties.memoryBusWidth / 8;
  return text_of(cudaSetDevice(0));
}

const char* warpfold_judge_types(int is_kernel) { return solve_and_kernel[is_kernel].types.c_str(); }
const char* warpfold_judge_allocate(void** made, std::size_t bytes) { return text_of(cudaMalloc(made, bytes)); }
const char* warpfold_judge_free(void* memory) { return text_of(cudaFree(memory)); }

const char* warpfold_judge_copy(void* to, const void* from, std::size_t bytes) {
  cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
  return finish();
}

/// A kernel finds in shared memory what the one before it left.
const char* warpfold_judge_poison_shared(unsigned word) {
  const int bytes = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  cudaFuncSetAttribute(fill_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  fill_shared<<<4 * attribute(cudaDevAttrMultiProcessorCount), 256, bytes>>>(word, bytes / sizeof(word));
  return finish();
}

const char* warpfold_judge_empty_cache() {
  static uint4* zeros = nullptr;
  const std::size_t bytes = 4UL * attribute(cudaDevAttrL2CacheSize);
  if (zeros == nullptr && cudaMalloc(&zeros, bytes) != cudaSuccess) return finish();
  read_zeros<<<bytes / sizeof(uint4) / 256, 256>>>(zeros);
  return finish();
}

/// Calls `solve`, or launches the kernel if `threads` is not 0. `on_return` gets the word at `watched` at once,
/// without waiting for any kernel that the solution has left running.
const char* warpfold_judge_call(void** arguments, int blocks, int threads, const void* watched, unsigned* on_return,
                                double* seconds) {
  static cudaStream_t aside = nullptr;
  static std::string thrown;
  if (aside == nullptr) {
    cudaStreamCreateWithFlags(&aside, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&last_copy, cudaEventDisableTiming);
  }
  const auto start = std::chrono::steady_clock::now();
  try {
    solve_and_kernel[threads != 0 ? 1 : 0].call(arguments, blocks, threads);
  } catch (const std::exception& error) {
    return (thrown = std::string("It threw: ") + error.what()).c_str();
  }
  *seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  cudaEventSynchronize(last_copy);
  cudaMemcpyAsync(on_return, watched, sizeof(unsigned), cudaMemcpyDeviceToHost, aside);
  return finish();
}

}  // extern "C"
}  // namespace warpfold_judge

#define cudaMemcpy warpfold_judge::copy_and_mark

// The solution comes this late so that its macros cannot touch the code above.
#include WARPFOLD_SOLUTION

#ifdef WARPFOLD_SOLVE
[[maybe_unused]] const bool warpfold_judge_has_solve = warpfold_judge::enter(false, solve);
#endif
#ifdef WARPFOLD_KERNEL
[[maybe_unused]] const bool warpfold_judge_has_kernel = warpfold_judge::enter(true, WARPFOLD_KERNEL);
#endif
