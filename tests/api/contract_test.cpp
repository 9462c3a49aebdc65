// The contract's rules, with the answers written out, by every route.
#include <array>

#include "support/placed.hpp"

namespace support {
namespace {

using contract = route_test;
INSTANTIATE_TEST_SUITE_P(, contract, route_test::routes(), route_test::name);

template <class T>
struct expect {
  using values = std::vector<T>;
  static constexpr T infinity = std::numeric_limits<T>::infinity();
  static constexpr T nan = std::numeric_limits<T>::quiet_NaN();
  static constexpr T largest = std::numeric_limits<T>::max();
  static constexpr T least = std::numeric_limits<T>::denorm_min();
  static constexpr T epsilon = std::numeric_limits<T>::epsilon();

  /// In every order, side by side and far enough apart to meet only in a late merge.
  static void sum(const values& x, T result) {
    std::vector<int> order(x.size());
    std::iota(order.begin(), order.end(), 0);
    do {
      for (const std::size_t gap : {1, 3001, 70'001}) {
        values spaced(x.size() * gap, -T{0});
        for (std::size_t i = 0; i < x.size(); ++i) spaced[i * gap] = x[order[i]];
        EXPECT_EQ(exactly(calls<T>::sum(via(), placed(via(), spaced).in())), exactly(result))
            << testing::PrintToString(x) << " with gap " << gap;
      }
    } while (std::next_permutation(order.begin(), order.end()));
  }

  static void dot(const values& a, const values& b, T result) {
    EXPECT_EQ(exactly(calls<T>::dot(via(), placed(via(), a).in(), placed(via(), b).in())), exactly(result))
        << testing::PrintToString(a) << " . " << testing::PrintToString(b);
  }

  static void extremes(values x, T min, T max) {
    for (int pass = 0; pass < 2; ++pass, std::reverse(x.begin(), x.end())) {
      EXPECT_EQ(exactly(calls<T>::min(via(), placed(via(), x).in())), exactly(min)) << testing::PrintToString(x);
      EXPECT_EQ(exactly(calls<T>::max(via(), placed(via(), x).in())), exactly(max)) << testing::PrintToString(x);
    }
  }

  static route via() { return route_test::GetParam(); }
};

TEST_P(contract, cancellation_loses_nothing) {
  expect<float>::sum({1e30F, 1, -1e30F}, 1);
  expect<double>::sum({1e300, 1, -1e300}, 1);
}

TEST_P(contract, no_intermediate_overflow_shows) {
  expect<float>::sum({3e38F, 3e38F, -3e38F}, 3e38F);
  for_both_floats([](auto type) {
    using e = expect<decltype(type)>;
    e::sum({e::largest, e::largest, -e::largest}, e::largest);
    e::sum({-e::largest, -e::largest, e::largest}, -e::largest);
    e::dot({e::largest, e::largest, 3}, {e::largest, -e::largest, 5}, 15);
    e::dot({-e::largest, 1}, {2, e::largest}, -e::largest);
  });
}

TEST_P(contract, a_true_overflow_rounds_to_infinity) {
  for_both_floats([](auto type) {
    using T = decltype(type);
    using e = expect<T>;
    const T half_ulp = (e::largest - std::nextafter(e::largest, T{0})) / 2;
    e::sum({e::largest, half_ulp}, e::infinity);
    e::sum({e::largest, half_ulp, -e::least}, e::largest);
    e::sum({-e::largest, -half_ulp}, -e::infinity);
    e::dot({e::largest}, {-e::largest}, -e::infinity);
  });
}

TEST_P(contract, rounds_once_with_ties_to_even) {
  expect<float>::sum({1, 0x1p-24F, 0x1p-100F}, 1 + 0x1p-23F);
  for_both_floats([](auto type) {
    using e = expect<decltype(type)>;
    e::sum({1, e::epsilon / 2}, 1);
    e::sum({1 + e::epsilon, e::epsilon / 2}, 1 + 2 * e::epsilon);
    e::sum({1, e::epsilon / 2, e::least}, 1 + e::epsilon);
    e::dot({1, e::epsilon / 2, e::least}, {1, 1, e::least}, 1 + e::epsilon);
    e::dot({1 + e::epsilon, e::epsilon / 2, e::least}, {1, 1, -e::least}, 1 + e::epsilon);
    e::dot({1 + e::epsilon, -1}, {1 - e::epsilon, 1}, -e::epsilon * e::epsilon);
  });
}

TEST_P(contract, subnormals_count) {
  for_both_floats([](auto type) {
    using e = expect<decltype(type)>;
    e::sum({e::least, e::least, e::least}, 3 * e::least);
    e::dot({e::least, e::least}, {0.5, 0.5}, e::least);
    e::dot({e::least}, {0.5}, 0);
    e::dot({e::least, e::least}, {0.5, e::least}, e::least);
    e::dot({3 * e::least}, {0.5}, 2 * e::least);
    e::extremes({2 * e::least, e::least, 3 * e::least}, e::least, 3 * e::least);
  });
}

TEST_P(contract, only_a_rounded_zero_has_a_sign) {
  for_both_floats([](auto type) {
    using e = expect<decltype(type)>;
    e::sum({}, 0);
    e::dot({}, {}, 0);
    e::sum({-0.0, -0.0}, 0);
    e::sum({1, -1}, 0);
    e::sum({e::largest, e::least, -e::largest, -e::least}, 0);
    e::dot({-1}, {0}, 0);
    e::dot({e::least}, {-e::least}, -0.0);
    e::dot({e::least, 1, 1}, {-e::least, 1, -1}, -0.0);
    e::dot({e::least, e::least}, {-e::least, e::least}, 0);
  });
}

TEST_P(contract, infinities_and_nans_follow_ieee_on_the_exact_terms) {
  for_both_floats([](auto type) {
    using e = expect<decltype(type)>;
    e::sum({e::infinity, -e::largest, -e::largest}, e::infinity);
    e::sum({-e::infinity, e::largest, e::largest}, -e::infinity);
    e::sum({e::infinity, -e::infinity}, e::nan);
    e::sum({1, -e::nan}, e::nan);
    e::dot({0, 1}, {e::infinity, 1}, e::nan);
    e::dot({-e::least, e::largest}, {e::infinity, e::largest}, -e::infinity);
    e::dot({-e::infinity}, {-e::infinity}, e::infinity);
    e::dot({0}, {std::numeric_limits<decltype(type)>::signaling_NaN()}, e::nan);
  });
}

TEST_P(contract, min_and_max) {
  for_both_floats([](auto type) {
    using T = decltype(type);
    using e = expect<T>;
    e::extremes(std::vector<T>(10, e::infinity), e::infinity, e::infinity);
    e::extremes(std::vector<T>(10, -e::infinity), -e::infinity, -e::infinity);
    e::extremes({-0.0, 0.0}, -0.0, 0.0);
    const unsigned long lowest_nan = bits(e::infinity) + 1;
    const unsigned long highest_nan = bits(-T{0}) - 1;
    for (const unsigned long payload : {lowest_nan, highest_nan, lowest_nan | bits(-T{0}), highest_nan | bits(-T{0})}) {
      e::extremes({warpfold::copy_bits<T>(payload), e::infinity, -e::infinity}, e::nan, e::nan);
    }
    const input<T> empty(nullptr, 0);
    EXPECT_THROW(calls<T>::min(GetParam(), empty), std::invalid_argument);
    EXPECT_THROW(calls<T>::max(GetParam(), empty), std::invalid_argument);
  });
}

TEST_P(contract, an_integer_dot_never_wraps) {
  constexpr int low = std::numeric_limits<int>::min();
  constexpr int high = std::numeric_limits<int>::max();
  const auto dot = [](const std::vector<int>& a, const std::vector<int>& b) {
    const auto size = static_cast<long>(a.size());
    const answer made = reduce(GetParam(), {reduction::dot, int32}, {placed(GetParam(), a).in().data(), size, 1},
                               {placed(GetParam(), b).in().data(), size, 1});
    return made.failed == answer::failure::overflow ? warpfold::overflowed : static_cast<long>(made.bits);
  };
  EXPECT_EQ(dot({low, low, 1}, {low, low, -1}), std::numeric_limits<long>::max());
  EXPECT_EQ(dot({low, low}, {low, low}), warpfold::overflowed);
  EXPECT_EQ(dot({low, low, low, low}, {low, low, low, low}), warpfold::overflowed);  // 2^64 would wrap to 0
  EXPECT_EQ(dot({low, low, low}, {high, high, 2}), warpfold::overflowed);            // −2^63 is reserved
  EXPECT_EQ(dot({low, low, low, 1}, {high, high, 2, 1}), -std::numeric_limits<long>::max());

  std::vector<int> there_and_back(200'000, high);
  std::fill_n(there_and_back.begin(), 100'000, -high);
  there_and_back.back() -= 1;
  EXPECT_EQ(dot(there_and_back, std::vector<int>(200'000, high)), -high);
}

TEST_P(contract, subtract_may_overwrite_an_input) {
  for_both_floats([](auto type) {
    using T = decltype(type);
    const vectors<T> data = generator<T>(6).with_specials(100'003);
    for (const int target : {0, 1}) {
      std::array<placed<T>, 2> operands{placed(GetParam(), data.a, 1), placed(GetParam(), data.b, 1 + target)};
      calls<T>::subtract(GetParam(), operands[0].in(), operands[1].in(), operands[target].out());
      EXPECT_TRUE(same_elements(operands[target].read(), oracle::subtract(data.a, data.b)));
    }
  });
}

}  // namespace
}  // namespace support
