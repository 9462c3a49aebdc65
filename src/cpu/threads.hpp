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

/// Whether rows should take turns, each with all the threads.
inline bool are_few_and_long(int64 rows, int64 row_bytes) {
  const int threads = team_size(row_bytes);
  return threads > 1 && rows < int64{4} * threads;
}

/// On each of up to `threads` threads, with rounding to nearest, calls `work(each_piece)` once.
/// That calls `each_piece(use)`, which calls `use(begin, end)` for the pieces that fall to the thread.
/// Each starts at a multiple of `alignment`. The usual one keeps it as well aligned as the first.
template <class Work>
void share_out(int threads, int64 count, int64 bytes, const Work& work, int64 alignment = 64) {
  std::atomic<int64> dealt{0};
#pragma omp parallel num_threads(threads)
  {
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

/// Calls `use(begin, end)` for ranges that cover `count` things, on as many threads as `bytes` are worth.
template <class Use>
void each_range(int64 count, int64 bytes, const Use& use) {
  const auto threads = static_cast<int>(std::min<int64>(team_size(bytes), count));
  if (threads <= 1) return use(0, count);
  share_out(threads, count, bytes, [&](const auto& each_piece) { each_piece(use); }, 1);
}

template <class Use>
void each_index(int64 count, int64 bytes, const Use& use) {
  each_range(count, bytes, [&](int64 begin, int64 end) {
    for (int64 index = begin; index < end; ++index) use(index);
  });
}

}  // namespace warpfold::cpu
