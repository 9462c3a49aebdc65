// The first pass on the CPU: its bounds hold, it settles ordinary data, and it gives up on the rest.
#include "cpu/loops.hpp"
#include "support/placed.hpp"

namespace support {
namespace {

/// The first pass's dot, if it proves one.
template <class T>
std::optional<T> first_pass(const vectors<T>& data) {
  const auto loops = warpfold::cpu::find_reducer("dot", &warpfold::call::dtype_of<T>);
  const void* values[] = {data.a.data(), data.b.data()};
  warpfold::cpu::any_state state{};
  loops.start(state);
  loops.fold(state, values, static_cast<long>(data.a.size()));
  T result{};
  return loops.finish(state, &result) ? std::optional(result) : std::nullopt;
}

TEST(enclosure, settles_ordinary_data_exact_ties_and_exact_zeros) {
  for_both_floats([](auto type) {
    using T = decltype(type);
    generator<T> make(8);
    for (int round = 0; round < 20; ++round) {
      EXPECT_TRUE(first_pass(make.ordinary(1000)));
      EXPECT_TRUE(first_pass(make.integers(1000)));
    }
    EXPECT_EQ(first_pass<T>({{1, std::numeric_limits<T>::epsilon() / 2}, {1, 1}}), 1);
    EXPECT_EQ(first_pass<T>({{3, -3}, {1, 1}}), 0);
  });
}

TEST(enclosure, leaves_cancelling_data_to_the_exact_pass) {
  for_both_floats([](auto type) {
    const auto data = generator<decltype(type)>(9).cancelling(1000);
    EXPECT_FALSE(first_pass(data));
    expect_exact(route::cpu, data);
  });
}

/// Sweeps the cancellation through the range where the verdict changes, which is where a slack bound shows.
TEST(enclosure, is_right_whenever_it_decides) {
  for_both_floats([](auto type) {
    using T = decltype(type);
    generator<T> make(10);
    int decided = 0;
    constexpr int rounds = 20'000;
    for (int round = 0; round < rounds; ++round) {
      const int base = round % 2 == 0 ? 0 : make.between(generator<T>::lowest / 2, generator<T>::highest / 2 - 20);
      const int excess = base + make.between(0, std::numeric_limits<T>::digits);
      const auto data = make.hidden(make.spread(3, base - 4, base), make.between(3, 70), base - 20, excess);
      if (const auto result = first_pass(data)) {
        ++decided;
        ASSERT_EQ(exactly(*result), exactly(oracle::dot(data.a, data.b))) << "round " << round;
      }
    }
    EXPECT_GT(decided, rounds / 4);
    EXPECT_LT(decided, rounds * 9 / 10);
  });
}

}  // namespace
}  // namespace support
