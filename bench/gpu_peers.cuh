// The peers on the GPU, each with its memory allocated ahead.
#pragma once

#include <cublas_v2.h>
#include <thrust/execution_policy.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>
#include <thrust/transform.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_transform.cuh>

#if __has_include(<cuda/__execution/determinism.h>)
#include <cuda/__execution/determinism.h>
#include <cuda/__execution/require.h>
#define BENCH_HAS_GPU_TO_GPU 1
#else
#define BENCH_HAS_GPU_TO_GPU 0
#endif

#include "operations.hpp"

namespace bench {

inline void must(cudaError_t outcome) { wf::gpu::check(outcome, "a peer's CUDA call"); }
inline void must(cublasStatus_t outcome) {
  if (outcome != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(outcome));
}

/// Term i of a dot.
template <class T>
struct product {
  const T* a;
  const T* b;
  __host__ __device__ result_of<T> operator()(int i) const { return result_of<T>{a[i]} * b[i]; }
};

// The kernels that an introduction to CUDA teaches.

template <class Result, class Terms>
__global__ void textbook_sum(Terms terms, Result* out, int n) {
  __shared__ Result partial[256];
  const unsigned i = blockIdx.x * 256 + threadIdx.x;
  partial[threadIdx.x] = i < n ? terms[i] : Result{0};
  for (unsigned half = 128; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  using atomic = std::conditional_t<std::is_integral_v<Result>, unsigned long long, Result>;
  if (threadIdx.x == 0) atomicAdd(reinterpret_cast<atomic*>(out), static_cast<atomic>(partial[0]));
}

template <class T>
__global__ void textbook_subtract(operands<T> x) {
  const unsigned i = blockIdx.x * 256 + threadIdx.x;
  if (i < x.size) x.out[i] = x.a[i] - x.b[i];
}

class peers {
 public:
  explicit peers(cudaStream_t stream) : stream_(stream) {
    for (cublasHandle_t* handle : {&to_device_, &to_host_}) {
      must(cublasCreate(handle));
      must(cublasSetStream(*handle, stream));
      must(cublasSetWorkspace(*handle, workspace_.data(), workspace_.size()));
    }
    must(cublasSetPointerMode(to_device_, CUBLAS_POINTER_MODE_DEVICE));
    // gpu_to_gpu allocates in stream order. Let the pool keep its memory.
    cudaMemPool_t pool = nullptr;
    unsigned long keep = ~0UL;
    must(cudaDeviceGetDefaultMemPool(&pool, 0));
    must(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep));
  }
  ~peers() {
    cublasDestroy(to_device_);
    cublasDestroy(to_host_);
  }

  template <class T>
  void cublas_dot(const operands<T>& x, bool to_host) {
    if constexpr (sizeof(T) == 4) {
      must(cublasSdot(to_host ? to_host_ : to_device_, count(x), x.a, 1, x.b, 1, x.out));
    } else {
      must(cublasDdot(to_host ? to_host_ : to_device_, count(x), x.a, 1, x.b, 1, x.out));
    }
  }

  template <operation Kind, class T>
  void cub(const operands<T>& x) {
    [[maybe_unused]] std::size_t bytes = temporary_.size();  // NOLINT(misc-const-correctness): CUB takes a reference
    if constexpr (Kind == operation::subtract) {
      must(cub::DeviceTransform::Transform(cuda::std::make_tuple(x.a, x.b), x.out, count(x), cuda::std::minus<T>{},
                                           stream_));
    } else if constexpr (Kind == operation::min) {
      must(cub::DeviceReduce::Min(temporary_.data(), bytes, x.a, x.out, count(x), stream_));
    } else if constexpr (Kind == operation::max) {
      must(cub::DeviceReduce::Max(temporary_.data(), bytes, x.a, x.out, count(x), stream_));
    } else {
      must(cub::DeviceReduce::Sum(temporary_.data(), bytes, terms<Kind>(x), x.out, count(x), stream_));
    }
  }

#if BENCH_HAS_GPU_TO_GPU
  /// Reproducible, but not exact.
  template <operation Kind, class T>
  void cub_gpu_to_gpu(const operands<T>& x) {
    const cuda::std::execution::env options{cuda::execution::require(cuda::execution::determinism::gpu_to_gpu),
                                            cuda::stream_ref{stream_}};
    must(cub::DeviceReduce::Sum(terms<Kind>(x), x.out, count(x), options));
  }
#endif

  /// A reduction's `x.out` is in host memory.
  template <operation Kind, class T>
  void thrust(const operands<T>& x) {
    const auto policy = thrust::cuda::par_nosync(allocator_).on(stream_);
    const T* end = x.a + x.size;
    if constexpr (Kind == operation::subtract) {
      thrust::transform(policy, x.a, end, x.b, x.out, cuda::std::minus<T>{});
    } else if constexpr (Kind == operation::dot) {
      *x.out = thrust::inner_product(policy, x.a, end, x.b, result_of<T>{}, cuda::std::plus<>{},
                                     cuda::std::multiplies<result_of<T>>{});
    } else if constexpr (Kind == operation::sum) {
      *x.out = thrust::reduce(policy, x.a, end);
    } else if constexpr (Kind == operation::min) {
      *x.out = thrust::reduce(policy, x.a, end, std::numeric_limits<T>::max(), cuda::minimum<T>{});
    } else {
      *x.out = thrust::reduce(policy, x.a, end, std::numeric_limits<T>::lowest(), cuda::maximum<T>{});
    }
  }

  template <operation Kind, class T>
  void textbook(const operands<T>& x) {
    const int blocks = wf::divide_up(count(x), 256);
    if constexpr (Kind == operation::subtract) {
      textbook_subtract<<<blocks, 256, 0, stream_>>>(x);
    } else {
      must(cudaMemsetAsync(x.out, 0, sizeof(*x.out), stream_));
      textbook_sum<<<blocks, 256, 0, stream_>>>(terms<Kind>(x), x.out, count(x));
    }
  }

 private:
  /// Hands Thrust the same buffer every time.
  struct buffer_allocator {
    using value_type = char;
    char* buffer;
    [[nodiscard]] char* allocate(std::ptrdiff_t /*bytes*/) const { return buffer; }
    void deallocate(char* /*buffer*/, std::size_t /*bytes*/) const {}
  };

  /// 32-bit counts are the peers' quickest.
  template <class T>
  static int count(const operands<T>& x) {
    return static_cast<int>(x.size);
  }

  template <operation Kind, class T>
  static auto terms(const operands<T>& x) {
    if constexpr (Kind == operation::dot) {
      return thrust::make_transform_iterator(thrust::counting_iterator<int>(0), product<T>{x.a, x.b});
    } else {
      return x.a;
    }
  }

  cudaStream_t stream_;
  cublasHandle_t to_device_ = nullptr;
  cublasHandle_t to_host_ = nullptr;
  wf::device_array<char> workspace_ = wf::device_array<char>(32UL << 20);
  wf::device_array<char> temporary_ = wf::device_array<char>(4UL << 20);
  buffer_allocator allocator_{temporary_.data()};
};

}  // namespace bench
