// The GPU back end, as the rest of the library sees it. A build without CUDA links absent.cpp instead.
#pragma once

#include <functional>

#include "call/checks.hpp"
#include "warpfold/call/plan.hpp"
#include "warpfold/device.hpp"
#include "warpfold/exact/tally.hpp"

struct CUctx_st;

namespace warpfold::call {
struct shaped_call;
}

namespace warpfold::gpu {

/// Which memory a pointer is in, for work on a stream or on none. It does not start CUDA in a process that has not.
call::location locate(const void* pointer, std::optional<stream> on);

/// Whether the stream, of the GPU that holds the data, is being captured into a graph.
bool is_captured(stream on, call::location data);

/// Later work on a stream waits for what is now queued on its GPU's legacy default stream.
void hold_back(stream other, int device);

void launch(call::plan& work, stream on, const call::checked_call& call);
call::outcomes launch_and_wait(call::plan& work, stream on, const call::checked_call& call);
/// Unless it waits, it knows of no failure.
call::outcomes launch_rows(call::plan& work, stream on, bool waits, const call::shaped_call& call);

// For tallies in device memory. `data` is where the call's operands are.

/// Adds the rows of a reduction, in their order.
void launch_tally(call::plan& work, stream on, const call::shaped_call& call, int item, const exact::tally& to,
                  bool waits = false);
/// So that launch_ending will not have to.
void load_ending(call::plan& work, call::location data, int item);
/// Writes their results, and any status.
void launch_ending(call::plan& work, stream on, const call::shaped_call& call, int item, const exact::tally& from);
/// For a call that waits.
void refuse_capture(const call::description& what, stream on, call::location data);
/// Lends `use` some words, in the order of a stream.
void with_zeros(call::location data, stream on, int64 words, const std::function<void(int64*)>& use);
void copy_and_wait(call::location data, stream on, void* to, const void* from, int64 bytes);
/// The context in which a call runs.
CUctx_st* context_for(call::location data);
/// In that context. They are ready for any stream, even one that is being captured.
device_memory allocate_zeros(call::location data, int64 bytes);
/// After the work on all of a context's streams.
void copy_when_idle(CUctx_st* owner, void* to, const void* from, int64 bytes);

/// Adds the folder of NVIDIA's Python packages to those in which NVRTC is looked for. Call it before any kernel's use.
void look_for_compiler_in(const std::string& packages);

/// NVRTC's version and file. Throws cuda_error if it is missing.
std::string compiler_name();

}  // namespace warpfold::gpu
