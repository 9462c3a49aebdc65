// Bins, filled to the limits of their count and their capacity.
#include "warpfold/exact/bins.hpp"

#include <gtest/gtest.h>

#include "support/oracle.hpp"

namespace warpfold::exact {
namespace {

/// Each level in turn takes the most that it can, of one sign and with the lowest bit set.
template <int Levels, int CountBits>
void check_limits(int top, double sign) {
  using sum = binned_sum<double, double, 1, Levels, CountBits>;
  const int unit = top - sum::capacity;
  ASSERT_TRUE(sum::holds({top, unit}));
  ASSERT_FALSE(sum::holds({top, unit - 1}));
  for (int level = 0; level < Levels; ++level) {
    const int most = top - level * (52 - CountBits);
    const double large = sign * (std::ldexp(1, most) - std::ldexp(1, std::max(most - 53, unit)));
    std::vector<double> terms((1 << CountBits) - 2, large);
    terms.insert(terms.end(), {sign * std::ldexp(1, top), sign * std::ldexp(1, unit)});
    sum bins;
    for (int i = 0; i < sum::size; ++i) bins.bin(i) = sum::pivot(top, i);
    for (const double term : terms) bins.include(term);
    for (int i = 0; i < sum::size; ++i) terms.insert(terms.end(), {sum::pivot(top, i), -bins.bin(i)});
    EXPECT_EQ(oracle::sum(terms), 0) << Levels << " levels, " << level << ", below 2^" << top;
  }
}

TEST(bins, lose_nothing_at_their_limits) {
  for (const int top : {-700, 0, 1000}) {
    for (const double sign : {-1, 1}) {
      check_limits<1, 8>(top, sign);
      check_limits<2, 8>(top, sign);
      check_limits<2, 10>(top, sign);
      check_limits<4, 10>(top, sign);
    }
  }
}

}  // namespace
}  // namespace warpfold::exact
