// The GPU loops' tuning table.
#pragma once
#include "warpfold/base.hpp"
#ifndef THREADS
#define THREADS 512
#endif
#ifndef INFLIGHT
#define INFLIGHT 8
#endif
#ifndef MINB
#define MINB 2
#endif
#ifndef MAPT
#define MAPT 256
#endif
#ifndef MAPU
#define MAPU 1
#endif
namespace warpfold::gpu::tuning {
inline constexpr int reduce_threads = THREADS;
inline constexpr int reduce_loads_in_flight = INFLIGHT;
inline constexpr int reduce_blocks_per_multiprocessor = MINB;
inline constexpr int map_threads = MAPT;
inline constexpr int map_packets = MAPU;
}
