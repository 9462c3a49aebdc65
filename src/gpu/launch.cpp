// The one launcher, for kernels from nvcc and from NVRTC alike.
#include <cstring>
#include <numeric>
#include <utility>

#include "gpu/context.hpp"
#include "gpu/gpu.hpp"
#include "gpu/kernel_launch.hpp"

namespace warpfold::gpu {

/// A plan's kernel in one context. A plan's list of these only grows, so it is read without a lock.
struct loaded_kernel {
  const context* owner;
  CUfunction function;
  /// Whether the code has dependent launch and clusters. Older PTX on a newer GPU does not.
  bool has_hopper_features;
  int most_threads;
  const loaded_kernel* next;
};

namespace {

const loaded_kernel& kernel_for(call::plan& work, const context& current) {
  const loaded_kernel* first = work.kernels.load(std::memory_order_acquire);
  for (const loaded_kernel* known = first; known != nullptr; known = known->next) {
    if (known->owner == &current) return *known;
  }

  const capture_permit permit;
  CUfunction function = nullptr;
  check(WARPFOLD_DRIVER(cuKernelGetFunction)(&function, work.kernel_source(work.what)), "loading the kernel");
  const auto attribute = [&](CUfunction_attribute which) {
    int value = 0;
    check(WARPFOLD_DRIVER(cuFuncGetAttribute)(&value, which, function), "cuFuncGetAttribute");
    return value;
  };
  auto* loaded = new loaded_kernel{&current, function, attribute(CU_FUNC_ATTRIBUTE_PTX_VERSION) >= 90,
                                   attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK), first};
  while (!work.kernels.compare_exchange_weak(loaded->next, loaded)) {
  }
  return *loaded;
}

kernel_launch prepare(const call::description& what, const loaded_kernel& kernel, const call::view* operands,
                      const call::extent& data) {
  kernel_launch made{kernel.function, {}, {}};
  made.args.count = data.count;
  made.args.ddof = data.ddof;
  int sizes[max_operands] = {};
  for (int slot = 0; slot < what.operands(); ++slot) {
    made.args.operands[slot] = {operands[slot].data, operands[slot].strides[0]};
    sizes[slot] = what.parameters[slot].type->size;
  }
  const int width = lay_out(made.args, sizes, what.operands(), what.reduces() ? 0 : what.inputs());
  const reduce_traits traits{width, width * std::accumulate(sizes, sizes + what.inputs(), 0), kernel.most_threads,
                             kernel.has_hopper_features};
  made.grid = what.reduces() ? reduce_shape(made.args.layout, traits, kernel.owner->multiprocessors)
                             : map_shape(made.args.layout.rows);
  made.args.layout.depth = made.grid.depth;
  return made;
}

/// Calls `start()`, once the launch has a scratch if it needs one.
template <class Start>
void with_scratch(context& current, cudaStream_t stream, kernel_launch& launch, const Start& start) {
  const bool needs_one = launch.grid.kind == shape::team::meeting;
  if (needs_one) current.scratch.lend(stream, launch.grid.blocks, launch.args);
  const CUresult outcome = start();
  if (needs_one && outcome != CUDA_SUCCESS) current.scratch.take_back(launch.args, launch.grid.blocks);
  check(outcome, "the kernel launch");
}

CUresult start_on_stream(kernel_launch& call, const loaded_kernel& kernel, cudaStream_t stream) {
  CUlaunchAttribute attributes[] = {early_start(), cluster_size(), cluster_policy()};
  const unsigned wanted = call.clustered() ? 3 : 1;
  const CUlaunchConfig config{
      call.grid.blocks, 1, 1, call.grid.threads, 1, 1, 0, stream, attributes, kernel.has_hopper_features ? wanted : 0};
  void* parameters[] = {&call.args};
  return WARPFOLD_DRIVER(cuLaunchKernelEx)(&config, call.function, parameters, nullptr);
}

/// Whether this thread has queued work since it last waited: a cheap guess that its stream is busy.
/// A kept graph starts sooner on an idle stream, but behind another kernel up to 2 µs later.
thread_local bool stream_may_be_busy = false;

}  // namespace

void launch(call::plan& work, stream on, const call::view* operands, call::extent data, void* result, status* status) {
  if (data.count == 0 && !work.what.reduces()) return;
  const context_scope scope(data.where);
  const loaded_kernel& kernel = kernel_for(work, scope.get());
  kernel_launch call = prepare(work.what, kernel, operands, data);
  call.args.result = result;
  call.args.status = status;
  with_scratch(scope.get(), on.handle(), call, [&] { return start_on_stream(call, kernel, on.handle()); });
  stream_may_be_busy = true;
}

status launch_and_wait(call::plan& work, stream on, const call::view* operands, call::extent data, void* host_result) {
  const context_scope scope(data.where);
  if (is_capturing(on.handle())) {
    call::refuse(work.what, "a call that waits cannot be captured in a graph; pass a pointer to device memory as out");
  }
  if (!work.what.reduces()) {
    launch(work, on, operands, data, nullptr, nullptr);
    synchronize(on);
    stream_may_be_busy = false;
    return status::ok;
  }

  const loaded_kernel& kernel = kernel_for(work, scope.get());
  kernel_launch call = prepare(work.what, kernel, operands, data);
  waiter_pool::loan waiter = scope.get().waiters.borrow();
  waiter->expect(call.args);
  with_scratch(scope.get(), on.handle(), call, [&] {
    return std::exchange(stream_may_be_busy, false) ? start_on_stream(call, kernel, on.handle())
                                                    : waiter->start_as_graph(call, on.handle());
  });
  // If the wait throws, the kernel may yet write to the mailbox, which must then serve no other call.
  gpu::waiter* held = waiter.release();
  const auto [bits, outcome] = held->await(on.handle());
  waiter.reset(held);
  if (!scope.get().shares_managed_memory) synchronize(on);
  std::memcpy(host_result, &bits, work.what.root.type->size);
  return outcome;
}

}  // namespace warpfold::gpu
