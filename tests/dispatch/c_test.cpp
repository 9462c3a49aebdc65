// The C interface: its results, its statuses and its messages. The Python tests cover the dispatch in breadth.
#include <gtest/gtest.h>

#include <numeric>
#include <random>
#include <thread>

#include "warpfold/warpfold.h"
#include "warpfold/warpfold.hpp"

namespace {

using operands = std::vector<wf_operand>;

wf_status run(const char* name, const operands& inputs, const wf_operand& out, const wf_options& options = {}) {
  return wf_run(name, inputs.data(), static_cast<int>(inputs.size()), out, &options);
}

testing::AssertionResult fails(wf_status found, wf_status expected, const char* words) {
  if (found == expected && std::string(wf_message()).find(words) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << found << ": " << wf_message();
}

TEST(c, out_chooses_the_type_of_a_reduction) {
  const std::vector<wf::bfloat16> x{256, 1, 7};
  const bool keep[] = {true, true, false};
  const wf_operand mask = wf_vector(keep, 3, WF_BOOL);
  float total = 0;
  ASSERT_EQ(run("sum", {wf_vector(x.data(), 3, WF_BFLOAT16)}, wf_scalar(&total, WF_FLOAT32), {&mask, 0, 0, nullptr}),
            WF_OK);
  EXPECT_EQ(total, 257);

  const std::int8_t small[] = {-128, 5, 127, 0};
  double spread = 0;
  ASSERT_EQ(run("var", {wf_matrix(small, 2, 2, WF_INT8)}, wf_scalar(&spread, WF_FLOAT64), {nullptr, 1, 0, nullptr}),
            WF_OK);
  EXPECT_EQ(spread, 32534.0 / 3);
  std::int8_t least[] = {9, 9};
  ASSERT_EQ(run("min", {wf_vector(small, 4, WF_INT8)}, wf_scalar(least, WF_INT8)), WF_OK);
  EXPECT_EQ(least[0], -128);
  EXPECT_EQ(least[1], 9);
}

TEST(c, operands_broadcast_and_promote) {
  const std::uint16_t matrix[] = {1, 2, 3, 4, 5, 65535};
  const float row[] = {10, 20, 30};
  std::vector<float> out(6);
  wf_operand transposed = wf_matrix(out.data(), 2, 3, WF_FLOAT32);
  transposed.strides[0] = 1;
  transposed.strides[1] = 2;
  ASSERT_EQ(run("fma", {wf_matrix(matrix, 2, 3, WF_UINT16), wf_real(0.5), wf_vector(row, 3, WF_FLOAT32)}, transposed),
            WF_OK);
  EXPECT_EQ(out, (std::vector<float>{10.5, 12, 21, 22.5, 31.5, 32797.5}));

  std::vector<std::uint8_t> bytes(6);
  ASSERT_EQ(run("cast", {wf_vector(out.data(), 6, WF_FLOAT32)}, wf_vector(bytes.data(), 6, WF_UINT8)), WF_OK);
  EXPECT_EQ(bytes, (std::vector<std::uint8_t>{10, 12, 21, 22, 31, 255}));
  ASSERT_EQ(run("assign", {wf_integer(7)}, wf_vector(bytes.data(), 2, WF_UINT8)), WF_OK);
  EXPECT_EQ(bytes, (std::vector<std::uint8_t>{7, 7, 21, 22, 31, 255}));
}

TEST(c, a_failure_is_a_status_and_a_message_and_writes_nothing) {
  const std::int64_t large[] = {INT64_MAX, 1};
  std::int64_t result = 42;
  const wf_operand x = wf_vector(large, 2, WF_INT64);
  const wf_operand out = wf_scalar(&result, WF_INT64);
  EXPECT_TRUE(fails(run("sum", {x}, out), WF_OVERFLOW, "does not fit in int64"));
  EXPECT_TRUE(fails(run("total", {x}, out), WF_INVALID_ARGUMENT, "no operation total"));
  EXPECT_TRUE(fails(run(nullptr, {x}, out), WF_INVALID_ARGUMENT, "null pointer"));
  EXPECT_TRUE(fails(wf_run("sum", nullptr, 1, out, nullptr), WF_INVALID_ARGUMENT, "null pointer"));
  EXPECT_TRUE(fails(run("dot", {x}, out), WF_INVALID_ARGUMENT, "there are 1 inputs; expected 2"));
  EXPECT_TRUE(fails(run("mean", {x}, out), WF_INVALID_TYPE, "cannot be int64"));
  EXPECT_TRUE(fails(run("min", {x}, out, {nullptr, 1, 0, nullptr}), WF_INVALID_ARGUMENT, "only var and std"));
  EXPECT_TRUE(fails(run("min", {x}, out, {nullptr, 0, 99, nullptr}), WF_INVALID_TYPE, "unknown type 99"));
  EXPECT_TRUE(fails(run("abs", {x}, out, {&x, 0, 0, nullptr}), WF_INVALID_ARGUMENT, "only a reduction"));
  EXPECT_TRUE(fails(run("min", {x}, wf_integer(0)), WF_INVALID_TYPE, "out is a number"));
  EXPECT_TRUE(fails(run("min", {x}, wf_scalar(nullptr, WF_INT64)), WF_INVALID_ARGUMENT, "out is a null pointer"));
  EXPECT_TRUE(fails(run("min", {x}, x), WF_INVALID_ARGUMENT, "expected one element"));
  EXPECT_TRUE(fails(wf_enqueue(nullptr, "min", &x, 1, out, nullptr), WF_INVALID_ARGUMENT, "x is in host memory"));
  EXPECT_EQ(result, 42);
}

TEST(c, an_impossible_operand_is_refused) {
  const float values[4] = {};
  float result = 0;
  const auto refuses = [&](const auto& spoil, const char* words, wf_status expected = WF_INVALID_ARGUMENT) {
    wf_operand x = wf_matrix(values, 2, 2, WF_FLOAT32);
    spoil(x);
    return fails(run("sum", {x}, wf_scalar(&result, WF_FLOAT32)), expected, words);
  };
  EXPECT_TRUE(refuses([](wf_operand& x) { x.type = 0; }, "unknown type", WF_INVALID_TYPE));
  EXPECT_TRUE(refuses([](wf_operand& x) { x.rank = 9; }, "rank 9"));
  EXPECT_TRUE(refuses([](wf_operand& x) { x.rank = WF_NUMBER; }, "number of type float32", WF_INVALID_TYPE));
  EXPECT_TRUE(refuses([](wf_operand& x) { x.shape[1] = -1; }, "impossible shape (2, -1)"));
  EXPECT_TRUE(refuses([](wf_operand& x) { x.shape[0] = x.shape[1] = INT64_MAX; }, "more than 2^46"));
  EXPECT_TRUE(refuses([](wf_operand& x) { x.strides[0] = INT64_MIN; }, "impossible stride"));
  EXPECT_TRUE(refuses([](wf_operand& x) { x.strides[1] = INT64_MAX; }, "impossible stride"));
  EXPECT_TRUE(refuses([](wf_operand& x) { x.data = nullptr; }, "null pointer"));
  EXPECT_TRUE(refuses([](wf_operand& x) { x.data = static_cast<const char*>(x.data) + 1; }, "not aligned"));
}

TEST(c, each_thread_has_its_own_message) {
  float result = 0;
  const wf_operand place = wf_scalar(&result, WF_FLOAT32);
  const wf_status status = run("first", {place}, place);
  std::thread([&] { EXPECT_TRUE(fails(run("second", {place}, place), WF_INVALID_ARGUMENT, "second")); }).join();
  EXPECT_TRUE(fails(status, WF_INVALID_ARGUMENT, "first"));
}

TEST(c, on_the_gpu_a_result_comes_to_the_host_or_stays_there) {
  if (!wf::has_gpu()) GTEST_SKIP() << "there is no GPU";
  std::vector<std::int64_t> values(1000 * 1000L);
  std::iota(values.begin(), values.end(), 0);
  values[1] = INT64_MAX;
  const wf::device_array<std::int64_t> x(values);
  wf_operand corner = wf_matrix(x.data() + 1000, 999, 3, WF_INT64);
  corner.strides[0] = 1000;
  constexpr std::int64_t expected = 3000 * (999 * 1000L / 2) + 3 * 999L;

  std::int64_t total = 0;
  ASSERT_EQ(wf_run_after(nullptr, "sum", &corner, 1, wf_scalar(&total, WF_INT64), nullptr), WF_OK);
  EXPECT_EQ(total, expected);

  const wf::device_array<std::int64_t> out(2);
  wf::device_array<std::int32_t> outcome(1);
  const wf_operand whole = wf_matrix(x.data(), 1000, 1000, WF_INT64);
  const wf_options options{nullptr, 0, 0, outcome.data()};
  ASSERT_EQ(wf_enqueue(nullptr, "sum", &corner, 1, wf_scalar(out.data(), WF_INT64), nullptr), WF_OK);
  ASSERT_EQ(wf_enqueue(nullptr, "sum", &whole, 1, wf_scalar(out.data() + 1, WF_INT64), &options), WF_OK);
  EXPECT_EQ(out.to_vector(), (std::vector<std::int64_t>{expected, INT64_MIN}));
  EXPECT_EQ(outcome.to_vector()[0], WF_OUTCOME_OVERFLOW);
}

TEST(c, on_the_gpu_a_call_that_waits_finds_where_each_operand_lives) {
  if (!wf::has_gpu()) GTEST_SKIP() << "there is no GPU";
  const wf::device_array<float> x{1, 2, 3, 5, 6, 8};
  const wf::device_array<float> row{1, 2, 4};
  const wf::device_array<float> kept_there(1);
  const wf::device_array<std::uint8_t> keep(3);
  const wf_operand matrix = wf_matrix(x.data(), 2, 3, WF_FLOAT32);
  const wf_operand centre = wf_vector(row.data(), 3, WF_FLOAT32);
  const wf_operand mask = wf_vector(keep.data(), 3, WF_BOOL);
  float result = 42;
  const wf_operand here = wf_scalar(&result, WF_FLOAT32);
  const wf_operand there = wf_scalar(kept_there.data(), WF_FLOAT32);

  ASSERT_EQ(run("subtract", {matrix, centre}, matrix), WF_OK);
  EXPECT_EQ(x.to_vector(), (std::vector<float>{0, 0, -1, 4, 4, 4}));
  ASSERT_EQ(run("greater", {centre, wf_real(1.5)}, mask), WF_OK);
  ASSERT_EQ(run("mean", {matrix}, there, {&mask, 0, 0, nullptr}), WF_OK);
  ASSERT_EQ(run("multiply", {matrix, there}, matrix), WF_OK);
  ASSERT_EQ(run("max", {matrix}, here), WF_OK);
  EXPECT_EQ(result, 7);

  EXPECT_TRUE(fails(run("add", {matrix, here}, matrix), WF_INVALID_ARGUMENT, "host memory"));
  EXPECT_TRUE(fails(wf_enqueue(nullptr, "max", &matrix, 1, here, nullptr), WF_INVALID_ARGUMENT, "out is in host"));
  ASSERT_EQ(run("less", {centre, wf_integer(0)}, mask), WF_OK);
  EXPECT_TRUE(fails(run("min", {matrix}, here, {&mask, 0, 0, nullptr}), WF_INVALID_ARGUMENT, "no element"));
  EXPECT_EQ(result, 7);
  EXPECT_NO_THROW(wf::synchronize({}));
}

TEST(c, reduces_and_normalises_along_axes) {
  const float x[] = {1e30F, 1, -1e30F, 3, 3, 3};
  const float weight[] = {1, 2, 4};
  const wf_operand inputs[] = {wf_matrix(x, 2, 3, WF_FLOAT32), wf_vector(weight, 3, WF_FLOAT32), wf_real(0.5)};
  std::vector<float> out(6);
  const wf_operand pair = wf_vector(out.data(), 2, WF_FLOAT32);
  ASSERT_EQ(wf_run_along("rms_norm", inputs, 3, wf_matrix(out.data(), 2, 3, WF_FLOAT32), {1, {-1}, 7}, nullptr), WF_OK);
  EXPECT_EQ(std::vector(out.begin() + 3, out.end()), (std::vector<float>{1.25, 2, 3.5}));
  ASSERT_EQ(wf_run_along("sum", inputs, 1, pair, {1, {1}, 0}, nullptr), WF_OK);
  EXPECT_EQ(std::pair(out[0], out[1]), std::pair(1.0F, 9.0F));
  ASSERT_EQ(wf_run("matvec", inputs, 2, pair, nullptr), WF_OK);
  EXPECT_EQ(out[1], 21);
  ASSERT_EQ(wf_run("transpose", inputs, 1, wf_matrix(out.data(), 3, 2, WF_FLOAT32), nullptr), WF_OK);
  EXPECT_EQ(out, (std::vector<float>{1e30F, 3, 1, 3, -1e30F, 3}));

  EXPECT_TRUE(fails(wf_run_along("sum", inputs, 1, pair, {1, {0}, 0}, nullptr), WF_INVALID_ARGUMENT, "expected (3,)"));
  EXPECT_TRUE(fails(wf_run_along("sum", inputs, 1, pair, {9, {}, 0}, nullptr), WF_INVALID_ARGUMENT, "9 axes"));
  EXPECT_TRUE(fails(wf_run_along("abs", inputs, 1, pair, {1, {0}, 0}, nullptr), WF_INVALID_ARGUMENT, "takes axes"));
  EXPECT_TRUE(fails(wf_run("softmax", inputs, 2, inputs[0], nullptr), WF_INVALID_ARGUMENT, "2 inputs; expected 1"));
}

TEST(c, axes_are_reduced_on_a_stream) {
  if (!wf::has_gpu()) GTEST_SKIP() << "there is no GPU";
  const wf::device_array<std::int32_t> x{1, 2, 3, 5};
  const wf::device_array<std::int32_t> out(4);
  const wf_operand input = wf_matrix(x.data(), 2, 2, WF_INT32);
  ASSERT_EQ(wf_enqueue_along(nullptr, "max", &input, 1, wf_vector(out.data(), 2, WF_INT32), {1, {0}, 0}, nullptr),
            WF_OK);
  ASSERT_EQ(wf_run_after_along(nullptr, "max", &input, 1, wf_vector(out.data() + 2, 2, WF_INT32), {1, {1}, 0}, nullptr),
            WF_OK);
  EXPECT_EQ(out.to_vector(), (std::vector<std::int32_t>{3, 5, 2, 5}));
}

TEST(c, an_empty_array_needs_no_address_on_a_stream) {
  if (!wf::has_gpu()) GTEST_SKIP() << "there is no GPU";
  const wf_operand nothing = wf_vector(nullptr, 0, WF_FLOAT32);
  float result = 42;
  const wf::device_array<float> queued{42};
  ASSERT_EQ(wf_run_after(nullptr, "sum", &nothing, 1, wf_scalar(&result, WF_FLOAT32), nullptr), WF_OK);
  ASSERT_EQ(wf_enqueue(nullptr, "sum", &nothing, 1, wf_scalar(queued.data(), WF_FLOAT32), nullptr), WF_OK);
  EXPECT_EQ(result, 0);
  EXPECT_EQ(queued.to_vector()[0], 0);
}

/// What some calls leave in a buffer, and give, for a view that starts `first` bytes into it.
template <class Buffer>
std::vector<std::int64_t> work_on(Buffer& memory, wf_operand x, std::int64_t first) {
  x.data = memory.data() + first;
  std::vector<std::int64_t> found(3);
  EXPECT_EQ(run("var", {x}, wf_scalar(found.data(), WF_FLOAT64)), WF_OK) << wf_message();
  EXPECT_EQ(run("fma", {x, x, wf_integer(3)}, x), WF_OK) << wf_message();
  EXPECT_EQ(run("argmax", {x}, wf_scalar(&found[1], WF_INT64)), WF_OK) << wf_message();
  EXPECT_EQ(run("sum", {x}, wf_scalar(&found[2], WF_FLOAT64)), WF_OK) << wf_message();
  return found;
}

// Each view touches both ends of its buffer, so that memcheck sees a step past either.
TEST(c, views_of_several_axes_have_the_same_bits_on_the_gpu) {
  if (!wf::has_gpu()) GTEST_SKIP() << "there is no GPU";
  const wf_operand views[] = {{0, 3, nullptr, {3, 5, 7}, {100, -17, 2}, 0, 0},
                              {0, 3, nullptr, {9, 64, 256}, {32768, 272, 1}, 0, 0},
                              {0, 3, nullptr, {301, 3, 129}, {-1000, 1, 4}, 0, 0}};
  for (const auto& [type, size] : {std::pair(WF_INT8, 1), std::pair(WF_FLOAT32, 4)}) {
    for (wf_operand x : views) {
      x.type = type;
      std::int64_t first = 0;
      std::int64_t bytes = size;
      for (int axis = 0; axis < x.rank; ++axis) {
        const std::int64_t reach = (x.shape[axis] - 1) * x.strides[axis] * size;
        first -= std::min<std::int64_t>(reach, 0);
        bytes += std::abs(reach);
      }
      std::vector<std::uint8_t> host(bytes);
      std::mt19937 random(bytes);
      for (std::uint8_t& byte : host) byte = random() & 0xBF;  // as floats, all are below 2
      wf::device_array<std::uint8_t> device(host);
      EXPECT_EQ(work_on(device, x, first), work_on(host, x, first));
      EXPECT_EQ(device.to_vector(), host);
    }
  }
}

}  // namespace
