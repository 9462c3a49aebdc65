// Splits a range of elements among OpenMP threads.
#pragma once

#include <omp.h>

#include <algorithm>
#include <atomic>

#include "cpu/rounding_scope.hpp"
#include "cpu/tuning.hpp"

namespace warpfold::cpu {

/// The threads worth waking for a call that moves `bytes`.
int team_size(int64 bytes);

/// On each of up to `threads` threads, with rounding to nearest, calls `work(each_piece)` once.
/// That calls `each_piece(use)`, which calls `use(begin, end)` for the pieces that fall to the thread.
template <class Work>
void share_out(int threads, int64 count, int64 bytes, const Work& work) {
  std::atomic<int64> dealt{0};
#pragma omp parallel num_threads(threads)
  {
    constexpr int64 alignment = 64;  // elements: every piece starts as well aligned as the first
    const int64 team = omp_get_num_threads();
    const int64 pieces = bytes < tuning::dealt_from_bytes ? team : std::max(team, bytes / tuning::piece_bytes);
    const int64 size = divide_up(count, alignment * pieces) * alignment;
    const rounding_scope scope(rounding::nearest);
    work([&](const auto& use) {
      for (int64 piece = omp_get_thread_num(); piece * size < count; piece = pieces == team ? team : team + dealt++) {
        use(piece * size, std::min(count, (piece + 1) * size));
      }
    });
  }
}

}  // namespace warpfold::cpu
