// Chooses a launch's grid from the size of its input.
#pragma once

#include <algorithm>

#include "warpfold/gpu/arguments.hpp"
#include "warpfold/gpu/tuning.hpp"

namespace warpfold::gpu {

struct shape {
  enum class team { independent, cluster, meeting };
  team kind;
  int64 blocks;
  int threads;
  int depth;
};

inline shape map_shape(int64 rows) {
  constexpr int64 max_grid = 0x7fffffff;
  const auto blocks = divide_up<int64>(rows, tuning::map_threads / warp_size);
  return {shape::team::independent, std::clamp<int64>(blocks, 1, max_grid), tuning::map_threads, 1};
}

inline shape reduce_shape(int64 rows, int inputs, int multiprocessors, tuning::limits limits) {
  const int64 bytes = rows * inputs * warp_size * packet_bytes;
  const int usual = tuning::usual_depth(inputs);
  const int deepest = tuning::max_depth(inputs);
  const auto fits = [&](int64 blocks, int threads, int depth) {
    return rows <= blocks * (threads / warp_size) * depth;
  };
  const auto one_round = [&](int64 blocks, int threads) {
    return std::max(1, static_cast<int>(divide_up(rows, blocks * (threads / warp_size))));
  };

  if (bytes <= limits.block) {
    const int threads = fits(1, tuning::small_threads, deepest) ? tuning::small_threads : tuning::medium_threads;
    return {shape::team::independent, 1, threads, one_round(1, threads)};
  }
  if (bytes <= limits.cluster) {
    constexpr int blocks = tuning::cluster_blocks;
    const int threads = fits(blocks, tuning::tiny_threads, usual) ? tuning::tiny_threads : tuning::small_threads;
    return {shape::team::cluster, blocks, threads, one_round(blocks, threads)};
  }

  // At most a block for each multiprocessor: fewer posts for the leader, and no second wave.
  const int64 most = std::min(multiprocessors, scratch::max_blocks);
  const auto grid = [&](int threads, int depth) {
    return shape{shape::team::meeting, std::min(most, divide_up(rows, int64{threads} / warp_size * depth)), threads,
                 depth};
  };
  if (fits(most, tuning::small_threads, usual)) return grid(tuning::small_threads, usual);
  if (fits(most, tuning::medium_threads, deepest))
    return grid(tuning::medium_threads, one_round(most, tuning::medium_threads));
  return grid(max_threads, bytes < tuning::max_depth_from_bytes ? usual : deepest);
}

}  // namespace warpfold::gpu
