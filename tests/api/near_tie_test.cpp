// Quotients and roots that lie on the midpoint of two floats, or as near to it as integers allow.
#include "support/checking.hpp"

namespace support {
namespace {

using wide = warpfold::uint128;

/// Builds operands of integers whose result is midpoint × 2^shift, less or plus a hair.
class tie_maker {
 public:
  tie_maker(const request& what, wide midpoint, int shift) : what_(what), midpoint_(midpoint), shift_(shift) {}

  /// `n` is even, as is ddof. `hair` is −1, 0 or 1, and the result rises with it.
  [[nodiscard]] vectors<real> operator()(long n, int hair) const {
    const wide value = midpoint_ << shift_;
    const wide half_freedom = (n - what_.ddof) / 2;
    vectors<real> made;
    switch (what_.kind) {
      case reduction::mean: made.a = parts(value * n + hair); break;
      case reduction::norm_2: made.a = roots(value * value + hair); break;
      case reduction::var: made.a = mirrored(roots(value * half_freedom + hair)); break;
      case reduction::std: made.a = mirrored(roots(value * value * half_freedom + hair)); break;
      default: made = at_an_angle(hair);
    }
    EXPECT_LE(std::max(made.a.size(), made.b.size()), n);
    made.a.resize(n);
    made.b.resize(n);
    return made;
  }

 private:
  /// The greatest integer up to x that the element type holds.
  [[nodiscard]] wide held(wide x) const {
    const int digits = what_.of.is_float() ? what_.of.precision : what_.of.highest + 1;
    int dropped = 0;
    while (x >> dropped >> digits != 0) ++dropped;
    return x >> dropped << dropped;
  }

  [[nodiscard]] reals parts(wide sum) const {
    reals made;
    for (; sum != 0; sum -= held(sum)) made.push_back(static_cast<real>(held(sum)));
    return made;
  }

  [[nodiscard]] reals roots(wide sum_of_squares) const {
    reals made;
    while (sum_of_squares != 0) {
      auto root = static_cast<wide>(std::sqrt(static_cast<real>(sum_of_squares)));
      while (root * root > sum_of_squares) --root;
      made.push_back(static_cast<real>(held(root)));
      sum_of_squares -= held(root) * held(root);
    }
    return made;
  }

  static reals mirrored(const reals& half) {
    reals made = half;
    for (const real x : half) made.push_back(-x);
    return made;
  }

  /// a is four ones, and b has the norm 2^(precision + shift): the cosine is midpoint / 2^(precision + 1).
  [[nodiscard]] vectors<real> at_an_angle(int hair) const {
    vectors<real> made{reals(4, 1), {}};
    wide rest = (wide{1} << 2 * (what_.result.precision + shift_)) - hair;
    for (int i = 0; i < 4; ++i) {
      const wide part = (midpoint_ + i) / 4 << shift_;
      made.b.push_back(static_cast<real>(part));
      rest -= part * part;
    }
    for (const real x : roots(rest)) made.b.push_back(x);
    return made;
  }

  request what_;
  wide midpoint_;
  int shift_;
};

using near_ties = typed_test;
INSTANTIATE_TEST_SUITE_P(, near_ties, typed_test::cases(), typed_test::name);

/// Random sizes for one tie, which keep every operand in its type's range.
struct tie_plan {
  tie_plan(reduction kind, const type& of, bool long_one, std::mt19937_64& engine) : what(kind, of) {
    const auto below = [&](long limit) { return static_cast<int>(engine() % limit); };
    // An int32 is too short to put a root on a midpoint of doubles with a few elements.
    if (of == int32) what.result = float16;
    if (kind == reduction::var || kind == reduction::std) what.ddof = 2L * below(3);
    const int precision = std::max(what.result.precision, 3);
    midpoint = ((wide{1} << precision) + engine() % (7UL << (precision - 3))) | 1;

    // The count multiplies what the maker must hold in 128 bits, and what an element must.
    const bool may_be_long = of == float32 || (of.size == 8 && kind != reduction::mean && kind != reduction::std);
    n = 2L * (20 + below(long_one && may_be_long ? 30'000 : 100));
    shift = n > 300 ? 0 : below(1 + most_shift(of));

    // Any power of two keeps the tie, while the elements stay in range and the result stays normal.
    if (of == float16) {
      scale_a = kind == reduction::var ? -8 : -18;
      scale_b = -12;
    } else if (of.is_float()) {
      const int reach = of.highest - (precision + shift + 18);
      scale_a = (below(2L * reach) - reach) / (kind == reduction::var ? 3 : 1);
      scale_b = scale_a / 2;
    }
  }

  static int most_shift(const type& of) {
    if (of.is_float()) return of == float16 ? 12 : 57 - of.precision;
    return of == int32 ? 3 : 0;
  }

  [[nodiscard]] vectors<real> operands(int hair, int sign) const {
    vectors<real> data = tie_maker(what, midpoint, shift)(n, hair);
    for (real& x : data.a) x = sign * std::ldexp(x, scale_a);
    for (real& x : data.b) x = std::ldexp(x, scale_b);
    std::shuffle(data.a.begin(), data.a.end(), std::mt19937());
    std::shuffle(data.b.begin(), data.b.end(), std::mt19937());
    return data;
  }

  request what;
  wide midpoint;
  long n;
  int shift;
  int scale_a = 0;
  int scale_b = 0;
};

TEST_P(near_ties, quotients_and_roots_round_once) {
  std::mt19937_64 engine(33);
  for (const reduction kind : {reduction::mean, reduction::var, reduction::std, reduction::norm_2, reduction::cosine}) {
    if (kind == reduction::cosine && !of.is_float()) continue;
    for (int round = 0; round < 40 && !HasFailure(); ++round) {
      const tie_plan plan(kind, of, round % 10 == 0, engine);
      const auto result = [&](int hair) {
        return trial(via, of, plan.operands(hair, 1 - round % 2 * 2)).expect_exact(plan.what).bits;
      };
      EXPECT_EQ(result(1), result(-1) + 1) << plan.what.name() << " is not near a tie in round " << round;
      EXPECT_EQ(result(0) % 2, 0);
    }
  }
}

using wide_ties = typed_test;
INSTANTIATE_TEST_SUITE_P(, wide_ties, typed_test::float_cases(), typed_test::name);

/// The hair is the least value there is, beside the greatest: every limb of the sums takes part.
TEST_P(wide_ties, a_hair_at_the_far_end_of_the_range_decides) {
  for (const reduction kind : {reduction::mean, reduction::std, reduction::norm_2, reduction::cosine}) {
    const request what(kind, of);
    // Its tie rounds down, and the cosine's up.
    const wide midpoint = (wide{1} << of.precision) + (kind == reduction::cosine ? 3 : 1);
    vectors<real> data = tie_maker(what, midpoint, 0)(64, 0);
    for (reals* each : {&data.a, &data.b}) {
      for (real& x : *each) x = std::ldexp(x, of.highest - of.precision - 7);
    }
    const unsigned long tie = trial(via, of, data).expect_exact(what).bits;
    data.a[62] = std::ldexp(1.0L, of.lowest());
    data.b[63] = data.a[62];
    EXPECT_NE(trial(via, of, data).expect_exact(what).bits, tie) << what.name();
  }
}

}  // namespace
}  // namespace support
