// The GPU back end, as the rest of the library sees it. A build without CUDA links absent.cpp instead.
#pragma once

#include "call/checks.hpp"
#include "warpfold/call/plan.hpp"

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

/// Adds the folder of NVIDIA's Python packages to those in which NVRTC is looked for. Call it before any kernel's use.
void look_for_compiler_in(const std::string& packages);

/// NVRTC's version and file. Throws cuda_error if it is missing.
std::string compiler_name();

}  // namespace warpfold::gpu
