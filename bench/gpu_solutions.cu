// The exercises through `solve`, beside the library call that each makes and the textbook's solution.
#include "entry_points.hpp"
#include "gpu_timing.cuh"

extern "C" {
void textbook_dot(const float* a, const float* b, float* result, int n);
void textbook_min(const float* input, float* result, int n);
void textbook_subtract(const float* a, const float* b, float* c, int n);
}

namespace bench {
namespace {

constexpr int size = 10'000'000;

class solutions {
 public:
  using solve = std::function<void(const float* a, const float* b, float* out, int n)>;

  explicit solutions(bench::session& session) : session_(session) {}

  void contest(const char* name, int arrays, const solve& own, const solve& queued, const solve& textbook) {
    const job job{name, "float32", "solve", "normal", size, 1.0 * arrays * size * sizeof(float)};
    if (!session_.wants(job)) return;
    for (auto& pool : pools_) pool = wf::device_array<float>(pool_bytes / sizeof(float));
    fill_both(timing_.stream, pools_[0], pools_[1], values::normal);
    const auto entry = [&](const char* who, const solve& run) {
      const auto call = [this, run] {
        const long first = slices_.next(size, sizeof(float));
        run(pools_[0].data() + first, pools_[1].data() + first, pools_[2].data() + first, size);
      };
      return contestant{who, timing_.timer(call, size, false), {}};
    };
    const auto and_wait = [&](auto... arguments) {
      queued(arguments...);
      wf::synchronize();
    };
    session_.run(job,
                 {entry("warpfold", own), entry("warpfold's call, then a wait", and_wait), entry("textbook", textbook)},
                 21);
  }

 private:
  bench::session& session_;
  timed_stream timing_;
  wf::device_array<float> pools_[3];
  slicer slices_;
};

}  // namespace

void run_gpu_solutions(session& session) {
  solutions all(session);
  const auto of_one = [](auto solve) { return [=](auto* a, auto* /*b*/, auto* out, int n) { solve(a, out, n); }; };
  const auto dot = [](auto* a, auto* b, auto* out, int n) {
    wf::dot(wf::stream{}, wf::span(a, n), wf::span(b, n), out);
  };
  const auto min = [](auto* a, auto* out, int n) { wf::min(wf::stream{}, wf::span(a, n), out); };
  const auto subtract = [](auto* a, auto* b, auto* out, int n) {
    wf::subtract(wf::stream{}, wf::span(a, n), wf::span(b, n), wf::span(out, n));
  };
  all.contest("dot", 2, solve_dot, dot, textbook_dot);
  all.contest("min", 1, of_one(solve_min), of_one(min), of_one(textbook_min));
  all.contest("subtract", 3, solve_subtract, subtract, textbook_subtract);
}

}  // namespace bench
