// A description with what each back end has prepared for it, and the entry points that run one.
#pragma once

#include <atomic>
#include <utility>

#include "warpfold/call/description.hpp"
#include "warpfold/span.hpp"
#include "warpfold/stream.hpp"

struct CUkern_st;

namespace warpfold {

namespace cpu {
class program;
}

namespace gpu {
struct loaded_kernel;
/// Finds or builds a description's kernel for the current GPU.
using kernel_source = CUkern_st* (*)(const call::description&);
/// The source for callers without nvcc: NVRTC, behind a cache on disk.
CUkern_st* compile(const call::description& what);
}  // namespace gpu

namespace call {

/// Made once for each kind of call, shared by all threads, and never destroyed.
struct plan {
  plan(description work, gpu::kernel_source source) : what(std::move(work)), kernel_source(source) {}

  const description what;
  const gpu::kernel_source kernel_source;
  // Filled at first use.
  std::atomic<const cpu::program*> program{};
  std::atomic<const gpu::loaded_kernel*> kernels{};  ///< one for each CUDA context
};

// Each takes a view for each parameter, checks them, and throws before it has changed anything.

/// Runs where the data lives, and waits. A reduction's `result` is in host memory.
void run(plan& work, view* operands, void* result, int64 ddof = 0);

/// Runs on the GPU, after the work on the stream, and waits. A reduction's `result` is in host memory.
void run_after(plan& work, stream on, view* operands, void* result, int64 ddof = 0);

/// Queues the work. A reduction's `result`, and `status` if not null, are memory that the GPU can write.
void enqueue(plan& work, stream on, view* operands, span<void> result, status* status, int64 ddof = 0);

}  // namespace call
}  // namespace warpfold
