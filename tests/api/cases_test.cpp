// The inputs on which array libraries are known to fail, with the answers written out, by every route.
#include "support/checking.hpp"

namespace support {
namespace {

constexpr real infinity = HUGE_VALL;
constexpr real nan = NAN;

class cases : public route_test {
 protected:
  /// The values and the result are first rounded to their types.
  static void expect(const request& what, reals a, real result, reals b = {}) {
    for (reals* each : {&a, &b}) {
      for (real& x : *each) x = what.of.is_float() ? oracle::rounded(x, what.of) : x;
    }
    const answer right = trial(GetParam(), what.of, {a, b}).expect_exact(what);
    EXPECT_EQ(right.bits, what.result.encode(what.result.is_float() ? oracle::rounded(result, what.result) : result))
        << what.name() << " of " << testing::PrintToString(a);
  }

  static real power(int exponent) { return std::ldexp(1.0L, exponent); }
};
INSTANTIATE_TEST_SUITE_P(, cases, route_test::routes(), route_test::name);

TEST_P(cases, squares_neither_overflow_nor_underflow) {
  expect({reduction::norm_2, float32}, {1e20, 1, 1}, 1e20);
  expect({reduction::norm_2, float32}, {3e-30, 4e-30}, 5e-30);
  expect({reduction::norm_2, float16}, {600, 800}, 1000);
  for (const type& of : float_types) {
    for (const real scale : {power(of.highest - 2), power(of.lowest())}) {
      expect({reduction::norm_2, of}, {3 * scale, -4 * scale}, 5 * scale);
      expect({reduction::std, of}, {3 * scale, -3 * scale}, 3 * scale);
      expect({reduction::mean, of}, {7 * scale, 7 * scale, 4 * scale}, 6 * scale);
      expect({reduction::cosine, of}, {3 * scale, 4 * scale}, 0.6L, {scale, 0});
    }
    expect({reduction::var, of}, {power(of.highest), 0}, infinity);
  }
  expect({reduction::norm_inf, int64}, {-power(63), 5}, power(63));
  expect({reduction::norm_1, int32}, {-power(31), -power(31)}, power(32));
}

TEST_P(cases, a_narrow_sum_keeps_growing) {
  expect({reduction::sum, float16}, reals(3000, 1), 3000);
  expect({reduction::sum, bfloat16}, reals(3008, 1), 3008);
  expect({reduction::mean, float16}, reals(100'000, 60'000), 60'000);
}

TEST_P(cases, a_narrow_result_is_rounded_once) {
  for (const type& of : float_types) {
    const real half_ulp = power(-of.precision);
    expect({reduction::sum, of}, {1, half_ulp}, 1);
    expect({reduction::sum, of}, {1, half_ulp, power(of.lowest())}, 1 + 2 * half_ulp);
    expect({reduction::sum, of}, {power(of.highest), 1, power(of.highest), -power(of.highest), -power(of.highest)}, 1);
  }
}

TEST_P(cases, a_variance_does_not_cancel) {
  for (const type& of : all_types) {
    const real mean = power(of.is_float() ? of.precision : of.highest) - 4;
    request sample(reduction::std, of);
    sample.ddof = 1;
    expect(sample, {mean - 1, mean, mean + 1}, 1);
    expect({reduction::var, of}, reals(1001, of.is_float() ? 0.1L : mean), 0);
  }
}

TEST_P(cases, a_cosine_stays_in_range) {
  for (const type& of : float_types) {
    reals x(84);
    std::iota(x.begin(), x.end(), 0);
    expect({reduction::cosine, of}, x, 1, x);
    expect({reduction::cosine, of}, {0.1, 0.2, 0.3}, -1, {-0.2, -0.4, -0.6});
    expect({reduction::cosine, of}, {0.1, 0.7}, 0, {-0.7, 0.1});
    expect({reduction::cosine, of}, {1, 2}, nan, {0, -0.0});
  }
}

TEST_P(cases, picking_an_element) {
  for (const type& of : all_types) {
    expect({reduction::argmax, of}, reals(20, 1), 0);
    expect({reduction::argmin, of}, {5, 3, 4, 3}, 1);
    const real top = of.is_float() ? infinity : power(of.highest + 1) - 1;
    const real bottom = of.is_float() ? -infinity : -power(of.highest + 1);
    expect({reduction::min, of}, reals(10, top), top);
    expect({reduction::max, of}, reals(10, bottom), bottom);
    expect({reduction::argmin, of}, reals(10, top), 0);
    expect({reduction::argmax, of}, reals(10, bottom), 0);
  }
  for (const type& of : float_types) {
    for (const reals& zeros : {reals{-0.0, 0.0}, reals{0.0, -0.0}}) {
      expect({reduction::min, of}, zeros, -0.0);
      expect({reduction::max, of}, zeros, 0.0);
      expect({reduction::argmin, of}, zeros, 0);
      expect({reduction::argmax, of}, zeros, 0);
    }
    expect({reduction::argmin, of}, {1, nan, nan, -infinity}, 1);
    expect({reduction::argmax, of}, {0, power(of.lowest()), 0}, 1);
  }
}

TEST_P(cases, too_few_elements) {
  for (const type& of : all_types) {
    for (const request& what : requests_for(of)) {
      const bool undefined =
          what.kind == reduction::cosine || (what.kind >= reduction::mean && what.kind <= reduction::std);
      if (what.kind < reduction::min) expect(what, {}, undefined ? nan : 0);
    }
    request sample(reduction::var, of);
    expect(sample, {3}, 0);
    sample.ddof = 1;
    expect(sample, {3}, nan);
    sample.ddof = 5;
    expect(sample, {3, 4}, nan);
  }
}

TEST_P(cases, infinities_and_signed_zeros) {
  for (const type& of : float_types) {
    expect({reduction::mean, of}, {-infinity, 1}, -infinity);
    expect({reduction::norm_2, of}, {-infinity, 1}, infinity);
    expect({reduction::norm_2, of}, {infinity, nan}, nan);
    expect({reduction::norm_inf, of}, {infinity, nan}, nan);
    expect({reduction::var, of}, {infinity, infinity}, nan);
    expect({reduction::cosine, of}, {infinity, 1}, nan, {1, 1});
    expect({reduction::mean, of}, {-0.0, -0.0}, 0);
    expect({reduction::norm_inf, of}, {-0.0}, 0);
    expect({reduction::mean, of}, {-power(of.lowest()), 0}, -0.0);
    expect({reduction::mean, of}, {-power(of.lowest()), -power(of.lowest()), 0}, -power(of.lowest()));
    expect({reduction::cosine, of}, {-power(of.lowest()), 100}, -0.0, {1, 0});
  }
}

TEST_P(cases, integers_never_wrap) {
  const real high = power(63) - 1;
  expect({reduction::sum, int64}, {high, high, -high}, high);
  expect({reduction::dot, int64}, {high, high, 3}, 15, {high, -high, 5});
  expect({reduction::mean, int64}, {high, high, high}, high);
  expect({reduction::sum, int32}, reals(5, -power(31)), -5 * power(31));
  for (const reals& x : {reals{high, 1}, reals{-high, -1}, reals(4, power(62))}) {
    EXPECT_EQ(trial(GetParam(), int64, {x, {}}).expect_exact({reduction::sum, int64}).failed,
              answer::failure::overflow);
  }
  // 2^128, which is zero in two words.
  const reals lows(4, -power(63));
  EXPECT_EQ(trial(GetParam(), int64, {lows, lows}).expect_exact({reduction::dot, int64}).failed,
            answer::failure::overflow);
}

TEST_P(cases, an_offset_view_is_as_good_as_a_copy) {
  const vectors<real> data = generator<real>(37, bfloat16).ordinary(1024);
  trial(GetParam(), bfloat16, data, {}, {{1}, {1}, {}}).expect_all_exact();
}

}  // namespace
}  // namespace support
