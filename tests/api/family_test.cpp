// Every reduction of every type against the oracle, bit for bit, by every route.
#include "support/checking.hpp"

namespace support {
namespace {

using family = typed_test;
INSTANTIATE_TEST_SUITE_P(, family, typed_test::cases(), typed_test::name);

TEST_P(family, every_kind_of_data) {
  any_data make(30, of);
  for (int round = 0; round < 500 && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    const int n = round < 70 ? round : make.between(1, round % 100 == 0 ? 200'000 : round % 10 == 0 ? 12'000 : 700);
    const int offset = round % 2 == 0 ? 0 : make.between(1, 64);
    trial(via, of, make(n), {}, {{offset}, {round % 3 == 0 ? 0 : offset}, {}}).expect_all_exact();
  }
}

TEST_P(family, every_stride) {
  any_data make(31, of);
  const long strides[] = {-1, 1, 2, -3, 0, 37};
  for (int round = 0; round < 108 && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    const spacing a{round % 5, strides[round % 6]};
    const spacing b{round % 3, strides[round / 6 % 6]};
    vectors<real> data = make(make.between(1, round % 19 == 0 ? 70'000 : 3000));
    if (a.stride == 0) data.a.assign(data.a.size(), real{data.a.back()});
    if (b.stride == 0) data.b.assign(data.b.size(), real{data.b.back()});
    trial(via, of, data, {}, {a, b, {}}).expect_all_exact();
  }
}

/// A few copies of `special`, with either sign if it is zero, among n of `usual`.
reals scattered(any_data& make, int n, real usual, real special, bool some_early) {
  reals x(n, usual);
  for (int left = make.between(2, 40); left > 0; --left) {
    const bool flipped = special == 0 && make.between(0, 1) == 0;
    x[make.between(0, some_early && left % 4 == 0 ? 70 : n - 1)] = flipped ? -special : special;
  }
  return x;
}

/// Equal values meet in every kind of merge: in one thread, among the loose elements, and across blocks.
TEST_P(family, the_first_of_equal_extremes_wins) {
  any_data make(32, of);
  for (int round = 0; round < 90 && !HasFailure(); ++round) {
    const int sizes[] = {300, 20'000, 150'000};
    const int n = sizes[round % 10 == 0 ? 2 : round % 2] + round;
    const real specials[] = {7, 0, NAN, HUGE_VALL};
    const real special = specials[of.is_float() ? round % 4 : round % 2];
    for (const int sign : {1, -1}) {
      const reals x = scattered(make, n, -sign, sign * special, round % 3 == 0);
      trial(via, of, {x, {}}, {}, {{round % 7, round % 5 == 0 ? -1 : 1}, {}, {}})
          .expect_exact({sign > 0 ? reduction::argmax : reduction::argmin, of});
    }
  }
}

/// Each element beats all before it.
TEST_P(family, sorted_data) {
  reals x(of.size == 2 ? 30'000 : 100'000);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = of.decode(of.size == 2 ? i : (1UL << (8 * of.size - 2)) + i);
  trial(via, of, {x, x}).expect_all_exact();
  std::reverse(x.begin(), x.end());
  trial(via, of, {x, x}).expect_all_exact();
}

}  // namespace
}  // namespace support
