// Masks, skipped NaNs and result types, on every reduction and type, against the oracle.
#include "support/checking.hpp"

namespace support {
namespace {

using masks = typed_test;
INSTANTIATE_TEST_SUITE_P(, masks, typed_test::cases(), typed_test::name);

int size_for(int round, any_data& make) {
  return round < 4 ? round : make.between(1, round % 40 == 0 ? 150'000 : round % 5 == 0 ? 12'000 : 700);
}

TEST_P(masks, keep_only_their_elements) {
  any_data make(34, of);
  for (int round = 0; round < 200 && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    const vectors<real> data = make(size_for(round, make));
    const spacing all{round % 3 == 0 ? round % 11 : 0, round % 7 == 0 ? -1 : 1};
    const spacing mask = round % 4 == 1 ? spacing{round % 9, round % 8 == 1 ? -2 : 1} : all;
    trial(via, of, data, make.mask(data.a.size()), {all, all, mask}).expect_all_exact();
  }
}

using nan_functions = typed_test;
INSTANTIATE_TEST_SUITE_P(, nan_functions, typed_test::float_cases(), typed_test::name);

TEST_P(nan_functions, skip_the_nans) {
  any_data make(35, of);
  for (int round = 0; round < 160 && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    vectors<real> data = make(size_for(round, make));
    const reals numbers = make.mask(data.a.size());
    for (std::size_t i = 0; i < numbers.size(); ++i) data.a[i] = numbers[i] == 0 ? NAN : data.a[i];
    const bool masked = round % 3 == 0;
    trial known(via, of, data, masked ? std::optional(make.mask(data.a.size())) : std::nullopt,
                {{round % 5, round % 7 == 0 ? 2 : 1}, {}, {}});
    for (request what : requests_for(of)) {
      if (is_binary(what.kind) || (what.kind >= reduction::norm_1 && what.kind <= reduction::norm_inf)) continue;
      what.skips_nans = true;
      if (what.kind == reduction::var) what.ddof = 1;
      known.expect_exact(what);
    }
  }
}

class result_types : public typed_test {
 protected:
  void expect_exact_as(const type& result) {
    any_data make(36, of);
    for (int round = 0; round < 120 && !HasFailure(); ++round) {
      SCOPED_TRACE(round);
      trial known(via, of, make(size_for(round, make)), {}, {{round % 2}, {}, {}});
      for (request what : requests_for(of)) {
        if (what.kind >= reduction::argmin) continue;
        what.result = result;
        known.expect_exact(what);
      }
    }
  }
};
INSTANTIATE_TEST_SUITE_P(, result_types, typed_test::cases(), typed_test::name);

TEST_P(result_types, float16) { expect_exact_as(float16); }
TEST_P(result_types, bfloat16) { expect_exact_as(bfloat16); }
TEST_P(result_types, float32) { expect_exact_as(float32); }
TEST_P(result_types, float64) { expect_exact_as(float64); }

}  // namespace
}  // namespace support
