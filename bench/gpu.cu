// The GPU's contests, in three modes: to the host, queued on a stream, and replayed in a graph.
#include <memory>

#include "data.hpp"
#include "gpu_peers.cuh"
#include "gpu_warpfold.hpp"
#include "harness.hpp"

namespace bench {
namespace {

constexpr long largest = 1L << 28;
constexpr long pool_bytes = (largest + 64) * sizeof(double);
/// Successive calls take successive slices of this much of each pool, so no input is found in L2.
constexpr long rotation_bytes = 1L << 30;

template <class T>
__global__ void fill(T* pool, int operand, bool cancelling) {
  for (long i = blockIdx.x * long{blockDim.x} + threadIdx.x; i < largest + 64; i += gridDim.x * long{blockDim.x}) {
    pool[i] = element<T>(operand, i, cancelling);
  }
}

struct data_kind {
  const char* name;
  bool cancelling;
  int offset_a;  ///< in elements; the output has the same
  int offset_b;
};
constexpr data_kind normal{"normal", false, 0, 0};
constexpr data_kind all_offset{"offset", false, 1, 1};
constexpr data_kind first_offset{"one-offset", false, 1, 0};
constexpr data_kind cancelling{"cancelling", true, 0, 0};

/// The stream and the memory that all contests share.
class arena {
 public:
  arena() { must(cudaMallocHost(&mapped, sizeof(double))); }

  /// Fills the pools, and returns their first slice.
  template <class T>
  operands<T> prepare(long size, const data_kind& data) {
    const std::string contents = std::string(type_name<T>) + (data.cancelling ? " cancelling" : "");
    if (std::exchange(contents_, contents) != contents) {
      for (const int operand : {0, 1}) fill<<<1024, 256, 0, stream>>>(pool<T>(operand), operand, data.cancelling);
      wf::synchronize(stream);
    }
    return at<T>(0, size, data);
  }

  template <class T>
  operands<T> next(long size, const data_kind& data) {
    const long bytes = wf::divide_up<long>(size * sizeof(T), 512) * 512;
    if (cursor_ + bytes > rotation_bytes) cursor_ = 0;
    return at<T>(std::exchange(cursor_, cursor_ + bytes) / sizeof(T), size, data);
  }

  /// A graph reads the same slices at each replay. Reading other memory drives them out of L2.
  void evict() const { static_cast<void>(wf::max(stream, evictor_)); }

  cudaStream_t stream = [] {
    cudaStream_t made = nullptr;
    must(cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking));
    return made;
  }();
  bench::peers peers{stream};
  void* mapped = nullptr;

 private:
  template <class T>
  T* pool(int index) {
    return reinterpret_cast<T*>(pools_[index].data());
  }

  template <class T>
  operands<T> at(long first, long size, const data_kind& data) {
    return {pool<T>(0) + first + data.offset_a, pool<T>(1) + first + data.offset_b,
            pool<result_of<T>>(2) + first + data.offset_a, size};
  }

  using bytes = wf::device_array<char>;
  bytes pools_[3] = {bytes(pool_bytes), bytes(pool_bytes), bytes(pool_bytes)};
  wf::device_array<float> evictor_ = wf::device_array<float>(64UL << 20);
  std::string contents_;
  long cursor_ = 0;
};

template <class T>
struct entry {
  std::string name;
  std::function<void(const operands<T>&)> call;
};

/// The calls that leave their result in device memory.
template <operation Kind, class T>
std::vector<entry<T>> queued_entries(arena& arena) {
  using x = const operands<T>&;
  constexpr bool adds = Kind == operation::dot || Kind == operation::sum;
  std::vector<entry<T>> entries{{"warpfold", [&](x in) { with_warpfold<Kind, T>::queue(arena.stream, in); }}};
  if constexpr (Kind == operation::dot && std::is_same_v<T, float>) {
    entries.push_back({"warpfold from g++", [&](x in) { queue_dot_from_gxx(arena.stream, in); }});
  }
  if constexpr (Kind == operation::dot && !std::is_integral_v<T>)
    entries.push_back({"cuBLAS", [&](x in) { arena.peers.cublas_dot(in, false); }});
  entries.push_back({"CUB", [&](x in) { arena.peers.cub<Kind>(in); }});
#if BENCH_HAS_GPU_TO_GPU
  if constexpr (adds && !std::is_integral_v<T>)
    entries.push_back({"CUB gpu_to_gpu", [&](x in) { arena.peers.cub_gpu_to_gpu<Kind>(in); }});
#endif
  if constexpr (Kind == operation::subtract) entries.push_back({"Thrust", [&](x in) { arena.peers.thrust<Kind>(in); }});
  if constexpr (adds || Kind == operation::subtract)
    entries.push_back({"textbook", [&](x in) { arena.peers.textbook<Kind>(in); }});
  return entries;
}

/// The calls that return with their result in `arena.mapped`.
template <operation Kind, class T>
std::vector<entry<T>> host_entries(arena& arena) {
  using x = const operands<T>&;
  auto* mapped = static_cast<result_of<T>*>(arena.mapped);
  const auto to_host = [=](x in) { return operands<T>{in.a, in.b, mapped, in.size}; };
  std::vector<entry<T>> entries{
      {"warpfold", [&, to_host](x in) { with_warpfold<Kind, T>::wait(arena.stream, to_host(in)); }}};
  if constexpr (Kind == operation::dot && std::is_same_v<T, float>) {
    entries.push_back({"warpfold from g++", [&, to_host](x in) { wait_for_dot_from_gxx(arena.stream, to_host(in)); }});
  }
  if constexpr (Kind == operation::dot && !std::is_integral_v<T>) {
    entries.push_back({"cuBLAS, host pointer mode", [&, to_host](x in) { arena.peers.cublas_dot(to_host(in), true); }});
  }
  entries.push_back({"Thrust", [&, to_host](x in) { arena.peers.thrust<Kind>(to_host(in)); }});

  for (const entry<T>& queued : queued_entries<Kind, T>(arena)) {
    if (queued.name == "CUB" || queued.name == "textbook") {
      entries.push_back({queued.name + ", then a copy", [&arena, mapped, queued](x in) {
                           queued.call(in);
                           must(cudaMemcpyAsync(mapped, in.out, sizeof(*mapped), cudaMemcpyDeviceToHost, arena.stream));
                           must(cudaStreamSynchronize(arena.stream));
                         }});
    }
    if (queued.name == "CUB" || queued.name == "cuBLAS") {
      entries.push_back({queued.name + " into mapped memory", [&arena, to_host, queued](x in) {
                           queued.call(to_host(in));
                           must(cudaStreamSynchronize(arena.stream));
                         }});
    }
  }
  return entries;
}

std::shared_ptr<CUgraphExec_st> capture(cudaStream_t stream, const std::function<void()>& work) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t instance = nullptr;
  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  work();
  must(cudaStreamEndCapture(stream, &graph));
  must(cudaGraphInstantiate(&instance, graph));
  must(cudaGraphDestroy(graph));
  return {instance, cudaGraphExecDestroy};
}

