#pragma once
#include "warpfold/base.hpp"
#ifndef INFLIGHT
#define INFLIGHT 8
#endif
namespace warpfold::gpu::tuning {
WARPFOLD_INLINE constexpr int reduce_depth(int inputs) { return divide_up(INFLIGHT, inputs); }
WARPFOLD_INLINE constexpr int exact_depth(int inputs) { return divide_up(4, inputs); }
inline constexpr int map_threads = 512;
}
