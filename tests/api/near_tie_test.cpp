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

TEST_P(near_ties, quotients_and_roots_round_once) {
  std::mt19937_64 engine(33);
  const auto below = [&](long limit) { return static_cast<int>(engine() % limit); };
  for (const reduction kind : {reduction::mean, reduction::var, reduction::std, reduction::norm_2, reduction::cosine}) {
    if (kind == reduction::cosine && !of.is_float()) continue;
    for (int round = 0; round < 40 && !HasFailure(); ++round) {
      request what(kind, of);
      // An int32 is too short to put a root on a midpoint of doubles with a few elements.
      if (of == int32) what.result = float16;
      if (kind == reduction::var || kind == reduction::std) what.ddof = 2L * below(3);
      const int precision = what.result.precision;
      const wide midpoint = ((wide{1} << precision) + engine() % (7UL << (precision - 3))) | 1;
      const long n = 2L * (20 + below(round % 10 == 0 && of.size > 2 && of != int32 ? 30'000 : 100));
      const int room = of == float16 ? 12 : of == int32 ? 3 : of == int64 || n > 300 ? 0 : 57 - precision;
      const int shift = below(room + 1);
      if (n > 300 && ((of == int64 && kind == reduction::mean) || (precision == 53 && kind == reduction::std)))
        continue;

      // Any power of two keeps the tie, while the elements stay in range and the result stays normal.
      const int size = precision + shift + 18;
      const int reach = of.highest - size;
      const int scale = !of.is_float()  ? 0
                        : of == float16 ? (kind == reduction::var ? -8 : -18)
                                        : (below(2L * reach) - reach) / (kind == reduction::var ? 3 : 1);
      unsigned long results[3];
      for (const int hair : {-1, 0, 1}) {
        vectors<real> data = tie_maker(what, midpoint, shift)(n, hair);
        const int sign = round % 2 == 0 ? 1 : -1;
        for (real& x : data.a) x = sign * std::ldexp(x, scale);
        for (real& x : data.b) x = std::ldexp(x, of == float16 ? -12 : scale / 2);
        std::mt19937 twins[2];
        std::shuffle(data.a.begin(), data.a.end(), twins[0]);
        std::shuffle(data.b.begin(), data.b.end(), twins[1]);
        results[hair + 1] = trial(via, of, data).expect_exact(what).bits;
      }
      EXPECT_EQ(results[2], results[0] + 1) << what.name() << " is not near a tie in round " << round;
      EXPECT_EQ(results[1] % 2, 0);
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
