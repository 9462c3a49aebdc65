// Calls over NCCL, with the one rank that one GPU allows.
#include "warpfold/nccl.hpp"

#include "support/cuda.hpp"
#include "support/placed.hpp"

namespace support {
namespace {

class over_nccl : public testing::Test {
 protected:
  void SetUp() override {
    if (!wf::has_gpu()) GTEST_SKIP() << "no GPU";
    ASSERT_EQ(ncclCommInitAll(&communicator, 1, nullptr), ncclSuccess);
    own = std::make_unique<owned_stream>();
    on = own->handle;
  }

  void TearDown() override {
    if (communicator != nullptr) ncclCommDestroy(communicator);
  }

  template <class T>
  void check_floats() {
    generator<T> make(sizeof(T));
    for (int round = 0; round < 30; ++round) {
      const vectors<T> data = make.any(round == 0 ? 200'001 : make.between(1, 5000));
      const wf::device_array<T> a(data.a);
      const wf::device_array<T> b(data.b);
      wf::device_array<T> out(5);
      wf::nccl::fuse(communicator, on, wf::dot_of(a, b).into(out.data()), wf::min_of(a).into(out.data() + 1),
                     wf::var_of(a).into(out.data() + 2), wf::max_of(a).into(out.data() + 3));
      wf::nccl::cosine(communicator, on, a, b, out.data() + 4);
      wf::synchronize(on);
      const std::vector<T> found = out.to_vector();
      int index = 0;
      for (const reduction kind : {reduction::dot, reduction::min, reduction::var, reduction::max, reduction::cosine}) {
        EXPECT_EQ(exactly(found[index++]), exactly(static_cast<T>(oracle::reduce(kind, data.a, data.b))))
            << reduction_names[static_cast<int>(kind)] << " in round " << round;
      }
    }
  }

  ncclComm_t communicator = nullptr;
  std::unique_ptr<owned_stream> own;
  cudaStream_t on = nullptr;
};

TEST_F(over_nccl, floats_have_the_bits_of_one_call) {
  check_floats<float>();
  check_floats<double>();
}

TEST_F(over_nccl, matvec_gives_each_row_its_dot) {
  const vectors<float> data = generator<float>(1).cancelling(7UL * 1001);
  const std::vector<float> w(data.b.begin(), data.b.begin() + 1001);
  const wf::device_array<float> a(data.a);
  const wf::device_array<float> b(w);
  wf::device_array<float> out(7);
  wf::nccl::matvec(communicator, on, wf::matrix(a.data(), 7, 1001), b, out);
  wf::synchronize(on);
  for (long row = 0; row < 7; ++row) {
    const std::vector<float> own_row(data.a.begin() + row * 1001, data.a.begin() + (row + 1) * 1001);
    EXPECT_EQ(exactly(out.to_vector()[row]), exactly(oracle::dot(own_row, w)));
  }
}

TEST_F(over_nccl, a_status_tells_of_an_overflow_or_of_no_elements) {
  const wf::device_array<std::int64_t> x{INT64_MAX, -3, 7};
  const wf::span<const std::int64_t> nothing(x.data(), 0);
  wf::device_array<std::int64_t> out(3);
  wf::device_array<double> mean(1);
  wf::device_array<wf::status> statuses(3);
  wf::nccl::sum(communicator, on, x, out.data(), statuses.data());
  wf::nccl::min(communicator, on, nothing, out.data() + 1, statuses.data() + 1);
  wf::nccl::sum(communicator, on, nothing, out.data() + 2, statuses.data() + 2);
  wf::nccl::mean(communicator, on, wf::span(x.data() + 1, 2), mean);
  wf::synchronize(on);
  EXPECT_EQ(out.to_vector(), (std::vector<std::int64_t>{wf::overflowed, INT64_MIN, 0}));
  EXPECT_EQ(statuses.to_vector(), (std::vector{wf::status::overflow, wf::status::empty, wf::status::ok}));
  EXPECT_EQ(mean.to_vector()[0], 2);
}

TEST_F(over_nccl, a_graph_replays_a_call) {
  const problem<float> job(1, 100'000);
  wf::device_array<float> out(1);
  const captured graph(on, [&] { wf::nccl::dot(communicator, on, job.a, job.b, out); });
  for (int i = 0; i < 3; ++i) graph.replay(on);
  wf::synchronize(on);
  EXPECT_EQ(exactly(out.to_vector()[0]), exactly(job.dot));
}

}  // namespace
}  // namespace support
