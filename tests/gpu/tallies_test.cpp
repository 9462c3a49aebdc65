// Accumulators on streams and in graphs, and the grids that add to them.
#include "gpu/row_shape.hpp"
#include "support/cuda.hpp"

namespace support {
namespace {

TEST(tallies, a_grid_covers_each_row_with_few_enough_blocks) {
  for (const long rows : {1, 3, 200, 100'000}) {
    for (const long length : {1L, 8191L, 1'000'003L, 1L << 31, 1L << 39}) {
      const wf::gpu::row_shape grid = wf::gpu::shape_for_tally({rows, length, rows, 4, true, 132});
      EXPECT_LT((grid.chunks - 1) * grid.chunk, length);
      EXPECT_GE(grid.chunks * grid.chunk, length);
      EXPECT_LE(grid.chunks, wf::gpu::max_tally_chunks);
      EXPECT_EQ(grid.blocks, rows * grid.chunks);
    }
  }
}

TEST(tallies, streams_and_replays_of_a_graph_add_to_one_accumulator) {
  if (!wf::has_gpu()) GTEST_SKIP() << "no GPU";
  const std::vector<double> values = generator<double>(1).ordinary(300'000).a;
  const wf::device_array<double> x(values);
  const owned_stream streams[2];
  wf::accumulator<double> total;
  const captured graph(streams[0].handle, [&] { total.add(streams[0].handle, x); });  // its first use
  EXPECT_EQ(total.count(), 0);
  wf::accumulator<double> expected;
  expected.add(values);
  for (int i = 0; i < 8; ++i) expected.merge(expected);
  for (int round = 0; round < 2; ++round) {
    total.clear();
    for (int i = 0; i < 128; ++i) {
      graph.replay(streams[0].handle);
      total.add(streams[1].handle, x);
    }
    EXPECT_EQ(total.state(), expected.state());
  }
}

}  // namespace
}  // namespace support
