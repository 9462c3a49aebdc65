// The GPU back end, as the rest of the library sees it. A build without CUDA links absent.cpp instead.
#pragma once

#include "call/checks.hpp"
#include "warpfold/call/plan.hpp"

namespace warpfold::gpu {

/// Which memory a pointer is in, for work on a stream or on none. It does not start CUDA in a process that has not.
call::location locate(const void* pointer, std::optional<stream> on);

// The operands have been checked.

void launch(call::plan& work, stream on, const call::view* operands, call::extent data, void* result, status* status);
status launch_and_wait(call::plan& work, stream on, const call::view* operands, call::extent data, void* host_result);

}  // namespace warpfold::gpu
