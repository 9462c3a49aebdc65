// The GPU's element-wise and fused contests.
#include "fused.hpp"
#include "gpu_peers.hpp"
#include "gpu_timing.cuh"

namespace bench {
namespace {

template <class T>
__global__ void fill(workload_arrays<T> all) {
  const long step = gridDim.x * long{blockDim.x};
  for (long i = blockIdx.x * long{blockDim.x} + threadIdx.x; i < all.size; i += step) {
    int array = 0;
    for (T* each : {all.a, all.b, all.c, all.d}) each[i] = workload_element<T>(array++, i);
  }
}

template <class T>
class contests {
 public:
  contests(bench::session& session, const timed_stream& timing) : session_(session), timing_(timing) {}

  void run(const workload_entry& what) {
    if (!what.takes(of)) return;
    filled_ = false;
    for (const long size : ladder) {
      for (const char* mode : {"queued", "graph"}) contest(what, mode, size, 0);
    }
    // Sizes that the tuning table was not made from.
    for (const long size : {777, 50'001, 333'333, 3'000'017}) contest(what, "graph", size, 1);
    for (const int offset : {0, 1}) contest(what, "queued", large_bytes / of.size, offset);
  }

 private:
  static constexpr type of = support::type_of<T>;

  workload_arrays<T> at(long first, long size) {
    return {pools_[0].data() + first, pools_[1].data() + first, pools_[2].data() + first,
            pools_[3].data() + first, scalars_.data(),          size};
  }

  workload_peers<T> entries(const workload_entry& what) const {
    cudaStream_t on = timing_.stream;
    workload_peers<T> made{
        {"warpfold", [on, kind = what.kind](const auto& x) { run_workload(kind, x, wf::stream(on)); }}};
    for (const auto& peer : cub_peers<T>(what.kind, on)) made.push_back(peer);
    if constexpr (sizeof(T) > 2) {
      for (const auto& peer : blas_.entries<T>(what.kind)) made.push_back(peer);
    }
    if (what.kind >= workload::sqrt) {
      made.emplace_back("just moving the operands", [on](const auto& x) {
        must(cudaMemcpyAsync(x.d, x.a, x.size * sizeof(T), cudaMemcpyDeviceToDevice, on));
      });
    }
    return made;
  }

  void contest(const workload_entry& what, const std::string& mode, long size, int offset) {
    const job job = what.job_for(of, mode, offset == 0 ? "normal" : "offset", size);
    if (!session_.wants(job)) return;
    if (!std::exchange(filled_, true)) {
      for (auto& pool : pools_) {
        if (pool.size() == 0) pool = wf::device_array<T>(pool_bytes / sizeof(T));
      }
      fill<<<1024, 256, 0, timing_.stream>>>(at(0, pool_bytes / sizeof(T)));
    }
    std::vector<contestant> made;
    for (const auto& entry : entries(what)) {
      const auto call = [=, this, run = entry.second] { run(at(slices_.next(size, of.size) + offset, size)); };
      call();
      made.push_back({entry.first, timing_.timer(call, size, mode == "graph"), {}});
    }
    session_.run(job, made, size < 5'000'000 ? 11 : 5);
  }

  bench::session& session_;
  const timed_stream& timing_;
  cublas blas_{timing_.stream, false};
  wf::device_array<T> pools_[4];
  wf::device_array<cells<T>> scalars_{cells<T>{}};
  slicer slices_;
  bool filled_ = false;
};

template <class... Types>
void run_types(session& session, const timed_stream& timing) {
  const auto run = [](auto&& all) {
    for (const workload_entry& what : workloads()) all.run(what);
  };
  (run(contests<Types>(session, timing)), ...);
}

}  // namespace

void run_gpu_fused(session& session) { run_types<float, double, wf::bfloat16, wf::float16>(session, timed_stream()); }

}  // namespace bench
