// The SIMD loops, compiled once for each instruction set, behind plain function pointers.
#pragma once

#include <string_view>

#include "warpfold/call/view.hpp"
#include "warpfold/exact/accumulator.hpp"

namespace warpfold::cpu {

inline constexpr int max_arity = 3;

/// Room for any reducer's state.
struct alignas(16) any_state {
  unsigned char bytes[32];
};

/// float32 terms are widened, so one accumulator serves both types.
using exact_sum = exact::accumulator<double>;

// `values` points to an array for each argument. The caller has set rounding to nearest.

using function_loop = void (*)(void* out, const void* const* values, int64 count);

struct reducer_loops {
  void (*start)(any_state& state);
  void (*fold)(any_state& state, const void* const* values, int64 count);
  void (*merge)(any_state& state, const any_state& other);
  bool (*finish)(const any_state& state, void* result);
  // Null unless the reducer is enclosed.
  void (*add_exactly)(exact_sum& sum, const void* const* values, int64 count);
  void (*round)(const exact_sum& sum, void* result);
};

// For this CPU's best instruction set. They throw std::invalid_argument if there is no such loop.

function_loop find_function(std::string_view name, const call::dtype* type);
reducer_loops find_reducer(std::string_view name, const call::dtype* type);

}  // namespace warpfold::cpu
