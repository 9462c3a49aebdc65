// How many threads a call gets, and keeping them usable after a fork.
#include "cpu/threads.hpp"

#include <pthread.h>

namespace warpfold::cpu {
namespace {

// A forked child would wait for ever on libgomp's threads, which it does not inherit. This is
// registered at start-up, because the parent may have started those threads for work of its own.
__attribute__((constructor)) void prepare_for_forks() {
  pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
}

}  // namespace

int team_size(int64 bytes) {
  const int64 worthwhile = bytes / tuning::bytes_per_thread;
  return worthwhile < 2 || omp_in_parallel() != 0
             ? 1
             : static_cast<int>(std::min<int64>(worthwhile, omp_get_max_threads()));
}

}  // namespace warpfold::cpu
