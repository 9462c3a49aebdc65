// A description with what each back end has prepared for it, and the entry points that run one.
#pragma once

#include <atomic>
#include <optional>
#include <utility>

#include "warpfold/call/description.hpp"
#include "warpfold/gpu/kernel_choice.hpp"
#include "warpfold/span.hpp"
#include "warpfold/stream.hpp"

struct CUkern_st;

namespace warpfold {

namespace cpu {
class program;
class row_program;
}  // namespace cpu

namespace gpu {
struct loaded_kernel;
/// Finds or builds a description's kernel for the current GPU.
using kernel_source = CUkern_st* (*)(const call::description&, kernel_choice);
/// The source for callers without nvcc: NVRTC, behind a cache on disk.
CUkern_st* compile(const call::description& what, kernel_choice which);
}  // namespace gpu

namespace call {

/// Made once for each kind of call, shared by all threads, and never destroyed.
struct plan {
  plan(description work, gpu::kernel_source source) : what(std::move(work)), kernel_source(source) {}

  const description what;
  const gpu::kernel_source kernel_source;
  // Filled at first use.
  std::atomic<const cpu::program*> program{nullptr};
  std::atomic<const cpu::row_program*> row_program{nullptr};
  std::atomic<const gpu::loaded_kernel*> kernels{nullptr};  ///< of every CUDA context
};

/// What a public call is named in messages, and its arguments, if each is one slot.
struct title {
  const char* prefix;
  const char* name;
  const char* arguments[4];
};

plan& make_plan(const title& named, void (*describe)(describer&), gpu::kernel_source source);

/// What a reduction has besides its operands.
struct outlet {
  int64 ddof = 0;
  bool has_out = false;
  span<void> out{nullptr, 0};          ///< where the result goes, in memory that the back end can write
  warpfold::status* status = nullptr;  ///< may be null
  location where{};                    ///< of `out`, if that is known
  uint64 bits = 0;                     ///< of the result, once a call has waited for it
};

// Each takes a view for each slot and an outlet for each reduction, and checks them before it changes anything.

/// Runs where the data lives, and waits.
void run(plan& work, view* operands, outlet* outlets);

/// Runs on the GPU, after the work on the stream, and waits.
void run_after(plan& work, stream on, view* operands, outlet* outlets);

/// Queues the work.
void enqueue(plan& work, stream on, view* operands, outlet* outlets);

// The same, for views that each have their own shape, and that broadcast.

void run_shaped(plan& work, std::optional<stream> after, view* operands, outlet* outlets);
void enqueue_shaped(plan& work, stream on, view* operands, outlet* outlets);

/// What a call's arrays owe each other, if they come in their own shapes.
enum class fit { broadcast, equal_lengths, matvec };

/// These throw unless the operands' shapes fit.
void check_matvec(const view& a, const view& b);
void check_outer(const view& a, const view& b);

}  // namespace call
}  // namespace warpfold
