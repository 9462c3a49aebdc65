// The launcher for whole arrays, with kernels from nvcc and from NVRTC alike.
#include <algorithm>
#include <cstring>
#include <memory>
#include <tuple>
#include <utility>

#include "call/pass.hpp"
#include "gpu/context.hpp"
#include "gpu/gpu.hpp"
#include "gpu/jumps.hpp"
#include "gpu/kernel_launch.hpp"
#include "gpu/loaded_kernel.hpp"

namespace warpfold::gpu {
namespace {

/// Fills the slots and the outlets, and gives the element size of each slot that holds an array.
void fill_slots(const call::description& what, const call::checked_call& call, any_arguments& args, int* sizes) {
  for (int slot = 0; slot < what.slots(); ++slot) {
    const call::parameter& parameter = what.parameters[slot];
    const call::view& given = call.operands[slot];
    sizes[slot] = parameter.is_array() ? parameter.type->size : 0;
    fill_slot(args.operands[slot], parameter, given, given.strides[0]);
    bool streams = sizes[slot] > 0 && given.is_contiguous();
    for (int earlier = 0; earlier < slot && streams; ++earlier)
      streams = sizes[earlier] == 0 || call.operands[earlier].data != given.data;
    args.streams |= (streams ? 1U : 0U) << slot;
  }
  auto* outlets = reinterpret_cast<char*>(&args.operands[what.slots()]);
  for (int i = 0; i < what.reductions; ++i) {
    const call::outlet& given = call.outlets[i];
    const outlet to{given.has_out ? given.out.data() : nullptr, given.status, given.ddof};
    std::memcpy(outlets + i * sizeof(to), &to, sizeof(to));
  }
}

void prepare(const call::description& what, const loaded_kernel& kernel, const call::checked_call& call,
             kernel_launch& made) {
  made.function = kernel.function;
  static_cast<header&>(made.args) = {};
  made.args.count = call.count;
  int sizes[max_operands] = {};
  fill_slots(what, call, made.args, sizes);

  const auto bytes_of = [&](uint32 slots) {
    int bytes = 0;
    for (int slot = 0; slot < what.slots(); ++slot) bytes += (slots >> slot & 1) != 0 ? sizes[slot] : 0;
    return bytes;
  };
  int anchor = what.first_array;
  int item_bytes = 0;
  int all_bytes = 0;
  for (const call::item& item : what.items) {
    if (!item.reduces()) anchor = item.target;
    item_bytes = std::max(item_bytes, bytes_of(item.reads));
    all_bytes += bytes_of(item.reads);
  }
  // A jump counts from the array's own first element, so then the rows must start there.
  const int width = lay_out(made.args, made.args.operands, sizes, what.slots(), what.has_jumps ? -1 : anchor);
  for (int slot = 0; what.has_jumps && slot < what.slots(); ++slot) {
    made.args.layout.aligned &= write_jumps(call.operands[slot], &made.args.operands[slot + 1]) % width == 0;
  }
  const kernel_traits traits{width,
                             std::max(packet_bytes, width * item_bytes),
                             width * all_bytes,
                             kernel.most_threads,
                             kernel.has_hopper_features,
                             kernel.resident_warps};
  made.grid = (what.reductions > 0 ? reduce_shape : map_shape)(made.args.layout, traits, kernel.owner->multiprocessors);
  // While the arrays stay in L2, whose halves each hold a copy, a second pass is quicker than an exact sum.
  made.may_have_keeper =
      made.grid.kind == shape::team::meeting && call.count * bytes_of(made.args.streams) > kernel.owner->l2_bytes / 2;
  made.args.layout.depth = static_cast<int16>(made.grid.depth);
  made.args.layout.dealt = made.grid.kind == shape::team::meeting &&
                           made.args.layout.rows >= tuning::dealt_from_rounds * made.grid.rows_at_once();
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

/// Launches each of a call's passes, through `start()`.
template <class Start>
void each_pass(const call::description& what, const call::checked_call& call, context& current, stream on,
               kernel_launch& launch, const Start& start) {
  for (call::pass pass{}; pass.end < what.size();) {
    pass = next_pass(what, call, pass.end, launch.may_have_keeper);
    launch.args.skipped = static_cast<uint16>(~((1U << pass.end) - (1U << pass.begin)));
    launch.args.keeper = static_cast<int16>(pass.keeper);
    launch.args.borrower = static_cast<int16>(pass.borrower);
    launch.args.lender = static_cast<int16>(pass.lender);
    with_scratch(current, on.handle(), launch, start);
  }
}

/// Whether this thread has queued work since it last waited: a cheap guess that its stream is busy.
/// A kept graph starts sooner on an idle stream, but behind another kernel up to 2 µs later.
thread_local bool stream_may_be_busy = false;

}  // namespace

bool is_captured(stream on, call::location data) {
  const context_scope scope(data);
  return is_capturing(on.handle());
}

void hold_back(stream other, int device) {
  const context_scope scope({call::location::memory::device, device});
  const auto destroy = WARPFOLD_DRIVER(cuEventDestroy);
  CUevent made = nullptr;
  check(WARPFOLD_DRIVER(cuEventCreate)(&made, CU_EVENT_DISABLE_TIMING), "cuEventCreate");
  const std::unique_ptr<CUevent_st, decltype(destroy)> event(made, destroy);  // CUDA keeps it until it has passed
  check(WARPFOLD_DRIVER(cuEventRecord)(made, nullptr), "cuEventRecord");
  check(WARPFOLD_DRIVER(cuStreamWaitEvent)(other.handle(), made, 0), "cuStreamWaitEvent");
}

void launch(call::plan& work, stream on, const call::checked_call& call) {
  if (call.count == 0 && work.what.reductions == 0) return;
  const context_scope scope(call.where);
  const loaded_kernel& kernel = kernel_for(work, scope.get());
  kernel_launch made;
  prepare(work.what, kernel, call, made);
  each_pass(work.what, call, scope.get(), on, made, [&] { return start_on_stream(made, kernel, on.handle()); });
  stream_may_be_busy = true;
}

call::outcomes launch_and_wait(call::plan& work, stream on, const call::checked_call& call) {
  const call::description& what = work.what;
  const context_scope scope(call.where);
  refuse_capture(what, on);
  call::outcomes found{};
  if (what.reductions == 0) {
    launch(work, on, call);
    synchronize(on);
    stream_may_be_busy = false;
    return found;
  }

  const loaded_kernel& kernel = kernel_for(work, scope.get());
  kernel_launch made;
  prepare(what, kernel, call, made);
  waiter_pool::loan loan = scope.get().waiters.borrow();
  waiter* held = loan.get();
  held->expect(made.args);
  each_pass(what, call, scope.get(), on, made, [&] {
    const CUresult outcome = std::exchange(stream_may_be_busy, true) ? start_on_stream(made, kernel, on.handle())
                                                                     : held->start_as_graph(made, on.handle());
    // If anything throws now, the kernel may yet write to the mailbox, which must then serve no other call.
    if (outcome == CUDA_SUCCESS) held = loan ? loan.release() : held;
    return outcome;
  });
  bool writes = what.stores();
  for (int i = 0; i < what.reductions; ++i) {
    std::tie(call.outlets[i].bits, found.each[i]) = held->await(on.handle(), i);
    writes |= call.outlets[i].has_out;
  }
  loan.reset(held);
  // The mailbox tells nothing of the kernel's other writes.
  if (writes || !scope.get().shares_managed_memory) synchronize(on);
  stream_may_be_busy = false;
  return found;
}

}  // namespace warpfold::gpu
