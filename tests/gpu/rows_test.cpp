// The choice of grid for arrays with axes, and their partial results in graphs and on several streams.
#include "gpu/row_shape.hpp"
#include "support/cuda.hpp"

namespace support {
namespace {

namespace gpu = wf::gpu;

TEST(row_shape, partial_results_take_at_most_a_hundredth_of_the_input) {
  for (const int widest : {1, 2, 4, 8}) {
    for (const int state : {4, 16, 32, 80}) {
      for (long rows = 2; rows < 1L << 24; rows += 1 + rows / 3) {
        for (long length = 2; length < 1L << 36 && rows * length < 1L << 38; length += 1 + length / 3) {
          const gpu::row_problem job{rows, length, rows, widest, true, 132};
          for (const gpu::row_shape& grid : {gpu::shape_for_rows(job, true), gpu::shape_for_columns(job, state)}) {
            ASSERT_TRUE(grid.chunks == 1 || 100 * grid.chunks * state <= length * widest) << rows << " x " << length;
            ASSERT_TRUE(grid.chunk <= gpu::max_chunk && grid.chunks * grid.chunk >= length) << rows << " x " << length;
            ASSERT_TRUE(grid.team_shift >= 0 && grid.team_shift <= gpu::block_shift) << rows << " x " << length;
          }
        }
      }
    }
  }
}

TEST(row_graphs, two_replay_at_once_on_new_data) {
  if (!wf::has_gpu()) GTEST_SKIP() << "no GPU";
  constexpr long length = 1 << 20;
  struct side {
    owned_stream stream;
    wf::device_array<float> x = wf::device_array<float>(2 * length);
    wf::device_array<float> sums = wf::device_array<float>(2);
    captured graph{stream.handle, [this] {
                     const auto rows = wf::matrix(x.data(), 2, length);
                     wf::sum(stream.handle, rows, sums, wf::axis(1));
                     wf::normalize(stream.handle, rows, rows, wf::ord<1>);
                   }};
  } both[2];
  for (const float value : {1.0F, 3.0F}) {
    for (int i = 0; i < 2; ++i) {
      wf::assign(both[i].stream.handle, both[i].x, value + static_cast<float>(i));
      both[i].graph.replay(both[i].stream.handle);
    }
    for (int i = 0; i < 2; ++i) {
      wf::synchronize(both[i].stream.handle);
      EXPECT_EQ(both[i].sums.to_vector(), std::vector<float>(2, (value + static_cast<float>(i)) * length));
      EXPECT_EQ(both[i].x.to_vector(), std::vector<float>(2 * length, 1.0F / length));
    }
  }
}

}  // namespace
}  // namespace support
