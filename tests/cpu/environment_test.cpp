// The CPU's results do not depend on its instruction set, its threads, or the state of the caller.
#include <hwy/targets.h>
#include <omp.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <thread>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "cpu/program.hpp"
#include "cpu/tuning.hpp"
#include "support/placed.hpp"
#include "warpfold/warpfold.hpp"

namespace support {
namespace {

/// Runs an operation through a new program, which looks its loops up afresh.
template <class Reducer, class T, int... Slot>
T reduce_afresh(const vectors<T>& data) {
  const wf::cpu::program program(wf::call::reduction_of<Reducer, wf::ops::operand<Slot, T>...>::shared_plan().what);
  const wf::call::view operands[] = {wf::call::view_of(data.a), wf::call::view_of(data.b)};
  T result{};
  program.run(operands, static_cast<long>(data.a.size()), &result);
  return result;
}

TEST(cpu, every_instruction_set_gives_the_same_bits) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    for_both_floats([](auto type) {
      using T = decltype(type);
      generator<T> make(12);
      for (int round = 0; round < 600 && !HasFailure(); ++round) {
        const vectors<T> data = make.any(make.between(1, round % 10 == 0 ? 3000 : 100));
        EXPECT_EQ(exactly(reduce_afresh<wf::ops::dot, T, 0, 1>(data)), exactly(oracle::dot(data.a, data.b)));
        EXPECT_EQ(exactly(reduce_afresh<wf::ops::sum, T, 0>(data)), exactly(oracle::sum(data.a)));
        EXPECT_EQ(exactly(reduce_afresh<wf::ops::min, T, 0>(data)), exactly(oracle::min(data.a)));
      }
    });
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(cpu, every_thread_count_gives_the_same_bits) {
  const int usual = omp_get_max_threads();
  generator<double> make(13);
  for (const int threads : {1, 2, 3, 7}) {
    omp_set_num_threads(threads);
    expect_exact(route::cpu, make.ordinary(120'001));
    expect_exact(route::cpu, make.cancelling(120'001));
  }
  omp_set_num_threads(usual);
}

TEST(cpu, a_call_that_is_dealt_out_in_pieces_takes_each_element_once) {
  std::vector<double> x(wf::cpu::tuning::dealt_from_bytes / sizeof(double) + 12'345);
  std::iota(x.begin(), x.end(), 1);
  const double last = x.back();
  EXPECT_EQ(wf::sum(x), last * (last + 1) / 2);
  wf::subtract(x, std::vector<double>(x.size(), 1), x);
  EXPECT_EQ(wf::sum(x), last * (last - 1) / 2);
  x.insert(x.begin(), {0x1p200, 0x1p100});
  x.insert(x.end(), {-0x1p100, -0x1p200});
  EXPECT_EQ(wf::sum(x), last * (last - 1) / 2);
}

/// Another rounding, traps on, and on x86 flush-to-zero.
void spoil_environment() {
  std::fesetround(FE_DOWNWARD);
  feenableexcept(FE_INVALID | FE_OVERFLOW);
#ifdef __x86_64__
  _mm_setcsr(_mm_getcsr() | 0x8040);
#endif
}

TEST(cpu, the_callers_floating_point_state_is_ignored_and_kept) {
  generator<float> make(14);
  for (const auto& data : {make.spread(100'000, -149, -120), make.near_tie(100'000), make.spread(100'000, -60, 127)}) {
    const std::vector<float> ones(data.a.size(), 1);
    std::vector<float> difference(data.a.size());
#pragma omp parallel
    spoil_environment();
    const float sum = wf::sum(data.a);
    const float dot = wf::dot(data.a, ones);
    wf::subtract(data.a, data.b, wf::span(difference.data(), difference.size()));
    const volatile float one = 1;
    const volatile float rounded = one - 0x1p-30F;
#pragma omp parallel
    std::fesetenv(FE_DFL_ENV);

    EXPECT_LT(rounded, 1) << "the caller's rounding was not restored";
    EXPECT_EQ(exactly(sum), exactly(oracle::sum(data.a)));
    EXPECT_EQ(exactly(dot), exactly(sum));
    EXPECT_TRUE(same_elements(difference, oracle::subtract(data.a, data.b)));
  }
}

TEST(cpu, many_threads_may_call_at_once) {
  const vectors<float> data = generator<float>(15).cancelling(200'000);
  const float expected = oracle::dot(data.a, data.b);
  std::vector<std::thread> callers(4);
  for (std::thread& caller : callers) {
    caller = std::thread([&] {
      for (int round = 0; round < 5; ++round) EXPECT_EQ(wf::dot(data.a, data.b), expected);
    });
  }
  for (std::thread& caller : callers) caller.join();
}

TEST(cpu, a_forked_child_can_use_threads) {
  const std::vector<float> ones(1'000'000, 1);
  int started = 0;
#pragma omp parallel reduction(+ : started)
  ++started;  // by the parent's own code, before it has called the library
  ASSERT_GT(started, 0);
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    _exit(wf::sum(wf::span(ones.data(), ones.size())) == 1e6 ? 0 : 1);
  }
  int outcome = -1;
  waitpid(child, &outcome, 0);
  EXPECT_EQ(outcome, 0);
}

TEST(cpu, the_dot_of_2_to_the_30_ones_keeps_growing) {
  // One megabyte of ones, mapped over and over.
  constexpr long piece = 1 << 20;
  constexpr long count = 1L << 30;
  const std::vector<float> ones(piece / sizeof(float), 1);
  const int file = memfd_create("ones", 0);
  ASSERT_EQ(write(file, ones.data(), piece), piece);
  auto* all =
      static_cast<char*>(mmap(nullptr, 4 * count, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  for (long at = 0; at < 4 * count; at += piece)
    ASSERT_EQ(mmap(all + at, piece, PROT_READ, MAP_SHARED | MAP_FIXED, file, 0), all + at);
  const wf::span x(reinterpret_cast<const float*>(all), count);
  EXPECT_EQ(wf::dot(x, x), 0x1p30F);
  munmap(all, 4 * count);
  close(file);
}

}  // namespace
}  // namespace support
