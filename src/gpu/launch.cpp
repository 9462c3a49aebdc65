// The one launcher, for kernels from nvcc and from NVRTC alike.
#include <cstring>
#include <map>
#include <mutex>

#include "call/first_use.hpp"
#include "gpu/gpu.hpp"
#include "gpu/mailbox_pool.hpp"
#include "gpu/scratch_pool.hpp"
#include "gpu/shape.hpp"

namespace warpfold::gpu {

struct loaded_kernel {
  cudaKernel_t handle;
  int multiprocessors;
  /// Whether the code has dependent launch and clusters. Older PTX on a newer GPU does not.
  bool has_hopper_features;
};

namespace {

struct context {
  scratch_pool scratch;
  mailbox_pool mailboxes;
};

/// A reset frees a context's memory and ends its id, so stale pointers are never found again.
context& current_context(int device) {
  thread_local uint64 last_id = 0;
  thread_local context* last = nullptr;
  const uint64 id = current_context_id(device);
  if (last == nullptr || id != last_id) {
    static std::mutex mutex;
    static auto& contexts = *new std::map<uint64, context>;  // graphs may outlive static destructors
    const std::lock_guard<std::mutex> lock(mutex);
    last = &contexts[id];
    last_id = id;
  }
  return *last;
}

/// Makes the GPU that holds the data current, for its lifetime.
class device_scope {
 public:
  explicit device_scope(call::location data)
      : callers_(current_device()), device_(data.kind == call::location::memory::device ? data.device : callers_) {
    if (device_ >= call::plan::max_devices) throw cuda_error("warpfold: only the first 64 GPUs can be used");
    if (device_ != callers_) check(cudaSetDevice(device_), "cudaSetDevice");
  }
  ~device_scope() {
    if (device_ != callers_) cudaSetDevice(callers_);
  }
  device_scope(const device_scope&) = delete;
  device_scope& operator=(const device_scope&) = delete;

  [[nodiscard]] int device() const { return device_; }

 private:
  int callers_;
  int device_;
};

const loaded_kernel& kernel_for(call::plan& work, int device) {
  return call::at_first_use(work.kernels[device], [&] {
    const capture_permit permit;
    loaded_kernel kernel{work.kernel_source(work.what), 0, false};
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, kernel.handle), "loading the kernel");
    check(cudaDeviceGetAttribute(&kernel.multiprocessors, cudaDevAttrMultiProcessorCount, device),
          "cudaDeviceGetAttribute");
    kernel.has_hopper_features = attributes.ptxVersion >= 90;
    return kernel;
  });
}

arguments arguments_for(const call::description& what, const call::view* operands, int64 count) {
  arguments args{};
  int sizes[max_operands] = {};
  for (int slot = 0; slot < what.operands(); ++slot) {
    args.operands[slot] = operands[slot].data;
    sizes[slot] = what.parameters[slot].type->size;
  }
  lay_out(args, count, sizes, what.operands());
  return args;
}

shape shape_for(const call::description& what, const loaded_kernel& kernel, const arguments& args) {
  if (!what.reduces()) return map_shape(args.layout.rows);
  const tuning::limits with_clusters = args.to_mailbox ? tuning::awaited : tuning::queued;
  return reduce_shape(args.layout.rows, what.inputs(), kernel.multiprocessors,
                      kernel.has_hopper_features ? with_clusters : tuning::without_clusters);
}

void start(call::plan& work, int device, cudaStream_t stream, arguments& args) {
  const loaded_kernel& kernel = kernel_for(work, device);
  const shape grid = shape_for(work.what, kernel, args);
  args.layout.depth = grid.depth;

  cudaLaunchAttribute attributes[2] = {};
  attributes[0].id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attributes[0].val.programmaticStreamSerializationAllowed = 1;
  attributes[1].id = cudaLaunchAttributeClusterDimension;
  attributes[1].val.clusterDim = {tuning::cluster_blocks, 1, 1};
  const unsigned wanted = grid.kind == shape::team::cluster ? 2 : 1;
  const cudaLaunchConfig_t config{dim3(static_cast<unsigned>(grid.blocks)), dim3(grid.threads), 0, stream, attributes,
                                  kernel.has_hopper_features ? wanted : 0};

  if (grid.kind == shape::team::meeting) current_context(device).scratch.lend(stream, grid.blocks, args);
  void* parameters[] = {&args};
  const cudaError_t outcome = cudaLaunchKernelExC(&config, kernel.handle, parameters);
  if (outcome != cudaSuccess && args.scratch != nullptr) current_context(device).scratch.take_back(args, grid.blocks);
  check(outcome, "the kernel launch");
}

}  // namespace

void launch(call::plan& work, stream on, const call::view* operands, call::extent data, void* result, status* status) {
  if (data.count == 0 && !work.what.reduces()) return;
  const device_scope scope(data.where);
  arguments args = arguments_for(work.what, operands, data.count);
  args.result = result;
  args.status = status;
  start(work, scope.device(), on.handle(), args);
}

void launch_and_wait(call::plan& work, stream on, const call::view* operands, call::extent data, void* host_result) {
  const device_scope scope(data.where);
  cudaStreamCaptureStatus capturing{};
  check(cudaStreamIsCapturing(on.handle(), &capturing), "cudaStreamIsCapturing");
  if (capturing != cudaStreamCaptureStatusNone) {
    call::refuse(work.what, "a call that waits cannot be captured in a graph; pass a pointer to device memory as out");
  }
  arguments args = arguments_for(work.what, operands, data.count);
  if (!work.what.reduces()) {
    start(work, scope.device(), on.handle(), args);
    synchronize(on);
    return;
  }

  mailbox_pool& mailboxes = current_context(scope.device()).mailboxes;
  mailbox* box = mailboxes.take();
  args.result = box;
  args.to_mailbox = true;
  try {
    start(work, scope.device(), on.handle(), args);
  } catch (...) {
    mailboxes.give_back(box);
    throw;
  }
  const uint64 bits = await_mail(*box, on.handle());  // if this throws, the kernel may yet write: keep the box
  mailboxes.give_back(box);
  std::memcpy(host_result, &bits, work.what.root.type->size);
}

}  // namespace warpfold::gpu
