// Streams, graphs and known problems for the GPU tests.
#pragma once

#include <cuda_runtime_api.h>

#include "support/bits.hpp"
#include "support/data.hpp"
#include "support/oracle.hpp"
#include "warpfold/warpfold.hpp"

namespace support {

inline void must(cudaError_t outcome) { wf::gpu::check(outcome, "a test's CUDA call"); }

struct owned_stream {
  owned_stream() { must(cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking)); }
  ~owned_stream() { cudaStreamDestroy(handle); }
  owned_stream(const owned_stream&) = delete;
  owned_stream& operator=(const owned_stream&) = delete;

  cudaStream_t handle = nullptr;
};

/// What `work` queues on `stream`. Only the instance is kept, so it alone must hold the scratch.
class captured {
 public:
  template <class Work>
  captured(cudaStream_t stream, const Work& work) {
    must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    work();
    cudaGraph_t graph = nullptr;
    must(cudaStreamEndCapture(stream, &graph));
    must(cudaGraphGetNodes(graph, nullptr, &nodes));
    must(cudaGraphInstantiate(&instance_, graph));
    must(cudaGraphDestroy(graph));
  }
  ~captured() { cudaGraphExecDestroy(instance_); }
  captured(const captured&) = delete;
  captured& operator=(const captured&) = delete;

  void replay(cudaStream_t stream) const { must(cudaGraphLaunch(instance_, stream)); }

  std::size_t nodes = 0;

 private:
  cudaGraphExec_t instance_ = nullptr;
};

/// Two vectors on the GPU, with their dot. An odd seed makes it need the exact pass.
template <class T>
struct problem {
  problem(unsigned seed, std::size_t n)
      : problem(seed % 2 == 0 ? generator<T>(seed).ordinary(n) : generator<T>(seed).cancelling(n)) {}
  explicit problem(const vectors<T>& data) : a(data.a), b(data.b), dot(oracle::dot(data.a, data.b)) {}

  wf::device_array<T> a;
  wf::device_array<T> b;
  T dot;
};

inline int multiprocessors() {
  int count = 0;
  must(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0));
  return count;
}

inline std::size_t free_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  must(cudaMemGetInfo(&free, &total));
  return free;
}

}  // namespace support
