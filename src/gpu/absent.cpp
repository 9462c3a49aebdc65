// Stands for the GPU back end in a build without CUDA: all memory is the host's, and the rest is refused.
#include "gpu/gpu.hpp"
#include "warpfold/device.hpp"
#include "warpfold/error.hpp"

namespace warpfold {
namespace {

[[noreturn]] void refuse() {
  throw cuda_error("warpfold: there is no GPU back end: the library was built without CUDA");
}

}  // namespace

bool has_gpu() { return false; }
std::string gpu_name() { refuse(); }
void synchronize(stream /*on*/) { refuse(); }

namespace gpu {

call::location locate(const void* /*pointer*/, std::optional<stream> /*on*/) { return {call::location::memory::host}; }

// NOLINTBEGIN(readability-named-parameter)
bool is_captured(stream, call::location) { refuse(); }
void hold_back(stream, int) { refuse(); }
void launch(call::plan&, stream, const call::checked_call&) { refuse(); }
call::outcomes launch_and_wait(call::plan&, stream, const call::checked_call&) { refuse(); }
call::outcomes launch_rows(call::plan&, stream, bool, const call::shaped_call&) { refuse(); }
void launch_tally(call::plan&, stream, const call::shaped_call&, int, const exact::tally&, bool) { refuse(); }
void launch_ending(call::plan&, stream, const call::shaped_call&, int, const exact::tally&) { refuse(); }
void refuse_capture(const call::description&, stream, call::location) { refuse(); }
void with_zeros(call::location, stream, int64, const std::function<void(int64*)>&) { refuse(); }
void copy_and_wait(call::location, stream, void*, const void*, int64) { refuse(); }
void load_ending(call::plan&, call::location, int) { refuse(); }
CUctx_st* context_for(call::location) { refuse(); }
device_memory allocate_zeros(call::location, int64) { refuse(); }
void copy_when_idle(CUctx_st*, void*, const void*, int64) { refuse(); }
CUkern_st* compile(const call::description&, kernel_choice) { refuse(); }
void look_for_compiler_in(const std::string&) {}
std::string compiler_name() { refuse(); }
device_memory allocate(const void*, std::size_t, std::size_t) { refuse(); }
void copy_to_host(void*, const void*, std::size_t) {}
void device_free::operator()(void*) const noexcept {}
// NOLINTEND(readability-named-parameter)

}  // namespace gpu
}  // namespace warpfold
