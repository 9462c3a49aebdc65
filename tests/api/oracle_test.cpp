// Generated inputs of every length and alignment against the oracle, bit for bit, by every route.
#include "support/placed.hpp"

namespace support {
namespace {

using generated = route_test;
INSTANTIATE_TEST_SUITE_P(, generated, route_test::routes(), route_test::name);

TEST_P(generated, every_length_to_300) {
  for_both_floats([](auto type) {
    generator<decltype(type)> make(1);
    for (int n = 0; n <= 300 && !HasFailure(); ++n) {
      expect_exact(GetParam(), make.ordinary(n));
      expect_exact(GetParam(), make.cancelling(n), n % 5, n % 5, n % 5);
    }
  });
}

TEST_P(generated, every_misalignment) {
  for_both_floats([](auto type) {
    generator<decltype(type)> make(2);
    for (int a = 0; a <= 32 && !HasFailure(); ++a) {
      for (int b = 0; b < 4; ++b) {
        const int n = b % 2 == 0 ? 700 + a : 5000 + a;
        expect_exact(GetParam(), make.ordinary(n), a, a + b, (a + b / 2) % 33);
        expect_exact(GetParam(), make.cancelling(n), a + b, a, a);
      }
    }
  });
}

TEST_P(generated, subtract_takes_any_strides) {
  const long strides[] = {1, -1, 3, -2, 0};
  constexpr long n = 5003;
  const vectors<float> data = generator<float>(23).ordinary(3 * n);
  placed<float> inputs[] = {{GetParam(), data.a}, {GetParam(), data.b}};
  const auto view = [](auto* first, long stride) {
    return warpfold::strided(first + (stride < 0 ? (1 - n) * stride : 0), n, stride);
  };
  for (int round = 0; round < 100; ++round) {
    const long steps[] = {strides[round % 5], strides[round / 5 % 5], strides[round / 25]};
    std::vector<float> expected(3 * n, 77);
    placed<float> out(GetParam(), expected);
    calls<float>::subtract(GetParam(), view(inputs[0].in().data(), steps[0]), view(inputs[1].in().data(), steps[1]),
                           view(out.out().data(), steps[2]));
    for (long i = 0; i < n; ++i) {
      view(expected.data(), steps[2]).data()[i * steps[2]] =
          view(data.a.data(), steps[0]).data()[i * steps[0]] - view(data.b.data(), steps[1]).data()[i * steps[1]];
    }
    ASSERT_TRUE(same_elements(out.read(), expected)) << testing::PrintToString(steps);
  }
}

TEST_P(generated, hard_cases) {
  for_both_floats([](auto type) {
    generator<decltype(type)> make(3);
    for (int round = 0; round < 1200 && !HasFailure(); ++round) {
      SCOPED_TRACE(round);
      const int n = make.between(1, round % 100 == 0 ? 150'000 : round % 10 == 0 ? 10'000 : 200);
      const auto data = round % 4 == 1 ? make.near_tie(n) : make.any(n);
      expect_exact(GetParam(), data, round % 3, round % 4, round % 2);
    }
  });
}

/// Tiles, blocks, threads and the choice of grid all change at a power of two, or at a multiple of one
/// by the number of multiprocessors. gpu/shape_test.cpp checks the boundaries of the GPU at hand.
TEST_P(generated, lengths_around_powers_of_two) {
  for_both_floats([](auto type) {
    generator<decltype(type)> make(4);
    for (int power = 512; power <= 1 << 17 && !HasFailure(); power *= 2) {
      for (const int n : {power - 1, power, power + 1, power + 127, power + 128}) {
        expect_exact(GetParam(), n % 2 == 0 ? make.ordinary(n) : make.cancelling(n));
      }
    }
  });
}

/// Sweeps the cancellation through the range where the first pass gives up. A slack bound shows there.
TEST_P(generated, at_the_limit_of_the_first_pass) {
  for_both_floats([](auto type) {
    using T = decltype(type);
    generator<T> make(21);
    for (int round = 0; round < 400 && !HasFailure(); ++round) {
      const int base = round % 4 != 0 ? 0 : make.highest - make.between(70, 20 + make.highest);
      const int n = make.between(3, round % 40 == 1 ? 50'000 : 3000);
      const int excess = make.between(std::numeric_limits<T>::digits / 4, std::numeric_limits<T>::digits);
      expect_exact(GetParam(), make.hidden(make.spread(3, base - 4, base), n, base - 20, base + excess));
    }
  });
}

/// Equal terms of one sign, with every bit set, put the most strain on a cell or a limb.
TEST_P(generated, one_digit_many_times) {
  for_both_floats([](auto type) {
    using T = decltype(type);
    const T full = std::nextafter(T{2}, T{0});
    for (const T a : {full, -full * 128}) {
      vectors<T> data{std::vector<T>(300'000, a), std::vector<T>(300'000, full)};
      data.a.front() = T{0x1p120};
      data.a.back() = T{-0x1p120};
      expect_exact(GetParam(), data);
    }
  });
}

}  // namespace
}  // namespace support
