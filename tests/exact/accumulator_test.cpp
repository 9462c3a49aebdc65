// The long accumulator, in each shape of digit that a back end uses.
#include "support/placed.hpp"
#include "warpfold/exact/number.hpp"

namespace support {
namespace {

namespace exact = warpfold::exact;

template <class T>
T rounded(const exact::accumulator<T>& sum) {
  if (sum.non_finite_sum() != 0) return exact::convert<T>(sum.non_finite_sum());
  std::vector<long> workspace(exact::workspace_words(sum.digit_limbs));
  long* unused = workspace.data();
  return exact::round_to<T>(exact::number<exact::solo>::of(&unused, sum));
}

/// Adds digits straight to their limbs, and checks what a narrow cell relies on.
template <class T, int Spacing, int DigitBits>
struct checked_table {
  using cutter = exact::digit_cutter<Spacing, DigitBits>;
  exact::accumulator<T> sum{};

  void add_digit(int row, long digit) {
    const int limb = row / cutter::rows_per_limb;
    ASSERT_LE(std::abs(digit), 1L << DigitBits);
    ASSERT_TRUE(row >= 0 && limb < sum.size && limb != sum.digit_limbs - 1);
    sum.limbs[limb] += digit * (1L << row % cutter::rows_per_limb * Spacing);
  }
};

template <class T, int Spacing, int DigitBits>
void expect_any_split_is_exact() {
  using table = checked_table<T, Spacing, DigitBits>;
  generator<T> make(11);
  for (int round = 0; round < 3000; ++round) {
    const vectors<T> data = make.any(make.between(0, 40));
    table products[2];
    table values;
    for (std::size_t i = 0; i < data.a.size(); ++i) {
      table::cutter::cut(products[make.between(0, 1)], data.a[i], data.b[i]);
      table::cutter::cut(values, data.a[i]);
    }
    products[0].sum.merge(products[1].sum);
    ASSERT_EQ(exactly(rounded(products[0].sum)), exactly(oracle::dot(data.a, data.b))) << "round " << round;
    ASSERT_EQ(exactly(rounded(values.sum)), exactly(oracle::sum(data.a))) << "round " << round;
  }
}

TEST(accumulator, any_split_of_the_terms_gives_the_exact_result) {
  expect_any_split_is_exact<float, 8, 16>();
  expect_any_split_is_exact<double, 16, 16>();
  expect_any_split_is_exact<double, 32, 32>();
}

TEST(accumulator, holds_2_to_the_63_of_the_largest_products) {
  for_both_floats([](auto type) {
    using T = decltype(type);
    constexpr T largest = std::numeric_limits<T>::max();
    const auto many = [](T factor) {
      exact::accumulator<T> sum{};
      exact::digit_cutter<32, 32>::cut(sum, largest, factor);
      for (int doubling = 0; doubling < 63; ++doubling) sum.merge(sum);
      return sum;
    };
    exact::accumulator<T> sum = many(-largest);
    EXPECT_EQ(rounded(sum), -std::numeric_limits<T>::infinity());
    exact::digit_cutter<32, 32>::cut(sum, T{3});
    sum.merge(many(largest));
    EXPECT_EQ(rounded(sum), 3);
  });
}

}  // namespace
}  // namespace support
