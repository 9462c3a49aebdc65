// Splits a range of elements among OpenMP threads.
#pragma once

#include <omp.h>

#include <algorithm>

#include "cpu/rounding_scope.hpp"
#include "cpu/tuning.hpp"

namespace warpfold::cpu {

/// The threads worth waking for a call that moves `bytes`.
int team_size(int64 bytes);

/// Calls `work(begin, end)` once on each of up to `threads` threads, with rounding to nearest.
template <class Work>
void share_out(int threads, int64 count, const Work& work) {
#pragma omp parallel num_threads(threads)
  {
    constexpr int64 alignment = 64;  // elements: every part starts as well aligned as the first
    const int64 part = divide_up(count, alignment * omp_get_num_threads()) * alignment;
    const int64 begin = std::min(count, part * omp_get_thread_num());
    const rounding_scope scope(rounding::nearest);
    work(begin, std::min(count, begin + part));
  }
}

}  // namespace warpfold::cpu
