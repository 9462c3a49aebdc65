// The accumulators of warpfold.h.
#include <algorithm>

#include "dispatch/c_arguments.hpp"
#include "dispatch/invocation.hpp"
#include "gpu/gpu.hpp"
#include "tally/cells.hpp"

struct wf_accumulator {
  warpfold::call::any_accumulator own;
};

namespace warpfold::dispatch {
namespace {

template <class T>
T& present(T* pointer, const char* name) {
  if (pointer == nullptr) tally::refuse("{} is a null pointer", name);
  return *pointer;
}

element element_of(wf_type type) {
  if (type < WF_BOOL || type > WF_FLOAT64) tally::refuse<type_error>("there is no type {}", type);
  return static_cast<element>(type);
}

/// Where a caller wants `count` things, for which it has `room`.
template <class T>
T* place_for(T* out, int64 room, int64 count) {
  if (room != count) tally::refuse("the size of out is {}; expected {}", room, count);
  if (count > 0 && gpu::locate(&present(out, "out"), std::nullopt).kind == call::location::memory::device)
    tally::refuse("out is in device memory; expected host memory");
  return out;
}

void add(wf_accumulator* to, std::optional<stream> on, const wf_operand* inputs, int count, const wf_operand* where,
         const wf_along* along) {
  call::any_accumulator& own = present(to, "the accumulator").own;
  const formula& what = addition_formula(count == 2, where != nullptr);
  if (count < 1 || count > 2) what.refuse(std::format("there are {} inputs; expected 1 or 2", count));
  argument arguments[3];
  for (int i = 0; i < count; ++i) arguments[i] = argument_of(what, i, (&present(inputs, "inputs"))[i]);
  if (where != nullptr) arguments[count] = argument_of(what, count, *where);
  const row_settings settings{along != nullptr ? axes_in(what, *along) : own.usual_axes()};
  invocation(what, arguments, false, &settings).add_to(own, on, !on);
}

}  // namespace
}  // namespace warpfold::dispatch

namespace dispatch = warpfold::dispatch;
using dispatch::guarded;
using dispatch::present;
using warpfold::call::any_accumulator;

wf_status wf_accumulator_create(wf_type type, int rank, const int64_t* shape, wf_accumulator** made) {
  return guarded([&] {
    wf_accumulator*& place = present(made, "made");
    if (rank < 0 || rank >= WF_MAX_RANK) warpfold::tally::refuse("the rank is {}; expected 0 to 7", rank);
    if (rank > 0) present(shape, "shape");
    place = new wf_accumulator{{dispatch::element_of(type), {shape, shape + rank}}};
  });
}

void wf_accumulator_destroy(wf_accumulator* total) { delete total; }

wf_status wf_accumulator_add(wf_accumulator* total, const wf_operand* inputs, int count, const wf_operand* where,
                             const wf_along* along) {
  return guarded([&] { dispatch::add(total, std::nullopt, inputs, count, where, along); });
}

wf_status wf_accumulator_enqueue(wf_stream stream, wf_accumulator* total, const wf_operand* inputs, int count,
                                 const wf_operand* where, const wf_along* along) {
  return guarded([&] { dispatch::add(total, stream, inputs, count, where, along); });
}

wf_status wf_accumulator_merge(wf_accumulator* total, const wf_accumulator* other) {
  return guarded([&] { present(total, "the accumulator").own.merge(present(other, "other").own); });
}

wf_status wf_accumulator_clear(wf_accumulator* total) {
  return guarded([&] { present(total, "the accumulator").own.clear(); });
}

wf_status wf_accumulator_read(const wf_accumulator* total, const char* statistic, int64_t ddof, wf_type type, void* out,
                              int64_t cells) {
  return guarded([&] {
    const any_accumulator& own = present(total, "the accumulator").own;
    own.read(&present(statistic, "statistic"), ddof, dispatch::element_of(type),
             dispatch::place_for(static_cast<char*>(out), cells, own.cells()));
  });
}

wf_status wf_accumulator_describe(const wf_accumulator* total, wf_accumulator_facts* facts) {
  return guarded([&] {
    const any_accumulator& own = present(total, "the accumulator").own;
    const auto rank = static_cast<int32_t>(own.shape().size());
    present(facts, "facts") = {
        static_cast<wf_type>(own.type()), rank, {}, own.cells(), own.state_size(), own.serialised_size()};
    std::ranges::copy(own.shape(), facts->shape);
  });
}

wf_status wf_accumulator_get_state(const wf_accumulator* total, int64_t* out, int64_t words) {
  return guarded([&] {
    const std::vector<int64_t> state = present(total, "the accumulator").own.state();
    std::ranges::copy(state, dispatch::place_for(out, words, total->own.state_size()));
  });
}

wf_status wf_accumulator_set_state(wf_accumulator* total, const int64_t* state, int64_t words) {
  return guarded([&] { present(total, "the accumulator").own.set_state(state, words); });
}

wf_status wf_accumulator_serialise(const wf_accumulator* total, void* out, int64_t bytes) {
  return guarded([&] {
    const std::vector<std::byte> made = present(total, "the accumulator").own.serialise();
    std::ranges::copy(made, dispatch::place_for(static_cast<std::byte*>(out), bytes, total->own.serialised_size()));
  });
}

wf_status wf_accumulator_deserialise(const void* data, int64_t bytes, wf_accumulator** made) {
  return guarded([&] {
    wf_accumulator*& place = present(made, "made");
    place = new wf_accumulator{any_accumulator::deserialise(data, bytes)};
  });
}
