// The stream on which the GPU's contests run, and how a batch of calls is timed there.
#pragma once

#include <memory>

#include "data.hpp"
#include "harness.hpp"
#include "warpfold/warpfold.hpp"

namespace bench {

inline void must(cudaError_t outcome) { wf::gpu::check(outcome, "the benchmark's CUDA call"); }

/// The size of a large operand. Successive calls take successive slices of this much, so no input is found in L2.
inline constexpr long large_bytes = 1L << 30;
inline constexpr long pool_bytes = large_bytes + 512;

template <class T>
__global__ void fill_both_kernel(T* a, T* b, long size, values kind) {
  for (long i = blockIdx.x * long{blockDim.x} + threadIdx.x; i < size; i += gridDim.x * long{blockDim.x}) {
    a[i] = element<T>(0, i, kind);
    b[i] = element<T>(1, i, kind);
  }
}

template <class T>
void fill_both(cudaStream_t stream, wf::device_array<T>& a, wf::device_array<T>& b, values kind) {
  fill_both_kernel<<<1024, 256, 0, stream>>>(a.data(), b.data(), static_cast<long>(a.size()), kind);
}

/// The first elements of successive slices.
class slicer {
 public:
  long next(long elements, int element_size) {
    const long length = wf::divide_up(elements, 128L) * 128;
    if (cursor_ + length > large_bytes / element_size) cursor_ = 0;
    return std::exchange(cursor_, cursor_ + length);
  }

 private:
  long cursor_ = 0;
};

class timed_stream {
 public:
  timed_stream() { must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)); }

  /// Times a batch of calls, from the first's start until the stream is done.
  std::function<double()> timer(const std::function<void()>& call_on_next_slice, long size, bool in_graph) const {
    const int calls = size < 5'000'000 ? 200 : size < 50'000'000 ? 50 : 4;
    const auto batch = [=] {
      for (int i = 0; i < calls; ++i) call_on_next_slice();
    };
    const auto graph = in_graph ? capture(batch) : nullptr;
    return [=, this] {
      // A graph reads the same slices at each replay. Reading other memory drives them out of L2.
      if (in_graph) static_cast<void>(wf::max(stream, evictor_));
      must(cudaStreamSynchronize(stream));
      const auto until_done = [&] {
        in_graph ? must(cudaGraphLaunch(graph.get(), stream)) : batch();
        must(cudaStreamSynchronize(stream));
      };
      return time_of(until_done) / calls;
    };
  }

  cudaStream_t stream = nullptr;

 private:
  std::shared_ptr<CUgraphExec_st> capture(const std::function<void()>& work) const {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t instance = nullptr;
    must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    work();
    must(cudaStreamEndCapture(stream, &graph));
    must(cudaGraphInstantiate(&instance, graph));
    must(cudaGraphDestroy(graph));
    return {instance, cudaGraphExecDestroy};
  }

  wf::device_array<float> evictor_ = wf::device_array<float>(64UL << 20);
};

}  // namespace bench
