// CUB, Thrust and the textbook's kernels. They get 32-bit counts, which are their quickest.
#include <thrust/execution_policy.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>
#include <thrust/transform.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_transform.cuh>

#include "gpu_peers.hpp"
#include "gpu_timing.cuh"

#if __has_include(<cuda/__execution/determinism.h>)
#include <cuda/__execution/determinism.h>
#include <cuda/__execution/require.h>
#define BENCH_HAS_GPU_TO_GPU 1
#else
#define BENCH_HAS_GPU_TO_GPU 0
#endif

namespace bench {
namespace {

template <class T>
using sum_of = std::conditional_t<std::is_integral_v<T>, long, T>;

template <class T>
struct typed {
  explicit typed(const operands& x)
      : a(static_cast<const T*>(x.a)),
        b(static_cast<const T*>(x.b)),
        out(static_cast<sum_of<T>*>(x.out)),
        n(static_cast<int>(x.size)) {}

  const T* a;
  const T* b;
  sum_of<T>* out;
  int n;
};

template <class T, int Count>
struct sums {
  T each[Count];

  __host__ __device__ sums operator+(sums other) const {
    for (int i = 0; i < Count; ++i) other.each[i] += each[i];
    return other;
  }
};

/// What CUB reduces for element i of a dot or a cosine.
template <reduction Kind, class T>
struct terms_of {
  typed<T> x;

  __host__ __device__ auto operator()(int i) const {
    const sum_of<T> a = x.a[i];
    if constexpr (Kind == reduction::dot) {
      return a * x.b[i];
    } else {
      return sums<T, 3>{{a * x.b[i], a * a, x.b[i] * x.b[i]}};
    }
  }
};

/// The same for one operand, which CUB can then load in vectors.
template <reduction Kind, class T>
struct term_of {
  __host__ __device__ auto operator()(T a) const {
    if constexpr (Kind == reduction::var) {
      return sums<T, 2>{{a, a * a}};
    } else {
      return Kind == reduction::norm_2 ? a * a : fabs(a);
    }
  }
};

template <reduction Kind, class T>
auto terms(const typed<T>& x) {
  if constexpr (Kind == reduction::sum) {
    return x.a;
  } else {
    return thrust::make_transform_iterator(thrust::counting_iterator<int>(0), terms_of<Kind, T>{x});
  }
}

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
__global__ void textbook_subtract(typed<T> x) {
  const unsigned i = blockIdx.x * 256 + threadIdx.x;
  if (i < x.n) x.out[i] = x.a[i] - x.b[i];
}

template <class T, class Call>
entry make_entry(const char* name, const Call& call, bool finishes = true) {
  return {name, [=](const operands& x) { call(typed<T>(x)); }, finishes};
}

}  // namespace

class peers::libraries {
 public:
  explicit libraries(cudaStream_t stream) : stream_(stream) {
    // gpu_to_gpu allocates in stream order. Let the pool keep its memory.
    cudaMemPool_t pool = nullptr;
    unsigned long keep = ~0UL;
    must(cudaDeviceGetDefaultMemPool(&pool, 0));
    must(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep));
  }

  template <reduction Kind, class T, class Merge>
  auto transformed(Merge merge) const {
    return [=, on = stream_](void* room, std::size_t& size, const typed<T>& x) {
      using result = decltype(term_of<Kind, T>{}(T{}));
      return cub::DeviceReduce::TransformReduce(room, size, x.a, reinterpret_cast<result*>(x.out), x.n, merge,
                                                term_of<Kind, T>{}, result{}, on);
    };
  }

  template <class T>
  void add_queued(std::vector<entry>& entries, const operation& what) {
    if (what.is(reduction::dot)) add_sums<reduction::dot, T>(entries);
    if constexpr (!std::is_integral_v<T>) {
      if (what.subtracts()) add_subtractions<T>(entries);
      if (what.is(reduction::sum)) add_sums<reduction::sum, T>(entries);
      if (what.how != operation::form::plain) return;
      const auto add = [&](const auto& reduce, bool finishes) { entries.push_back(cub_entry<T>(reduce, finishes)); };
      using x = const typed<T>&;
      using bytes = std::size_t&;
      cudaStream_t on = stream_;
      switch (what.kind) {
        case reduction::mean:
          return add(
              [=](void* room, bytes size, x in) { return cub::DeviceReduce::Sum(room, size, in.a, in.out, in.n, on); },
              false);
        case reduction::var:
        case reduction::std: return add(transformed<reduction::var, T>(cuda::std::plus<>{}), false);
        case reduction::norm_1: return add(transformed<reduction::norm_1, T>(cuda::std::plus<>{}), true);
        case reduction::norm_2: return add(transformed<reduction::norm_2, T>(cuda::std::plus<>{}), false);
        case reduction::norm_inf: return add(transformed<reduction::norm_1, T>(cuda::maximum<>{}), true);
        case reduction::cosine:
          return add(
              [=](void* room, bytes size, x in) {
                return cub::DeviceReduce::Reduce(room, size, terms<reduction::cosine>(in),
                                                 reinterpret_cast<sums<T, 3>*>(in.out), in.n, cuda::std::plus<>{},
                                                 sums<T, 3>{}, on);
              },
              false);
        case reduction::min:
          return add(
              [=](void* room, bytes size, x in) { return cub::DeviceReduce::Min(room, size, in.a, in.out, in.n, on); },
              true);
        case reduction::max:
          return add(
              [=](void* room, bytes size, x in) { return cub::DeviceReduce::Max(room, size, in.a, in.out, in.n, on); },
              true);
        case reduction::argmin:
          return add(
              [=](void* room, bytes size, x in) {
                return cub::DeviceReduce::ArgMin(room, size, in.a, in.out + 2, reinterpret_cast<long*>(in.out), in.n,
                                                 on);
              },
              true);
        case reduction::argmax:
          return add(
              [=](void* room, bytes size, x in) {
                return cub::DeviceReduce::ArgMax(room, size, in.a, in.out + 2, reinterpret_cast<long*>(in.out), in.n,
                                                 on);
              },
              true);
        default: return;
      }
    }
  }

