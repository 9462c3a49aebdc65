// The loops for rows on every instruction set. A process looks its loops up once, so each set gets a new one.
#include <hwy/targets.h>

#include <random>
#include <valarray>

#include "support/bits.hpp"
#include "support/oracle.hpp"
#include "warpfold/warpfold.hpp"

namespace support {
namespace {

template <class T>
void check_columns(long lines, long columns) {
  std::mt19937 random(columns);
  std::vector<T> values(lines * columns);
  std::valarray<bool> mask(values.size());
  for (T& x : values) x = std::normal_distribution<T>()(random);
  for (bool& kept : mask) kept = random() % 4 != 0;

  std::vector<T> turned;
  std::vector<T> squares;
  std::vector<T> kept_sums;
  std::vector<std::int64_t> largest;
  for (long column = 0; column < columns; ++column) {
    std::vector<T> all;
    std::vector<T> kept;
    for (std::size_t i = column; i < values.size(); i += columns) {
      all.push_back(values[i]);
      if (mask[i]) kept.push_back(values[i]);
    }
    turned.insert(turned.end(), all.begin(), all.end());
    squares.push_back(oracle::dot(all, all));
    kept_sums.push_back(oracle::sum(kept));
    largest.push_back(std::max_element(all.begin(), all.end()) - all.begin());
  }

  const auto x = wf::matrix(values.data(), lines, columns);
  std::vector<T> found(columns);
  wf::dot(x, x, found, wf::axis(0));
  EXPECT_TRUE(same_elements(found, squares));
  wf::sum(x, found, wf::axis(0), wf::where(wf::matrix(std::begin(mask), lines, columns)));
  EXPECT_TRUE(same_elements(found, kept_sums));
  std::vector<std::int64_t> indices(columns);
  wf::argmax(x, indices, wf::axis(0));
  EXPECT_EQ(indices, largest);
  wf::accumulator<T> total(columns);
  total.add_dot(x, x, wf::axis(0));
  for (long column = 0; column < columns; ++column)
    EXPECT_EQ(exactly(total[column].result()), exactly(squares[column]));
  found.resize(values.size());
  wf::transpose(x, wf::tensor(found.data(), {columns, lines}));
  EXPECT_TRUE(same_elements(found, turned));
}

[[noreturn]] void check_and_exit(std::int64_t target) {
  hwy::SetSupportedTargetsForTest(target);
  for (const auto& [lines, columns] : {std::pair(2053, 3), {2053, 19}, {9, 531}, {101, 37}}) {
    check_columns<float>(lines, columns);
    check_columns<double>(lines, columns);
  }
  std::exit(testing::Test::HasFailure() ? 1 : 0);
}

TEST(cpu, every_instruction_set_gives_columns_the_same_bits) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  for (const auto target : hwy::SupportedAndGeneratedTargets())
    EXPECT_EXIT(check_and_exit(target), testing::ExitedWithCode(0), "") << hwy::TargetName(target);
}

}  // namespace
}  // namespace support
