// Adding to an accumulator on the GPU, beside the reductions that read the same bytes.
#include "gpu_timing.cuh"
#include "support/types.hpp"

namespace bench {
namespace {

template <class T>
class additions {
 public:
  additions(bench::session& session, const timed_stream& timing) : session_(session), timing_(timing) {}

  void run(const char* data, values kind) {
    filled_ = false;
    for (const long size : {16'384L, 1'000'000L, 10'000'000L, large_bytes / long{sizeof(T)}}) {
      const auto bytes = static_cast<double>(sizeof(T) * size);
      contest({"accumulate", support::type_of<T>.name, "queued", data, size, bytes}, kind, false);
      contest({"accumulate_dot", support::type_of<T>.name, "queued", data, size, 2 * bytes}, kind, true);
    }
  }

 private:
  using range = wf::span<const T>;

  void contest(const job& job, values kind, bool of_products) {
    if (!session_.wants(job)) return;
    if (out_.size() == 0) {
      for (auto& pool : pools_) pool = wf::device_array<T>(pool_bytes / sizeof(T));
      out_ = wf::device_array<T>(1);
    }
    const wf::stream on = timing_.stream;
    if (!std::exchange(filled_, true)) fill_both(timing_.stream, pools_[0], pools_[1], kind);
    const auto entry = [&](const char* name, const std::function<void(range, range)>& run) {
      const auto call = [this, run, size = job.size] {
        const long first = slices_.next(size, sizeof(T));
        run({pools_[0].data() + first, size}, {pools_[1].data() + first, size});
      };
      call();
      return contestant{name, timing_.timer(call, job.size, false), {}};
    };
    const auto add = [&](range a, range b) { of_products ? total_.add_dot(on, a, b) : total_.add(on, a); };
    const auto reduce = [&](range a, range b) { of_products ? wf::dot(on, a, b, out_) : wf::sum(on, a, out_); };
    session_.run(job, {entry("warpfold", add), entry(of_products ? "warpfold's dot" : "warpfold's sum", reduce)}, 7);
  }

  bench::session& session_;
  const timed_stream& timing_;
  wf::device_array<T> pools_[2];
  wf::device_array<T> out_;
  wf::accumulator<T> total_;
  slicer slices_;
  bool filled_ = false;
};

template <class T>
void run_type(session& session, const timed_stream& timing) {
  additions<T> all(session, timing);
  all.run("normal", values::normal);
  all.run("sparse", values::sparse);
  all.run("cancelling", values::cancelling);
}

}  // namespace

void run_gpu_accumulators(session& session) {
  const timed_stream timing;
  run_type<float>(session, timing);
  run_type<double>(session, timing);
}

}  // namespace bench
