// Five exercises through their own entry points, bit for bit and on harder data than the judge's.
#include <cfloat>

#include "entry_points.hpp"
#include "support/placed.hpp"

namespace support {
namespace {

using problems = gpu_test;
using floats = std::vector<float>;
constexpr route gpu = route::gpu_waiting;

void expect_solved(const vectors<float>& data, float dot, float min, const floats& difference) {
  const int n = static_cast<int>(data.a.size());
  SCOPED_TRACE(n);
  placed<float> a(gpu, data.a);
  placed<float> b(gpu, data.b, n % 2);
  placed<float> result(gpu, {FLT_MAX});
  solve_dot(a.in().data(), b.in().data(), result.out().data(), n);
  EXPECT_EQ(exactly(result.read()[0]), exactly(dot));
  solve_min(a.in().data(), result.out().data(), n);
  EXPECT_EQ(exactly(result.read()[0]), exactly(min));

  placed<float> solved(gpu, floats(n, 77));
  placed<float> launched(gpu, floats(n, 77));
  solve_subtract(a.in().data(), b.in().data(), solved.out().data(), n);
  launch_vector_sub(a.in().data(), b.in().data(), launched.out().data(), n, 256);
  EXPECT_TRUE(same_elements(solved.read(), difference));
  EXPECT_TRUE(same_elements(launched.read(), difference));
}

TEST_F(problems, awkward_sizes) {
  generator<float> make(18);
  for (const int n : {1, 255, 256, 257, 1023, 1025, 4096, 16'385, 100'003, 1'000'000}) {
    for (const auto& data : {make.ordinary(n), make.cancelling(n)}) {
      expect_solved(data, oracle::dot(data.a, data.b), oracle::min(data.a), oracle::subtract(data.a, data.b));
    }
  }
}

TEST_F(problems, subtract_writes_nothing_for_a_count_below_one) {
  placed<float> x(gpu, floats(300, 1));
  for (const int n : {0, -1}) solve_subtract(x.in().data(), x.in().data(), x.out().data(), n);
  EXPECT_EQ(x.read(), floats(300, 1));
}

TEST_F(problems, dot_partials_takes_any_block_size) {
  generator<float> make(19);
  for (const int block : {256, 1, 7, 33, 100, 1000, 1024}) {
    const int n = block == 256 ? 4096 : 3 * block + 2;
    const vectors<float> data = make.spread(n, -30, 30);
    floats expected;
    for (int first = 0; first < n; first += block) {
      const auto part = [&](const floats& all) {
        return floats(all.begin() + first, all.begin() + std::min(n, first + block));
      };
      expected.push_back(oracle::dot(part(data.a), part(data.b)));
    }
    placed<float> sums(gpu, floats(expected.size(), 77));
    launch_dot_product(placed(gpu, data.a).in().data(), placed(gpu, data.b).in().data(), sums.out().data(), n, block);
    EXPECT_TRUE(same_elements(sums.read(), expected)) << block;
  }
}

TEST_F(problems, dot_int_equals_the_hosts_sum) {
  generator<float> make(20);
  std::vector<int> a(16'384);
  std::vector<int> b(16'384);
  for (int& digit : a) digit = make.between(0, 9);
  for (int& digit : b) digit = make.between(0, 9);
  placed<long long> result(gpu, {77});
  solve_dot_int(placed(gpu, a).in().data(), placed(gpu, b).in().data(), result.out().data(), 16'384);
  EXPECT_EQ(result.read()[0], std::inner_product(a.begin(), a.end(), b.begin(), 0LL));
}

}  // namespace
}  // namespace support
