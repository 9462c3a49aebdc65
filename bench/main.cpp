// bench [FILTER [JSON]]: times warpfold beside its peers, in every job whose name matches FILTER.
#include <cstdio>

#include "harness.hpp"
#include "warpfold/device.hpp"

int main(int argc, char** argv) try {
  const std::string filter = argc > 1 ? argv[1] : "";
  bench::session session(filter);
  if (warpfold::has_gpu()) {
#ifdef WARPFOLD_BENCH_GPU
    bench::run_gpu(session);
    bench::run_gpu_fused(session);
    bench::run_gpu_accumulators(session);
    bench::run_gpu_solutions(session);
#endif
  } else {
    session.note("GPU", "none, so its jobs are skipped");
  }
  bench::run_cpu(session);
  bench::run_cpu_fused(session);
  // A job of another benchmark may match.
  if (session.empty())
    std::printf("No job here matches '%s'. Names look like dot/float32/queued/normal/4096.\n", filter.c_str());
  session.print_summary();
  if (argc > 2) session.write_json(argv[2]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench: %s\n", error.what());
  return 1;
}
