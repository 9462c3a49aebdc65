// How many threads a call gets, and keeping them usable after a fork.
#include "cpu/threads.hpp"

#include <pthread.h>

namespace warpfold::cpu {

int team_size(int64 bytes) {
  const int64 worthwhile = bytes / tuning::bytes_per_thread;
  if (worthwhile < 2) return 1;
  // A forked child would wait for ever on libgomp's threads, which it does not inherit.
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
  return static_cast<int>(std::min<int64>(worthwhile, omp_get_max_threads()));
}

}  // namespace warpfold::cpu