template <class T>
std::vector<T> copy_of(const T* device, long size) {
  std::vector<T> values(size);
  must(cudaMemcpy(values.data(), device, size * sizeof(T), cudaMemcpyDefault));
  return values;
}

/// Times a batch of calls, each on the next slice, from the first's start until the stream is done.
template <class T>
std::function<double()> timer(arena& arena, const entry<T>& entry, long size, const data_kind& data, bool in_graph) {
  const int calls = size < 5'000'000 ? 200 : size < largest ? 50 : 4;
  const auto batch = [=, &arena] {
    for (int i = 0; i < calls; ++i) entry.call(arena.next<T>(size, data));
  };
  const auto graph = in_graph ? capture(arena.stream, batch) : nullptr;
  return [=, &arena] {
    if (in_graph) arena.evict();
    must(cudaStreamSynchronize(arena.stream));
    const auto until_done = [&] {
      in_graph ? must(cudaGraphLaunch(graph.get(), arena.stream)) : batch();
      must(cudaStreamSynchronize(arena.stream));
    };
    return time_of(until_done) / calls;
  };
}

template <operation Kind, class T>
void contests(session& session, arena& arena, long size, const data_kind& data,
              std::initializer_list<std::string> modes) {
  std::optional<result_of<T>> exact;
  for (const std::string& mode : modes) {
    const bool to_host = mode == "host";
    const job job = job_for<Kind, T>(mode, data.name, size);
    if (!session.wants(job) || (to_host && Kind == operation::subtract)) continue;
    const operands<T> first = arena.prepare<T>(size, data);
    if (!exact && size <= most_for_oracle) exact = right_answer<Kind>(copy_of(first.a, size), copy_of(first.b, size));
    const result_of<T>* result = to_host ? static_cast<result_of<T>*>(arena.mapped) : first.out;

    const std::vector<entry<T>> entries = to_host ? host_entries<Kind, T>(arena) : queued_entries<Kind, T>(arena);
    std::vector<contestant> contestants;
    for (const entry<T>& entry : entries) {
      entry.call(first);
      wf::synchronize(arena.stream);
      const auto error = exact ? std::optional(ulps_from(*exact, copy_of(result, 1)[0])) : std::nullopt;
      const std::function<double()> time_batch = timer(arena, entry, size, data, mode == "graph");
      contestants.push_back({entry.name, time_batch, error});
    }
    session.run(job, contestants, size < largest ? 21 : 5);
  }
}

}  // namespace

void run_gpu(session& session) {
  session.note("GPU", wf::gpu_name());
  session.note("CUDA", std::to_string(CUDART_VERSION));
  session.note("CCCL", std::to_string(CCCL_VERSION) + (BENCH_HAS_GPU_TO_GPU != 0 ? "" : ", which has no gpu_to_gpu"));
  arena arena;
  for_each_operation([&](auto kind, auto type) {
    constexpr operation which = decltype(kind)::value;
    const auto run = contests<which, decltype(type)>;
    for (const long size : ladder) run(session, arena, size, normal, {"host", "queued", "graph"});
    for (const data_kind& data : {normal, all_offset}) run(session, arena, largest, data, {"queued"});
    if (arrays_moved(which) > 1) run(session, arena, largest, first_offset, {"queued"});
    // Sizes that the tuning table was not made from.
    for (const long size : {777, 50'001, 333'333, 3'000'017}) run(session, arena, size, all_offset, {"graph"});
    if (!std::is_integral_v<decltype(type)> && (which == operation::dot || which == operation::sum)) {
      for (const long size : {16'384L, 1'000'000L, 10'000'000L, largest})
        run(session, arena, size, cancelling, {"queued"});
    }
  });
}

}  // namespace bench
