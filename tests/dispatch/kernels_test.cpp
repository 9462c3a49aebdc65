// What C and Python ask of the GPU beyond C++: several axes, and small integers. None of this needs a GPU.
#include <gtest/gtest.h>

#include <random>

#include "dispatch/recipe.hpp"
#include "gpu/jumps.hpp"
#include "gpu/nvrtc.hpp"

namespace warpfold::dispatch {
namespace {

TEST(jumps, divide_exactly_up_to_the_longest_array) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 20000; ++round) {
    const int64 near = int64{1} << (1 + round % 46);
    const auto period = std::clamp<int64>(
        round % 2 == 0 ? near + round / 46 % 3 - 1 : static_cast<int64>(random() % near), 2, max_length);
    const gpu::jump counter = gpu::jump::every(period, 1);
    const int64 multiple = static_cast<int64>(random() % max_length) / period * period;
    const int64 last = (max_length - 1) / period * period;
    for (const int64 index : {multiple, multiple - 1, last, last - 1, max_length - 1}) {
      ASSERT_EQ(counter.before(std::max<int64>(index, 0)), std::max<int64>(index, 0) / period)
          << index << " over " << period;
    }
  }
}

TEST(jumps, lead_to_every_element_and_tell_whether_packets_stay_whole) {
  std::mt19937 random(2);
  for (int round = 0; round < 2000; ++round) {
    call::view array(nullptr, 0, {});
    array.rank = 2 + round % 7;
    int64 count = 1;
    for (int axis = 0; axis < array.rank; ++axis) {
      count *= array.shape[axis] = 2 + static_cast<int64>(random() % (axis < 2 ? 7 : 2));
      array.strides[axis] = axis == 0 && round % 2 == 0 ? 1 : static_cast<int64>(random() % 41) - 20;
    }
    gpu::operand slots[call::view::max_rank];
    const bool pairs_are_whole = gpu::write_jumps(array, slots) % 2 == 0 && array.strides[0] == 1;
    for (int64 index = 0; index < count; ++index) {
      int64 expected = 0;
      for (int64 axis = 0, rest = index; axis < array.rank; rest /= array.shape[axis++])
        expected += rest % array.shape[axis] * array.strides[axis];
      auto found = static_cast<uint64>(index * array.strides[0]);
      for (int axis = 1; axis < array.rank; ++axis) found += copy_bits<gpu::jump>(slots[axis - 1]).before(index);
      ASSERT_EQ(static_cast<int64>(found), expected);
      ASSERT_TRUE(!pairs_are_whole || (expected - index) % 2 == 0);
    }
  }
}

form array_of(element type, uint8 jumps = 0) { return {form::role::array, type, jumps}; }

struct example {
  const char* operation;
  std::vector<form> forms;
  const char* part_of_name;
  element dtype = element::none;
};

TEST(dispatch, its_kernels_compile) {
  const form number{form::role::number, element::int64, 0};
  const std::vector<example> examples{
      {"var", {array_of(element::float32, 7)}, "operand<0, float, 7>"},
      {"dot", {array_of(element::uint32), array_of(element::int8)}, "zero_extend"},
      {"min", {array_of(element::int16, 1)}, "reduce<ops::min, uint16"},
      {"max", {array_of(element::boolean)}, "reduce<ops::max, uint8"},
      {"nanargmax", {array_of(element::bfloat16, 2)}, "is_number"},
      {"fma", {array_of(element::uint8, 1), number, array_of(element::int8, 2)}, "low_bits<uint16>"},
      {"cast", {array_of(element::float16)}, "ops::minimum", element::int8}};
  for (const example& one : examples) {
    const formula& what = formula_for(find_operation(one.operation), {}, one.dtype);
    const call::description& made = what.recipe_for(one.forms.data()).plan->what;
    EXPECT_NE(gpu::kernel_name(made).find(one.part_of_name), std::string::npos) << gpu::kernel_name(made);
    for (const int architecture : {75, 90})
      EXPECT_EQ(gpu::find_or_compile(gpu::kernel_name(made), architecture, gpu::kernel_cache({})).cubin.substr(1, 3),
                "ELF");
  }
}

// x -= y, and then x / norm(x): one slot is read and written, and a result is read again.
TEST(dispatch, a_traced_function_compiles) {
  const auto named = [](const char* name) { return &find_operation(name); };
  static const formula what("update", {"x", "y"},
                            {{named("subtract"), {0, 1}},
                             {named("assign"), {2}, -1, element::none, 0},
                             {named("norm"), {0}},
                             {named("divide"), {0, 4}},
                             {named("assign"), {5}}},
                            {3, 4, 6});
  const form forms[] = {array_of(element::float32, 1), array_of(element::float16, 2)};
  const call::description& made = what.recipe_for(forms).plan->what;
  EXPECT_EQ(made.slots(), 7);
  EXPECT_EQ(gpu::find_or_compile(gpu::kernel_name(made), 90, gpu::kernel_cache({})).cubin.substr(1, 3), "ELF");
}

TEST(dispatch, a_reduction_of_a_host_scalar_compiles) {
  static const formula what("both", {"x", "y"}, {{&find_operation("var"), {0}}, {&find_operation("sum"), {1}}}, {2, 3});
  const form forms[] = {{form::role::immediate, element::float32, 0}, array_of(element::float32)};
  EXPECT_EQ(gpu::find_or_compile(gpu::kernel_name(what.recipe_for(forms).plan->what), 90, gpu::kernel_cache({}))
                .cubin.substr(1, 3),
            "ELF");
}

TEST(dispatch, the_kernels_for_tallies_compile) {
  using loop = gpu::kernel_choice::loop;
  const std::vector<example> examples{{"cosine", {array_of(element::float64), array_of(element::float32)}, ""},
                                      {"nanstd", {array_of(element::float16)}, ""},
                                      {"var", {array_of(element::int64)}, ""},
                                      {"max", {array_of(element::int8)}, ""}};
  for (const example& one : examples) {
    const formula& what = formula_for(find_operation(one.operation), {false, false, false, false, true}, element::none);
    for (const auto& [kind, architecture] :
         {std::pair(loop::tally_rows, 75), {loop::tally_rows, 90}, {loop::end_tally, 90}}) {
      const std::string name = gpu::kernel_name(what.recipe_for(one.forms.data()).plan->what, {kind});
      EXPECT_EQ(gpu::find_or_compile(name, architecture, gpu::kernel_cache({})).cubin.substr(1, 3), "ELF") << name;
    }
  }
}

TEST(dispatch, a_plain_call_has_the_kernel_that_cxx_has) {
  const form forms[] = {array_of(element::float32), array_of(element::float32)};
  const formula& dot = formula_for(find_operation("dot"), {}, element::none);
  EXPECT_EQ(gpu::kernel_name(dot.recipe_for(forms).plan->what),
            "gpu::reduce_kernel<ops::reduce<ops::dot, float, ops::everything, ops::operand<0, float>, ops::operand<1, "
            "float>>>");
}

}  // namespace
}  // namespace warpfold::dispatch
