// An accumulator's state and bytes, and what it refuses.
#include <cstring>
#include <thread>

#include "support/placed.hpp"
#include "warpfold/warpfold.h"
#include "warpfold/warpfold.hpp"

namespace support {
namespace {

using words = std::vector<long>;

template <class Error = std::invalid_argument, class Call>
testing::AssertionResult refuses(const Call& call, const std::string& reason) {
  try {
    static_cast<void>(call());
  } catch (const Error& error) {
    if (std::string(error.what()).find(reason) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

template <class T>
wf::accumulator<T> holding(const std::vector<T>& values) {
  wf::accumulator<T> made;
  made.add(values);
  return made;
}

template <class T>
void expect_room_for_many_ranks(const std::vector<T>& values) {
  wf::accumulator<T> total = holding(values);
  words state = total.state();
  for (long& word : state) ASSERT_FALSE(__builtin_mul_overflow(word, 1 << 20, &word));
  wf::accumulator<T> summed;
  summed.set_state(state);
  for (int i = 0; i < 20; ++i) total.merge(total);
  EXPECT_EQ(summed.state(), total.state());
  EXPECT_EQ(summed.count(), values.size() << 20);
  EXPECT_EQ(exactly(summed.mean()), exactly(wf::mean(values)));
  EXPECT_EQ(exactly(summed.std()), exactly(wf::std(values)));
}

TEST(states, of_a_million_ranks_add_up_as_plain_integers) {
  expect_room_for_many_ranks<double>({-1.7e308, -5e-324, 1e300});
  expect_room_for_many_ranks<float>({-3.4e38F, -1e-45F, -3.4e38F});
  expect_room_for_many_ranks<float>({1, -INFINITY});
  expect_room_for_many_ranks<long>({INT64_MIN, INT64_MIN, -1});
  expect_room_for_many_ranks<int>({INT32_MIN, INT32_MAX, INT32_MIN});
}

TEST(states, stop_at_the_most_elements_and_lose_nothing) {
  wf::accumulator<double> total = holding<double>({-1.7e308, 3});
  for (int i = 1; i < 62; ++i) total.merge(total);
  EXPECT_TRUE(refuses<std::overflow_error>([&] { total.merge(total); }, "more than 2^62 elements"));
  EXPECT_EQ(total.count(), 1L << 62);
  EXPECT_EQ(total.std(), 0.85e308);
}

/// Format version 1, as docs/accumulators.md describes it: float16 of shape (1,), which holds 1.5, −2 and 0.25 × 4.
words version_1() {
  words all{0x646c6f6670726177, 1, 9, 1, 1};
  all.append_range(words{1, (1L << 36) + (9L << 32) + 202232652});
  all.append_range(words{2, 1});
  all.append_range(words{0, 1L << 31, 0, 0, 0, 0, 0, 0, 0});
  all.append_range(words{0, 1L << 30, 6, 0, 0, 0, 0, 0, 0});
  return all;
}

wf::span<const char> bytes_of(const words& some, long count = -1) {
  return {reinterpret_cast<const char*>(some.data()), count < 0 ? static_cast<long>(8 * some.size()) : count};
}

TEST(bytes, of_version_1_are_written_and_read) {
  using halves = std::vector<wf::float16>;
  wf::accumulator<wf::float16> total(1);
  total.add(halves{1.5, -2});
  total.add_dot(halves{0.25}, halves{4});
  const std::vector<std::byte> written = total.serialise();
  ASSERT_EQ(written.size(), 8 * version_1().size());
  EXPECT_EQ(std::memcmp(written.data(), version_1().data(), written.size()), 0);
  const auto read = wf::accumulator<wf::float16>::deserialise(bytes_of(version_1()));
  EXPECT_EQ(read.result(wf::as<float>), 0.5);
  EXPECT_EQ(read.count(), 3);
  EXPECT_EQ(read.shape(), words{1});
}

TEST(bytes, that_are_cut_foreign_or_damaged_are_refused) {
  const auto read = [](wf::span<const char> bytes) {
    return [=] { return wf::accumulator<wf::float16>::deserialise(bytes); };
  };
  for (long count = 0; count < bytes_of(version_1()).size(); ++count)
    EXPECT_TRUE(refuses(read(bytes_of(version_1(), count)), "cut short")) << count;
  const auto with = [&](int index, long value, const char* reason) {
    words changed = version_1();
    changed.resize(std::max<std::size_t>(changed.size(), index + 1));
    changed[index] = value;
    EXPECT_TRUE(refuses(read(bytes_of(changed)), reason)) << index;
  };
  with(0, 0x59504d554e93, "not a serialised accumulator");
  with(1, 2, "format version 2; expected 1");
  with(2, 11, "for float32 of shape (1,); expected float16");
  with(2, 300, "damaged");
  with(3, -1, "damaged");
  with(4, 1L << 40, "at most 7 axes and 2^22 cells");
  with(4, 1L << 22, "cut short");
  with(6, 12345, "not that of an accumulator for float16");
  with(7, -1, "damaged");
  with(14, 1L << 40, "damaged");
  with(15, 4, "damaged");
  with(23, -1, "damaged");
  with(9, INT64_MIN, "damaged");
  with(27, 0, "224 bytes; expected 216");
}

TEST(bytes, of_any_content_are_read_or_refused) {
  std::mt19937_64 random(1);
  int accepted = 0;
  for (int round = 0; round < 20000; ++round) {
    words changed = version_1();
    changed[8] = 0;
    for (int i = 0; i < 2; ++i) changed[random() % changed.size()] = static_cast<long>(random()) >> random() % 64;
    try {
      const auto read = wf::accumulator<wf::float16>::deserialise(bytes_of(changed));
      ASSERT_EQ(wf::accumulator<wf::float16>::deserialise(read.serialise()).state(), read.state());
      static_cast<void>(read.std());
      ++accepted;
    } catch (const std::exception& error) {
      ASSERT_EQ(std::string(error.what()).find("warpfold::accumulator: "), 0);
    }
  }
  EXPECT_GT(accepted, 100);
}

TEST(an_accumulator, refuses_what_does_not_fit_and_keeps_what_it_had) {
  const std::vector<float> x{1, 2, 3, 4, 5, 6};
  wf::accumulator<float> total(std::vector<long>{2, 3});
  total.add(wf::tensor(x.data(), {2, 3, 1}));
  const words before = total.state();
  const wf::accumulator<float> turned(std::vector<long>{3, 2});
  EXPECT_TRUE(refuses([&] { total.add(wf::tensor(x.data(), {3, 2, 1})); }, "leave the shape (3, 2); expected (2, 3)"));
  EXPECT_TRUE(refuses([&] { total.add(std::vector<double>{1}); }, "the values are float64"));
  EXPECT_TRUE(refuses([&] { total.add_dot(x, std::vector<float>{1}); }, "expected equal lengths"));
  EXPECT_TRUE(refuses([&] { total.add(wf::stream{}, x); }, "host memory"));
  EXPECT_TRUE(refuses([&] { total.merge(turned); }, "for float32 of shape (3, 2); expected float32 of shape (2, 3)"));
  EXPECT_TRUE(
      refuses([&] { total.set_state(turned.state()); }, "not that of an accumulator for float32 of shape (2, 3)"));
  EXPECT_TRUE(refuses([&] { total.set_state(words(before.size())); }, "not that of an accumulator"));
  EXPECT_TRUE(refuses([&] { total.set_state({1, 2}); }, "has 2 words"));
  EXPECT_TRUE(refuses([&] { return total.result(); }, "read one cell"));
  EXPECT_TRUE(refuses([&] { return total[6]; }, "no cell 6"));
  EXPECT_TRUE(refuses([] { return wf::accumulator<float>(-1); }, "shape (-1,)"));
  EXPECT_EQ(total.state(), before);

  wf::accumulator<float> mixed = holding(x);
  mixed.add_dot(x, x);
  EXPECT_EQ(mixed.result(), 21 + 91);
  EXPECT_TRUE(refuses([&] { return mixed.mean(); }, "holds products"));
}

TEST(an_accumulator, may_be_shared_by_threads) {
  const std::vector<double> x(5000, 0.5);
  wf::accumulator<double> total;
  const auto work = [&] {
    for (int i = 0; i < 200; ++i) total.add(x);
    EXPECT_EQ(total.mean(), 0.5);
  };
  std::thread other(work);
  work();
  other.join();
  EXPECT_EQ(total.result(), 1e6);
}

TEST(an_accumulator, goes_from_c_to_cxx_and_back) {
  const std::int8_t matrix[] = {1, 2, 3, -4, 5, 6};
  const bool keep[] = {true, false, true};
  const std::int64_t shape[] = {2};
  const wf_operand inputs[] = {wf_matrix(matrix, 2, 3, WF_INT8), wf_vector(keep, 3, WF_BOOL)};
  wf_accumulator* total = nullptr;
  ASSERT_EQ(wf_accumulator_create(WF_INT32, 1, shape, &total), WF_OK);
  ASSERT_EQ(wf_accumulator_add(total, inputs, 1, &inputs[1], nullptr), WF_OK);
  ASSERT_EQ(wf_accumulator_merge(total, total), WF_OK);
  double spreads[2] = {};
  ASSERT_EQ(wf_accumulator_read(total, "var", 1, WF_FLOAT64, spreads, 2), WF_OK);
  EXPECT_EQ(spreads[0], 4.0 / 3);
  EXPECT_EQ(spreads[1], 100.0 / 3);

  wf_accumulator_facts facts{};
  ASSERT_EQ(wf_accumulator_describe(total, &facts), WF_OK);
  std::vector<char> bytes(facts.bytes);
  ASSERT_EQ(wf_accumulator_serialise(total, bytes.data(), facts.bytes), WF_OK);
  const auto twin = wf::accumulator<int>::deserialise(bytes);
  words state(facts.words);
  ASSERT_EQ(wf_accumulator_get_state(total, state.data(), facts.words), WF_OK);
  EXPECT_EQ(state, twin.state());
  ASSERT_EQ(wf_accumulator_clear(total), WF_OK);
  ASSERT_EQ(wf_accumulator_set_state(total, state.data(), facts.words), WF_OK);
  const wf_along last{1, {-1}, 0};
  ASSERT_EQ(wf_accumulator_add(total, inputs, 2, nullptr, &last), WF_OK);
  words sums(2);
  ASSERT_EQ(wf_accumulator_read(total, "sum", 0, WF_INT64, sums.data(), 2), WF_OK);
  EXPECT_EQ(sums, (words{12, 6}));

  EXPECT_EQ(wf_accumulator_read(total, "sum", 0, WF_INT64, sums.data(), 1), WF_INVALID_ARGUMENT);
  EXPECT_EQ(wf_accumulator_read(total, "median", 0, WF_FLOAT64, spreads, 2), WF_INVALID_ARGUMENT);
  EXPECT_EQ(wf_accumulator_read(total, "count", 0, WF_FLOAT64, spreads, 2), WF_INVALID_TYPE);
  EXPECT_EQ(wf_accumulator_add(total, nullptr, 1, nullptr, nullptr), WF_INVALID_ARGUMENT);
  EXPECT_EQ(wf_accumulator_add(nullptr, inputs, 1, nullptr, nullptr), WF_INVALID_ARGUMENT);
  wf_accumulator_destroy(total);
  EXPECT_EQ(wf_accumulator_create(WF_INT8, 0, nullptr, &total), WF_INVALID_TYPE);
  EXPECT_EQ(wf_accumulator_deserialise(bytes.data(), facts.bytes - 1, &total), WF_INVALID_ARGUMENT);
  ASSERT_EQ(wf_accumulator_deserialise(bytes.data(), facts.bytes, &total), WF_OK);
  wf_accumulator_destroy(total);
}

}  // namespace
}  // namespace support
