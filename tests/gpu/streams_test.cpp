// Streams, host threads and graphs. Both routes to a kernel run these.
#include <chrono>
#include <thread>

#include "support/cuda.hpp"

namespace support {
namespace {

using streams = gpu_test;
using graphs = gpu_test;
using floats = std::vector<float>;

/// Enough for a grid of many blocks, which needs a scratch.
constexpr std::size_t large = 150'001;

template <class Work>
void on_eight_threads(const Work& work) {
  std::vector<std::thread> threads;
  threads.reserve(8);
  for (unsigned index = 0; index < 8; ++index) threads.emplace_back(work, index);
  for (std::thread& thread : threads) thread.join();
}

/// Alternates queued and waiting calls.
void expect_many_dots(cudaStream_t stream, const problem<float>& known, int calls) {
  wf::device_array<float> out(calls);
  for (int call = 0; call < calls; ++call) {
    wf::dot(stream, known.a, known.b, out.data() + call);
    if (call % 8 == 0) {
      EXPECT_EQ(wf::dot(stream, known.a, known.b), known.dot);
    }
  }
  wf::synchronize(stream);
  EXPECT_EQ(out.to_vector(), floats(calls, known.dot));
}

TEST_F(streams, eight_threads_on_eight_streams) {
  on_eight_threads(
      [](unsigned index) { expect_many_dots(owned_stream().handle, problem<float>(index, 9000 << index), 200); });
}

TEST_F(streams, eight_threads_on_one_stream) {
  const owned_stream shared;
  for (cudaStream_t stream : {shared.handle, cudaStreamPerThread}) {
    on_eight_threads([&](unsigned index) { expect_many_dots(stream, problem<float>(index, large), 40); });
  }
}

TEST_F(streams, a_threads_first_cuda_call_may_be_ours) {
  const problem<float> known(0, large);
  std::thread([&] { EXPECT_EQ(wf::dot(known.a, known.b), known.dot); }).join();
}

TEST_F(streams, short_lived_streams_reuse_their_scratch) {
  const problem<float> known[] = {{0, large}, {1, large}};
  constexpr int count = 2000;
  wf::device_array<float> out(count);
  const auto churn = [&] {
    for (int i = 0; i < count; ++i) wf::dot(owned_stream().handle, known[i % 2].a, known[i % 2].b, out.data() + i);
    must(cudaDeviceSynchronize());
  };
  churn();
  const std::size_t settled = free_memory();
  churn();
  EXPECT_LE(settled, free_memory() + (4 << 20));  // without reuse, 26 MB more would be gone
  const floats results = out.to_vector();
  for (int i = 0; i < count; ++i) ASSERT_EQ(results[i], known[i % 2].dot) << i;
}

/// Each call overlaps the launch of the next. None may read before its predecessor has written.
TEST_F(streams, calls_keep_their_order_with_kernels_copies_and_events) {
  for (const std::size_t n : {100UL, 5000UL, large}) {
    const owned_stream first;
    const owned_stream second;
    cudaEvent_t done = nullptr;
    must(cudaEventCreateWithFlags(&done, cudaEventDisableTiming));
    const wf::device_array<float> ones(floats(n, 1));
    wf::device_array<float> x(n);
    constexpr int rounds = 20;
    wf::device_array<float> out(4UL * rounds);

    const auto chain = [&] {
      for (float* next = out.data(); next != out.data() + out.size();) {
        must(cudaMemsetAsync(x.data(), 0, n * sizeof(float), first.handle));
        wf::subtract(first.handle, x, ones, x);
        wf::sum(first.handle, x, next++);
        wf::subtract(first.handle, x, ones, x);
        wf::max(first.handle, x, next++);
        must(cudaMemcpyAsync(x.data(), ones.data(), n * sizeof(float), cudaMemcpyDefault, first.handle));
        wf::sum(first.handle, x, next++);
        must(cudaEventRecord(done, first.handle));
        must(cudaStreamWaitEvent(second.handle, done));
        wf::subtract(second.handle, x, ones, x);
        must(cudaEventRecord(done, second.handle));
        must(cudaStreamWaitEvent(first.handle, done));
        wf::max(first.handle, x, next++);
      }
    };
    floats expected;
    for (int round = 0; round < rounds; ++round)
      expected.insert(expected.end(), {-static_cast<float>(n), -2, static_cast<float>(n), 0});

    chain();
    wf::synchronize(first.handle);
    EXPECT_EQ(out.to_vector(), expected);
    must(cudaMemsetAsync(out.data(), 0xff, out.size() * sizeof(float), first.handle));
    captured(first.handle, chain).replay(first.handle);
    wf::synchronize(first.handle);
    EXPECT_EQ(out.to_vector(), expected);
    must(cudaEventDestroy(done));
  }
}

TEST_F(streams, a_result_may_land_in_an_operand) {
  for (const std::size_t n : {100UL, 5000UL, large}) {
    problem<float> known(1, n);
    wf::dot(wf::stream{}, known.a, known.b, known.a.data());
    EXPECT_EQ(known.a.to_vector()[0], known.dot);
  }
}

TEST_F(streams, managed_memory_is_the_gpus_and_pinned_memory_the_hosts) {
  void* managed = nullptr;
  void* pinned = nullptr;
  must(cudaMallocManaged(&managed, 3 * sizeof(float)));
  must(cudaMallocHost(&pinned, 3 * sizeof(float)));
  const wf::span on_gpu(static_cast<float*>(managed), 3);
  const wf::span on_host(static_cast<float*>(pinned), 3);
  std::fill_n(on_gpu.data(), 3, 2);
  std::fill_n(on_host.data(), 3, 1);
  wf::dot(wf::stream{}, on_gpu, wf::device_array<float>{1, 2, 3}, on_host.data());
  wf::synchronize();
  EXPECT_EQ(wf::dot(on_host, floats{1, 1, 1}), 14);
  EXPECT_THROW(static_cast<void>(wf::dot(on_gpu, on_host)), std::invalid_argument);
  must(cudaFree(managed));
  must(cudaFreeHost(pinned));
}

TEST_F(graphs, a_replay_sees_new_data_and_a_call_is_one_node) {
  for (const std::size_t n : {100UL, 5000UL, large}) {
    const owned_stream stream;
    wf::device_array<double> a(n);
    wf::device_array<double> b(n);
    wf::device_array<double> out(1);
    const captured graph(stream.handle, [&] { wf::dot(stream.handle, a, b, out.data()); });
    EXPECT_EQ(graph.nodes, 1);
    for (unsigned seed = 0; seed < 4; ++seed) {
      const problem<double> known(seed, n);
      must(cudaMemcpyAsync(a.data(), known.a.data(), n * sizeof(double), cudaMemcpyDefault, stream.handle));
      must(cudaMemcpyAsync(b.data(), known.b.data(), n * sizeof(double), cudaMemcpyDefault, stream.handle));
      graph.replay(stream.handle);
      wf::synchronize(stream.handle);
      EXPECT_EQ(out.to_vector()[0], known.dot);
    }
  }
}

TEST_F(graphs, operands_may_be_allocated_inside_the_graph) {
  const problem<float> known(0, large);
  const owned_stream stream;
  wf::device_array<float> out(1);
  captured(stream.handle, [&] {
    void* memory = nullptr;
    must(cudaMallocAsync(&memory, (large + 1) * sizeof(float), stream.handle));
    auto* copy = static_cast<float*>(memory);
    must(cudaMemcpyAsync(copy, known.a.data(), large * sizeof(float), cudaMemcpyDeviceToDevice, stream.handle));
    wf::dot(stream.handle, wf::span(copy, large), known.b, copy + large);
    wf::sum(stream.handle, wf::span(copy + large, 1), out);
    float host = 0;
    EXPECT_THROW(wf::sum(stream.handle, wf::span(&host, 1), out), std::invalid_argument);
    must(cudaFreeAsync(memory, stream.handle));
  }).replay(stream.handle);
  wf::synchronize(stream.handle);
  EXPECT_EQ(out.to_vector()[0], known.dot);
}

TEST_F(graphs, two_from_one_stream_replay_at_once_beside_that_stream) {
  const problem<float> known[] = {{0, large}, {1, large}, {3, large}};
  constexpr int calls = 20;
  wf::device_array<float> out[] = {wf::device_array<float>(calls), wf::device_array<float>(calls)};
  const owned_stream origin;
  const owned_stream players[2];
  const auto work = [&](int which) {
    return [&, which] {
      for (int call = 0; call < calls; ++call)
        wf::dot(origin.handle, known[which].a, known[which].b, out[which].data() + call);
    };
  };
  const captured both[] = {{origin.handle, work(0)}, {origin.handle, work(1)}};
  for (int round = 0; round < 10; ++round) {
    for (const int which : {0, 1}) both[which].replay(players[which].handle);
    EXPECT_EQ(wf::dot(origin.handle, known[2].a, known[2].b), known[2].dot);
    must(cudaDeviceSynchronize());
    for (const int which : {0, 1}) EXPECT_EQ(out[which].to_vector(), floats(calls, known[which].dot));
  }
}

TEST_F(graphs, parallel_branches_do_not_share_a_scratch) {
  const problem<float> known[] = {{0, large}, {1, large}};
  const owned_stream branches[2];
  constexpr long calls = 20;
  wf::device_array<float> out(2 * calls);
  cudaEvent_t event = nullptr;
  must(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  const auto join = [&](int from, int to) {
    must(cudaEventRecord(event, branches[from].handle));
    must(cudaStreamWaitEvent(branches[to].handle, event));
  };
  captured(branches[0].handle, [&] {
    join(0, 1);
    for (long i = 0; i < 2 * calls; ++i)
      wf::dot(branches[i / calls].handle, known[i / calls].a, known[i / calls].b, out.data() + i);
    join(1, 0);
  }).replay(branches[0].handle);
  wf::synchronize(branches[0].handle);
  floats expected(calls, known[0].dot);
  expected.resize(2 * calls, known[1].dot);
  EXPECT_EQ(out.to_vector(), expected);
  must(cudaEventDestroy(event));
}

TEST_F(graphs, destroyed_graphs_return_their_scratch) {
  const problem<float> known(0, large);
  const owned_stream stream;
  wf::device_array<float> out(1);
  const auto churn = [&](int count) {
    for (int i = 0; i < count; ++i) {
      captured(stream.handle, [&] { wf::dot(stream.handle, known.a, known.b, out.data()); }).replay(stream.handle);
      wf::synchronize(stream.handle);
      if (i % 10 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));  // CUDA lets go on its own thread
    }
  };
  churn(300);
  const std::size_t settled = free_memory();
  churn(1500);
  EXPECT_LE(settled, free_memory() + (4 << 20));  // without reuse, 20 MB more would be gone
  EXPECT_EQ(out.to_vector()[0], known.dot);
}

TEST_F(graphs, a_waiting_call_is_refused_and_the_capture_goes_on) {
  const problem<float> known(0, large);
  const owned_stream stream;
  wf::device_array<float> out(1);
  captured(stream.handle, [&] {
    EXPECT_EQ(message_of<std::invalid_argument>([&] { return wf::dot(stream.handle, known.a, known.b); }),
              "warpfold::dot: a call that waits cannot be captured in a graph; pass a pointer to device memory as out");
    std::thread([&] { EXPECT_EQ(wf::dot(owned_stream().handle, known.a, known.b), known.dot); }).join();
    wf::dot(stream.handle, known.a, known.b, out.data());
  }).replay(stream.handle);
  wf::synchronize(stream.handle);
  EXPECT_EQ(out.to_vector()[0], known.dot);
}

/// Runs `work` as the only test of a new process, and expects true.
template <class Work>
void expect_in_a_new_process(const Work& work) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::exit(work() ? 0 : 1), testing::ExitedWithCode(0), "");
}

using new_process = gpu_test;

TEST_F(new_process, the_first_call_may_be_captured) {
  expect_in_a_new_process([] {
    const problem<float> known(1, large);
    const owned_stream stream;
    wf::device_array<float> out(1);
    captured(stream.handle, [&] { wf::dot(stream.handle, known.a, known.b, out.data()); }).replay(stream.handle);
    wf::synchronize(stream.handle);
    return out.to_vector()[0] == known.dot;
  });
}

TEST_F(new_process, calls_work_after_a_device_reset) {
  expect_in_a_new_process([] {
    const auto is_right = [] {
      const problem<float> known(1, large);
      return wf::dot(known.a, known.b) == known.dot;
    };
    return is_right() && cudaDeviceReset() == cudaSuccess && is_right();
  });
}

TEST_F(new_process, a_failed_kernel_ends_the_wait_with_an_error) {
  expect_in_a_new_process([] {
    const wf::device_array<float> small(1);
    const std::string message = message_of<wf::cuda_error>([&] { return wf::sum(wf::span(small.data(), 1L << 36)); });
    return message.find("cudaErrorIllegalAddress") != std::string::npos;
  });
}

}  // namespace
}  // namespace support
