// Tensors from C++: each loop and layout against the oracle, between guards. The Python tests cover them in breadth.
#include <random>

#include "support/placed.hpp"
#include "warpfold/warpfold.hpp"

namespace support {
namespace {

using floats = std::vector<float>;

/// It also runs a call's queued form.
class axes : public route_test {
 protected:
  template <class Function, class... Arguments>
  static void call(const Function& function, Arguments&&... arguments) {
    if (GetParam() != route::gpu_queued) return function(arguments...);
    function(wf::stream{}, arguments...);
    wf::synchronize({});
  }
};
INSTANTIATE_TEST_SUITE_P(all, axes, route_test::routes(), route_test::name);

// Thin, loose and dense rows; a cluster's; and rows that take two launches.
constexpr std::pair<int, int> shapes[] = {{301, 3}, {37, 101}, {36, 256}, {2, 20001}, {3, 70004}, {4200, 20}};

/// The first row sums to 1 from huge values.
floats with_a_hard_row(int rows, int columns) {
  std::mt19937 random(rows);
  floats made(static_cast<std::size_t>(rows) * columns);
  for (float& x : made) x = static_cast<float>(static_cast<int>(random() % 2001) - 1000) / 64;
  made[0] = 1e30F;
  made[columns - 1] = -1e30F;
  return made;
}

floats transposed(const floats& x, int rows, int columns) {
  floats made(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) made[i % columns * rows + i / columns] = x[i];
  return made;
}

floats row_of(const floats& x, long row, long columns) {
  return {x.begin() + row * columns, x.begin() + (row + 1) * columns};
}

TEST_P(axes, sums_and_products_are_exact_along_rows_and_columns) {
  for (const auto& [rows, columns] : shapes) {
    const floats values = with_a_hard_row(rows, columns);
    const floats factors(columns, 0.1F);
    floats sums;
    floats products;
    for (int row = 0; row < rows; ++row) {
      sums.push_back(oracle::sum(row_of(values, row, columns)));
      products.push_back(oracle::dot(row_of(values, row, columns), factors));
    }
    placed<float> by_rows(GetParam(), values);
    placed<float> by_columns(GetParam(), transposed(values, rows, columns));
    placed<float> vector(GetParam(), factors);
    for (const auto& a : {wf::matrix(by_rows.out().data(), rows, columns),
                          wf::matrix(by_columns.out().data(), columns, rows).transposed()}) {
      placed<float> out(GetParam(), floats(rows), 1);
      call(wf::sum, a, out.out(), wf::axis(1));
      EXPECT_TRUE(same_elements(out.read(), sums)) << columns;
      call(wf::matvec, a, vector.out(), out.out());
      EXPECT_TRUE(same_elements(out.read(), products)) << columns;
    }
  }
}

TEST_P(axes, a_norm_has_the_same_bits_on_any_device_and_fused) {
  for (const auto& [rows, columns] : shapes) {
    const floats values = with_a_hard_row(rows, columns);
    const floats weights = row_of(values, 1, columns);
    floats doubled = values;
    for (float& x : doubled) x *= 2;
    floats expected(values.size());
    for (long row = 0; row < rows; ++row) {
      wf::layer_norm(row_of(doubled, row, columns), wf::span(&expected[row * columns], columns), wf::weight(weights),
                     wf::bias(1), wf::eps(0.25));
    }
    placed<float> residual(GetParam(), values);
    placed<float> weight(GetParam(), weights);
    placed<float> out(GetParam(), values);
    const auto r = wf::matrix(residual.out().data(), rows, columns);
    const auto y = wf::matrix(out.out().data(), rows, columns);
    call(wf::fuse, wf::store(r, r + y),
         wf::store(y, wf::layer_norm(r, wf::weight(weight.out()), wf::bias(1), wf::eps(0.25))));
    EXPECT_TRUE(same_elements(residual.read(), doubled)) << columns;
    EXPECT_TRUE(same_elements(out.read(), expected)) << columns;
  }
}

TEST_P(axes, softmax_shares_a_long_row_among_those_that_are_not_masked) {
  constexpr int length = 600'001;  // more chunks than a warp merges at once
  const auto masked = wf::copy_bits<wf::bfloat16>(0xff80);
  std::vector<wf::bfloat16> values(length, masked);
  std::vector<wf::bfloat16> expected(length, 0);
  for (const int kept : {0, 70'000, 70'001, length - 1}) {
    values[kept] = -300;
    expected[kept] = 0.25F;
  }
  placed<wf::bfloat16> x(GetParam(), values, 3);
  call(wf::softmax, x.out(), x.out());
  EXPECT_TRUE(same_elements(x.read(), expected));
}

TEST_P(axes, matrices_are_transposed_and_broadcast) {
  for (const auto& [rows, columns] : {std::pair(301, 3), {37, 101}, {128, 192}, {301, 67}}) {
    const floats values = with_a_hard_row(rows, columns);
    placed<float> a(GetParam(), values);
    placed<float> out(GetParam(), values);
    const auto matrix = wf::matrix(out.out().data(), rows, columns);
    call(wf::transpose, wf::matrix(a.out().data(), rows, columns), wf::matrix(out.out().data(), columns, rows));
    EXPECT_TRUE(same_elements(out.read(), transposed(values, rows, columns))) << columns;

    const wf::span row(a.out().data() + columns, columns);
    call(wf::outer, wf::strided(a.out().data() + 1, rows, columns), row, matrix);
    call(wf::add, matrix, row, matrix);
    floats expected;
    for (int i = 0; i < rows * columns; ++i)  // the products and sums are exact
      expected.push_back((values[i / columns * columns + 1] + 1) * values[columns + i % columns]);
    EXPECT_EQ(out.read(), expected) << columns;
  }
}

TEST_P(axes, a_row_without_a_result_is_reported) {
  const std::vector<std::int64_t> values{1, 2, INT64_MAX, 1};
  placed<std::int64_t> x(GetParam(), values);
  placed<std::int64_t> out(GetParam(), {0, 0});
  const auto sum = [&](int axis, auto... status) {
    call(wf::fuse, wf::sum_of(wf::matrix(x.out().data(), 2, 2), wf::axis(axis)).into(out.out(), status...));
  };
  if (GetParam() != route::gpu_queued) {
    EXPECT_THROW(sum(1), std::overflow_error);
    return;
  }
  wf::device_array<wf::status> status(1);
  sum(1, status.data());
  EXPECT_EQ(status.to_vector()[0], wf::status::overflow);
  EXPECT_EQ(out.read(), (std::vector<std::int64_t>{3, wf::overflowed}));
}

#ifndef __CUDACC__
TEST(tensors, take_masks_options_and_expressions) {
  const std::vector<int> x{1, 2, 3, 4, 5, 9, 7, 8, 9, 1, 1, 4};
  const wf::tensor cube(x.data(), {2, 2, 3});
  std::vector<double> out(2);
  wf::var(cube * 2, out, wf::axis(0, -1), wf::where(cube > 3), wf::ddof(1));
  EXPECT_EQ(out, (std::vector<double>{4, 68.0 / 3}));
  wf::fuse(wf::norm_of(cube, wf::axis(1, 2), wf::ord<wf::inf>).into(wf::tensor(out.data(), {2, 1, 1})));
  EXPECT_EQ(out, (std::vector<double>{9, 9}));
  wf::assign(out, 4 * wf::normalize(wf::tensor(x.data() + 2, std::vector{2}, {-2}), wf::ord<1>));
  EXPECT_EQ(out, (std::vector<double>{3, 1}));
}

TEST(tensors, errors_show_both_shapes) {
  floats x(6);
  floats out(3);
  const auto a = wf::matrix(x.data(), 2, 3);
  const auto refusal = [](const auto& call) { return message_of<std::invalid_argument>(call); };
  EXPECT_EQ(refusal([&] { wf::sum(a, out, wf::axis(1)); }),
            "warpfold::sum: out has shape (3,); expected (2,), which is what those axes leave of (2, 3)");
  EXPECT_EQ(refusal([&] { wf::sum(a, out, wf::axis(2)); }),
            "warpfold::sum: axis 2 is out of range for the shape (2, 3)");
  EXPECT_EQ(refusal([&] { wf::add(a, a.transposed(), a); }),
            "warpfold::add: b has shape (3, 2), which does not broadcast with (2, 3)");
  EXPECT_EQ(refusal([&] { wf::rms_norm(a, out); }),
            "warpfold::rms_norm: out has shape (3,); expected (2, 3), the shape of the whole call");
  EXPECT_EQ(refusal([&] { wf::matvec(a, x, out); }),
            "warpfold::matvec: a has shape (2, 3) and b (6,); expected (m, n) and (n,)");
  EXPECT_THROW(wf::softmax(wf::matrix(x.data(), -2, 3), a), std::invalid_argument);
  EXPECT_THROW(wf::sum(wf::tensor(x.data(), {1L << 40, 1L << 40}, {0, 0}), out, wf::axis(0)), std::invalid_argument);
  EXPECT_THROW(wf::assign(wf::tensor(x.data(), {2, 3}, {1, 1}), 0), std::invalid_argument);
  EXPECT_THROW(wf::tensor(x.data(), {1, 1, 1, 1, 1, 1, 1, 1, 1}), std::invalid_argument);
}
#endif

}  // namespace
}  // namespace support
