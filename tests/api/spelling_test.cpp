// The options and the types of the public calls, as a user writes them.
#include <cstdint>

#include "support/placed.hpp"
#include "warpfold/warpfold.hpp"

namespace support {
namespace {

using spelling = route_test;
INSTANTIATE_TEST_SUITE_P(, spelling, testing::Values(route::cpu, route::gpu_waiting), route_test::name);

/// A range in the memory of the test's route.
template <class T>
class operand_of {
 public:
  operand_of(std::initializer_list<T> values) : host_(new T[values.size()]), size_(values.size()) {
    std::copy(values.begin(), values.end(), host_.get());
    if (spelling::GetParam() != route::cpu) device_ = wf::device_array<T>(values);
  }

  [[nodiscard]] const T* data() const { return device_.size() > 0 ? device_.data() : host_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  std::unique_ptr<T[]> host_;
  std::size_t size_;
  wf::device_array<T> device_;
};

template <class Expected, class Actual>
Expected typed(Actual value) {
  static_assert(std::is_same_v<Expected, Actual>);
  return value;
}

TEST_P(spelling, options_come_in_any_order) {
  const operand_of<float> x{1, -2, 100, 4};
  const operand_of<bool> mask{true, true, false, true};
  EXPECT_EQ(typed<double>(wf::var(x, wf::ddof(1), wf::where(mask), wf::as<double>)), 9);
  EXPECT_EQ(typed<double>(wf::var(x, wf::as<double>, wf::where(mask), wf::ddof(1U))), 9);
  EXPECT_EQ(wf::norm(x, wf::where(mask), wf::ord<wf::inf>), 4);
  EXPECT_EQ(wf::dot(x, wf::strided(x.data() + 3, 4, -1), wf::where(mask)), -192);
  EXPECT_TRUE(std::isnan(wf::var(x, wf::as<double>, wf::where(mask), wf::ddof(~0UL))));
}

TEST_P(spelling, the_nan_functions) {
  const operand_of<float> x{NAN, 5, NAN, -1, 2};
  EXPECT_EQ(wf::nansum(x), 6);
  EXPECT_EQ(wf::nanmean(x), 2);
  EXPECT_EQ(wf::nanvar(x), 6);
  EXPECT_EQ(wf::nanstd(x, wf::ddof(1)), 3);
  EXPECT_EQ(wf::nanmin(x), -1);
  EXPECT_EQ(wf::nanmax(x), 5);
  EXPECT_EQ(wf::nanargmin(x), 3);
  EXPECT_EQ(wf::nanargmax(x, wf::where(operand_of<std::uint8_t>{1, 0, 1, 2, 128})), 4);
  EXPECT_EQ(wf::nansum(operand_of<int>{1, 2}), 3);
  EXPECT_EQ(message_of<std::invalid_argument>([&] { return wf::nanmin(wf::strided(x.data(), 2, 2)); }),
            "warpfold::nanmin: no element of x is kept; expected at least one");
}

TEST_P(spelling, result_types) {
  const operand_of<wf::bfloat16> x{256, 1};
  EXPECT_EQ(typed<wf::bfloat16>(wf::sum(x)), 256);
  EXPECT_EQ(typed<float>(wf::sum(x, wf::as<float>)), 257);
#if defined(__FLT16_MAX__) && !defined(__CUDACC__)
  EXPECT_EQ(static_cast<float>(typed<_Float16>(wf::norm(operand_of<_Float16>{600, 800}))), 1000);
#endif
  const operand_of<long long> large{1LL << 62, 1LL << 62};
  EXPECT_EQ(wf::sum(large, wf::as<double>), 0x1p63);
  EXPECT_EQ(typed<std::int64_t>(wf::min(operand_of<int>{-3, 4}, wf::as<std::int64_t>)), -3);
}

TEST_P(spelling, mixed_types_promote) {
  const operand_of<wf::float16> halves{1.0009765625, 2048};
  const operand_of<wf::bfloat16> brains{1, 0x1p-11};
  const operand_of<int> ints{(1 << 24) + 1, 0};
  EXPECT_EQ(typed<float>(wf::dot(halves, brains)), 2.0009765625);
  EXPECT_EQ(typed<double>(wf::dot(operand_of<float>{1, 1}, ints)), (1 << 24) + 1);
  EXPECT_EQ(typed<double>(wf::cosine(operand_of<double>{0, 3}, halves)), 2048 / std::hypot(2048, 1.0009765625));
  EXPECT_EQ(typed<std::int64_t>(wf::dot(ints, operand_of<std::int64_t>{1L << 32, 9})), (1L << 56) + (1L << 32));
}

TEST_P(spelling, errors_name_the_option) {
  const operand_of<float> x{1, 2};
  const auto refusal = [](const auto& call) { return message_of<std::invalid_argument>(call); };
  EXPECT_EQ(refusal([&] { return wf::norm(x, wf::where(operand_of<std::byte>{std::byte{1}}), wf::ord<wf::inf>); }),
            "warpfold::norm: x has 2 elements but where has 1; expected equal lengths");
  EXPECT_EQ(refusal([&] { return wf::nanvar(x, wf::ddof(-(1L << 50))); }),
            "warpfold::nanvar: ddof is -1125899906842624; expected at least -2^46");
}

using queued_spelling = gpu_test;

TEST_F(queued_spelling, out_chooses_the_result_type) {
  const wf::device_array<wf::bfloat16> x{256, 1};
  wf::device_array<float> out(3);
  wf::device_array<wf::status> status(1);
  wf::sum(wf::stream{}, x, out.data());
  wf::sum(nullptr, x, out.data() + 1, nullptr, wf::as<float>);
  wf::nanmin(wf::stream{}, wf::device_array<float>{NAN}, out.data() + 2, status.data());
  EXPECT_TRUE(same_elements(out.to_vector(), {257, 257, NAN}));
  EXPECT_EQ(status.to_vector()[0], wf::status::empty);
  EXPECT_EQ(wf::sum(wf::stream{}, x, wf::as<float>), 257);
}

}  // namespace
}  // namespace support