  template <class T>
  void add_thrust(std::vector<entry>& entries, const operation& what) {
    const auto add = [&](const auto& reduce) {
      entries.push_back(make_entry<T>("Thrust", [=, this](const typed<T>& x) {
        *x.out = reduce(thrust::cuda::par_nosync(allocator_).on(stream_), x, x.a + x.n);
      }));
    };
    using x = const typed<T>&;
    if (what.is(reduction::dot)) {
      add([](auto on, x in, const T* end) {
        return thrust::inner_product(on, in.a, end, in.b, sum_of<T>{}, cuda::std::plus<>{},
                                     cuda::std::multiplies<sum_of<T>>{});
      });
    }
    if constexpr (!std::is_integral_v<T>) {
      using limits = std::numeric_limits<T>;
      if (what.is(reduction::sum)) add([](auto on, x in, const T* end) { return thrust::reduce(on, in.a, end); });
      if (what.is(reduction::min))
        add([](auto on, x in, const T* end) {
          return thrust::reduce(on, in.a, end, limits::max(), cuda::minimum<T>{});
        });
      if (what.is(reduction::max))
        add([](auto on, x in, const T* end) {
          return thrust::reduce(on, in.a, end, limits::lowest(), cuda::maximum<T>{});
        });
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

  /// `reduce(room, size, x)` is a call of cub::DeviceReduce.
  template <class T, class Reduce>
  entry cub_entry(const Reduce& reduce, bool finishes) {
    const auto call = [=, this](const typed<T>& x) {
      std::size_t size = temporary_.size();
      must(reduce(temporary_.data(), size, x));
    };
    return make_entry<T>("CUB", call, finishes);
  }

  template <reduction Kind, class T>
  void add_sums(std::vector<entry>& entries) {
    cudaStream_t on = stream_;
    const auto sum = [=](void* room, std::size_t& size, const typed<T>& x) {
      return cub::DeviceReduce::Sum(room, size, terms<Kind>(x), x.out, x.n, on);
    };
    entries.push_back(cub_entry<T>(sum, true));
#if BENCH_HAS_GPU_TO_GPU
    if constexpr (!std::is_integral_v<T>) {  // reproducible, but not exact
      entries.push_back(make_entry<T>("CUB gpu_to_gpu", [=](const typed<T>& x) {
        const cuda::std::execution::env options{cuda::execution::require(cuda::execution::determinism::gpu_to_gpu),
                                                cuda::stream_ref{on}};
        must(cub::DeviceReduce::Sum(terms<Kind>(x), x.out, x.n, options));
      }));
    }
#endif
    entries.push_back(make_entry<T>("textbook", [=](const typed<T>& x) {
      must(cudaMemsetAsync(x.out, 0, sizeof(*x.out), on));
      textbook_sum<<<wf::divide_up(x.n, 256), 256, 0, on>>>(terms<Kind>(x), x.out, x.n);
    }));
  }

  template <class T>
  void add_subtractions(std::vector<entry>& entries) {
    entries.push_back(make_entry<T>("CUB", [=, this](const typed<T>& x) {
      must(
          cub::DeviceTransform::Transform(cuda::std::make_tuple(x.a, x.b), x.out, x.n, cuda::std::minus<T>{}, stream_));
    }));
    entries.push_back(make_entry<T>("Thrust", [=, this](const typed<T>& x) {
      thrust::transform(thrust::cuda::par_nosync(allocator_).on(stream_), x.a, x.a + x.n, x.b, x.out,
                        cuda::std::minus<T>{});
    }));
    entries.push_back(make_entry<T>("textbook", [=, this](const typed<T>& x) {
      textbook_subtract<<<wf::divide_up(x.n, 256), 256, 0, stream_>>>(x);
    }));
  }

  cudaStream_t stream_;
  wf::device_array<char> temporary_ = wf::device_array<char>(4UL << 20);
  buffer_allocator allocator_{temporary_.data()};
};

peers::peers(wf::stream on)
    : to_device_(on, false), to_host_(on, true), libraries_(std::make_unique<libraries>(on.handle())) {}
peers::~peers() = default;

std::vector<entry> peers::queued(const operation& what) {
  std::vector<entry> entries = to_device_.entries(what);
  if (what.of == support::float32) libraries_->add_queued<float>(entries, what);
  if (what.of == support::float64) libraries_->add_queued<double>(entries, what);
  if (what.of == support::int32) libraries_->add_queued<int>(entries, what);
  return entries;
}

std::vector<entry> peers::waiting(const operation& what) {
  std::vector<entry> entries = to_host_.entries(what);
  if (what.of == support::float32) libraries_->add_thrust<float>(entries, what);
  if (what.of == support::float64) libraries_->add_thrust<double>(entries, what);
  if (what.of == support::int32) libraries_->add_thrust<int>(entries, what);
  return entries;
}

std::string peers::cccl_version() {
  return std::to_string(CCCL_VERSION) + (BENCH_HAS_GPU_TO_GPU != 0 ? "" : ", which has no gpu_to_gpu");
}

}  // namespace bench
