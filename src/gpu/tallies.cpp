// Launches on tallies, and the device memory that holds them.
#include "gpu/gpu.hpp"
#include "gpu/loaded_kernel.hpp"
#include "gpu/row_launch.hpp"

namespace warpfold::gpu {

void launch_tally(call::plan& work, stream on, const call::shaped_call& call, int item, const exact::tally& to,
                  bool waits) {
  const context_scope scope(call.where);
  row_launch(work, call, scope.get(), on.handle(), item, to).add_to_tally();
  if (waits) synchronize(on);
}

void load_ending(call::plan& work, call::location data, int item) {
  const context_scope scope(data);
  kernel_for(work, scope.get(), {kernel_choice::loop::end_tally, item});
}

void launch_ending(call::plan& work, stream on, const call::shaped_call& call, int item, const exact::tally& from) {
  const context_scope scope(call.where);
  status* const outcome = call.outlets[work.what.items[item].outlet].status;
  if (outcome != nullptr) check(cudaMemsetAsync(outcome, 0, sizeof(status), on.handle()), "cudaMemsetAsync");
  row_launch(work, call, scope.get(), on.handle(), item, from).end_tally(outcome);
}

void refuse_capture(const call::description& what, stream on, call::location data) {
  const context_scope scope(data);
  refuse_capture(what, on);
}

void with_zeros(call::location data, stream on, int64 words, const std::function<void(int64*)>& use) {
  const context_scope scope(data);
  const int64 bytes = words * int64{sizeof(int64)};
  const temporary memory(scope.get().temporaries.handle(scope.get().device), on.handle(), bytes);
  check(cudaMemsetAsync(memory.data(), 0, bytes, on.handle()), "cudaMemsetAsync");
  use(reinterpret_cast<int64*>(memory.data()));
}

void copy_and_wait(call::location data, stream on, void* to, const void* from, int64 bytes) {
  const context_scope scope(data);
  const capture_permit permit;  // another thread may be capturing
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, on.handle()), "cudaMemcpyAsync");
  synchronize(on);
}

CUctx_st* context_for(call::location data) {
  const context_scope scope(data);
  CUcontext current = nullptr;
  check(WARPFOLD_DRIVER(cuCtxGetCurrent)(&current), "cuCtxGetCurrent");
  return current;
}

device_memory allocate_zeros(call::location data, int64 bytes) {
  const context_scope scope(data);
  const capture_permit permit;
  void* words = nullptr;
  check(cudaMalloc(&words, bytes), "cudaMalloc of an accumulator");
  device_memory memory(words);
  // The legacy stream would join a capture.
  cudaStream_t made = nullptr;
  check(cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking), "cudaStreamCreate");
  const std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> own(made, cudaStreamDestroy);
  check(cudaMemsetAsync(words, 0, bytes, made), "cudaMemsetAsync");
  synchronize(made);
  return memory;
}

void copy_when_idle(CUctx_st* owner, void* to, const void* from, int64 bytes) {
  const auto pop = [popper = WARPFOLD_DRIVER(cuCtxPopCurrent)](CUcontext pushed) { popper(&pushed); };
  check(WARPFOLD_DRIVER(cuCtxPushCurrent)(owner), "cuCtxPushCurrent");
  const std::unique_ptr<CUctx_st, decltype(pop)> visit(owner, pop);
  check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  copy_and_wait({}, {}, to, from, bytes);
}

}  // namespace warpfold::gpu
