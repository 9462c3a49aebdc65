// Instantiates the loops of the element functions, for every type and instruction set.
#include "warpfold/ops/functions.hpp"

#include <utility>

#include "call/search.hpp"
#include "cpu/loops.hpp"
#include "cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/functions.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

#include "cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpfold::cpu::HWY_NAMESPACE {
namespace {

template <class Function, class T, int Argument>
using argument_type = choose<Function::takes_condition && Argument == 0, ops::flag, ops::lifted<T>>;

template <class Function, class T, int... Argument>
__attribute__((flatten)) void map(void* out, const void* const* values, int64 count) {
  using result = ops::lifted<typename Function::template result<T>>;
  const void* const arrays[] = {values[Argument]...};
  // No iteration depends on another.
#pragma omp simd
  for (int64 i = 0; i < count; ++i) {
    static_cast<result*>(out)[i] = ops::apply_lifted<Function, T>(
        static_cast<const argument_type<Function, T, Argument>*>(arrays[Argument])[i]...);
  }
}

template <class Function, class T, int... Argument>
function_loop map_for(indices<Argument...> /*arguments*/) {
  using result = typename Function::template result<T>;
  if constexpr (is_same<Function, ops::cast<result>> && is_same<ops::lifted<result>, ops::lifted<T>>) {
    return nullptr;
  } else {
    return map<Function, choose<Function::knows_halves && is_half<T>, float16, ops::lifted<T>>, Argument...>;
  }
}

function_loop search_functions(std::string_view name, const call::dtype* type) {
  function_loop found = nullptr;
  with_operation(ops::functions{}, name, type, [&](auto function, auto value) {
    found = map_for<decltype(function), decltype(value)>(indices_below<function.arity>{});
    return true;
  });
  return found;
}

function_loop search_products(bool subtracts, bool product_first, const call::dtype* type) {
  function_loop found = nullptr;
  const auto with_value = [&](auto value) {
    using T = decltype(value);
    found = !subtracts      ? map<ops::with_product<ops::add, true>, T, 0, 1, 2>
            : product_first ? map<ops::with_product<ops::subtract, true>, T, 0, 1, 2>
                            : map<ops::with_product<ops::subtract, false>, T, 0, 1, 2>;
  };
  with_type(type, with_value, type_list<float, double>{});
  return found;
}

function_loop search_narrow(std::string_view name, const call::dtype* carrier) {
  function_loop found = nullptr;
  const auto with_function = [&](auto function) {
    using wrapping = ops::on_low_bits<decltype(function)>;
    constexpr indices_below<decltype(function)::arity> arguments{};
    found = carrier->size == 1 ? map_for<wrapping, uint8>(arguments) : map_for<wrapping, uint16>(arguments);
  };
  call::with_name(name, with_function, type_list<ops::add, ops::subtract, ops::multiply, ops::fma, ops::negate>{});
  return found;
}

using floats = simd<float>::tag;

template <class Half>
__attribute__((flatten)) void lift(void* out, const void* const* values, int64 count) {
  const bits_view<Half> x{static_cast<const Half*>(values[0])};
  auto* wide = static_cast<float*>(out);
  int64 i = 0;
  for (; i + simd<float>::size <= count; i += simd<float>::size)
    hn::StoreU(load_floats(floats{}, x.elements + i), floats{}, wide + i);
  for (; i < count; ++i) wide[i] = exact::to_float(x[i]);
}

template <class Half>
__attribute__((flatten)) void lower(void* out, const void* const* values, int64 count) {
  const auto* x = static_cast<const float*>(values[0]);
  auto* narrow = static_cast<typename bits_view<Half>::bits*>(out);
  int64 whole = 0;  // NOLINT(misc-const-correctness)
  // Without the instruction, and for bfloat16, Highway truncates.
  if constexpr (HWY_ARCH_X86 != 0 && HWY_TARGET <= HWY_AVX2 && is_same<Half, float16>) {
    const hn::Rebind<hwy::float16_t, floats> halves;
    for (; whole + simd<float>::size <= count; whole += simd<float>::size) {
      hn::StoreU(hn::DemoteTo(halves, hn::LoadU(floats{}, x + whole)), halves,
                 static_cast<hwy::float16_t*>(out) + whole);
    }
  }
#pragma omp simd
  for (int64 i = whole; i < count; ++i) narrow[i] = exact::from_float<Half>(x[i]).bits;
}

/// All three steps on a few vectors at a time, which stay in registers.
template <class Function, class Half, int... Argument>
__attribute__((flatten)) void map_halves(void* out, const void* const* values, int64 count) {
  constexpr int64 strip = int64{2} * simd<float>::size;
  const Half* const arrays[] = {static_cast<const Half*>(values[Argument])...};
  const auto take = [&](int64 first, int64 here) HWY_ATTR {
    float wide[sizeof...(Argument) + 1][strip];
    const void* const narrow[] = {arrays[Argument] + first...};
    const void* const steps[] = {wide[Argument]..., wide[sizeof...(Argument)]};
    (lift<Half>(wide[Argument], narrow + Argument, here), ...);
    map<Function, Half, Argument...>(wide[sizeof...(Argument)], steps, here);
    lower<Half>(static_cast<Half*>(out) + first, steps + sizeof...(Argument), here);
  };
  int64 first = 0;
  for (; first + strip <= count; first += strip) take(first, strip);
  take(first, count % strip);
}

template <class Function, class Half, int... Argument>
function_loop map_halves_for(indices<Argument...> /*arguments*/) {
  return map_halves<Function, Half, Argument...>;
}

function_loop search_half_functions(std::string_view name, const call::dtype* type) {
  using cheap = type_list<ops::add, ops::subtract, ops::multiply, ops::divide, ops::negate, ops::abs, ops::sqrt,
                          ops::minimum, ops::maximum, ops::relu, ops::leaky_relu>;
  function_loop found = nullptr;
  const auto with_half = [&](auto half) {
    const auto with_function = [&](auto function) {
      found = map_halves_for<decltype(function), decltype(half)>(indices_below<decltype(function)::arity>{});
    };
    call::with_name(name, with_function, cheap{});
  };
  with_type(type, with_half, type_list<float16, bfloat16>{});
  return found;
}

half_loops search_halves(const call::dtype* type) {
  half_loops found{};
  with_type(
      type, [&](auto half) { found = {lift<decltype(half)>, lower<decltype(half)>}; }, type_list<float16, bfloat16>{});
  return found;
}

}  // namespace
}  // namespace warpfold::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpfold::cpu {
namespace {
HWY_EXPORT(search_functions);
HWY_EXPORT(search_products);
HWY_EXPORT(search_narrow);
HWY_EXPORT(search_half_functions);
HWY_EXPORT(search_halves);
}  // namespace

function_loop find_function(std::string_view name, const call::dtype* type) {
  return HWY_DYNAMIC_DISPATCH(search_functions)(name, type);
}

function_loop find_product_loop(bool subtracts, bool product_first, const call::dtype* type) {
  return HWY_DYNAMIC_DISPATCH(search_products)(subtracts, product_first, type);
}

function_loop find_narrow_function(std::string_view name, const call::dtype* carrier) {
  return HWY_DYNAMIC_DISPATCH(search_narrow)(name, carrier);
}

function_loop find_half_function(std::string_view name, const call::dtype* type) {
  return HWY_DYNAMIC_DISPATCH(search_half_functions)(name, type);
}

half_loops find_half_loops(const call::dtype* type) { return HWY_DYNAMIC_DISPATCH(search_halves)(type); }

}  // namespace warpfold::cpu
#endif
