// warpfold.h over the dispatch.
#include <cstdio>
#include <cstring>
#include <new>

#include "dispatch/invocation.hpp"
#include "gpu/gpu.hpp"
#include "warpfold/error.hpp"
#include "warpfold/warpfold.h"

namespace warpfold::dispatch {
namespace {

static_assert(WF_BOOL == static_cast<int>(element::boolean) && WF_FLOAT64 == static_cast<int>(element::float64));
static_assert(WF_OUTCOME_OVERFLOW == static_cast<int>(status::overflow) &&
              WF_OUTCOME_EMPTY == static_cast<int>(status::empty));

/// Of a fixed size, so that reporting a failure cannot fail.
thread_local char message[1024] = "";

enum class mode { run, run_after, enqueue };

argument argument_of(const formula& what, int index, const wf_operand& given) {
  const std::string& name = what.names[index];
  if (given.type < WF_BOOL || given.type > WF_FLOAT64)
    what.refuse<type_error>(name + " has the unknown type " + std::to_string(given.type));
  argument made;
  made.type = static_cast<element>(given.type);
  if (given.rank == WF_NUMBER) {
    if (given.type != WF_INT64 && given.type != WF_FLOAT64)
      what.refuse<type_error>(name + " is a number of type " + name_of(made.type) + "; expected int64 or float64");
    made.is_number = true;
    made.number = given.type == WF_INT64 ? host_number(given.integer) : host_number(given.real);
    return made;
  }
  if (given.rank < 0 || given.rank > WF_MAX_RANK)
    what.refuse(name + " has rank " + std::to_string(given.rank) + "; expected 0 to 8");
  made.data = const_cast<void*>(given.data);
  made.rank = given.rank;
  made.shape = given.shape;
  made.strides = given.strides;
  for (int axis = 0; axis < given.rank; ++axis) {
    if (given.shape[axis] < 0) what.refuse(name + " has the impossible shape " + shape_text(made));
  }
  return made;
}

const formula& choose_formula(const operation& named, int count, const wf_operand& out, const wf_options& options,
                              bool has_axes) {
  const wf_type wanted = named.kind == operation::role::cast ? out.type : options.dtype;
  const bool is_known = wanted >= 0 && wanted <= WF_FLOAT64;
  const int most = named.takes_epsilon ? 3 : named.arity;
  const extras given{named.takes_epsilon && count > 1, named.takes_epsilon && count > 2, options.where != nullptr, true,
                     has_axes};
  const formula& what = formula_for(named, given, is_known ? static_cast<element>(wanted) : element::none);
  if (!is_known) what.refuse<type_error>("the result has the unknown type " + std::to_string(wanted));
  if (count < named.arity || count > most) {
    what.refuse("there are " + std::to_string(count) + " inputs; expected " + (most > named.arity ? "1 to " : "") +
                std::to_string(most));
  }
  if (options.ddof != 0 && !named.takes_ddof) what.refuse("only var and std take ddof");
  if (options.outcome != nullptr && !named.reduces()) what.refuse("only a reduction takes outcome");
  return what;
}

/// Without any, a norm is along the last axis, with its usual epsilon.
row_settings settings_of(const formula& what, const operation& named, const wf_along* along) {
  if (along == nullptr) return {call::axis_list::last(), false, named.usual_epsilon};
  if (named.matrix != operation::matrix_form::none) what.refuse("it takes no axes");
  if (along->count < 0 || along->count > WF_MAX_RANK)
    what.refuse("there are " + std::to_string(along->count) + " axes; expected 0 to 8");
  row_settings made{{}, false, along->eps};
  for (int i = 0; i < along->count; ++i) made.axes.add(along->axes[i]);
  return made;
}

void perform(mode how, stream on, const char* name, const wf_operand* inputs, int count, const wf_operand& out,
             const wf_options& options, const wf_along* along) {
  if (name == nullptr || inputs == nullptr)
    throw std::invalid_argument("warpfold: operation or inputs is a null pointer");
  const operation& named = find_operation(name);
  const formula& what = choose_formula(named, count, out, options, along != nullptr);
  argument arguments[4];
  const int last = what.arguments() - 1;
  for (int i = 0; i < count; ++i) arguments[i] = argument_of(what, i, inputs[i]);
  if (options.where != nullptr) arguments[count] = argument_of(what, count, *options.where);
  arguments[last] = argument_of(what, last, out);
  const row_settings settings = settings_of(what, named, along);
  invocation made(what, arguments, false, &settings);

  void* place = const_cast<void*>(out.data);
  bool comes_to_host = false;
  if (named.reduces()) {
    comes_to_host =
        how != mode::enqueue && !what.has_axes && place != nullptr && !gpu::locate(place, std::nullopt).on_gpu();
    if (comes_to_host) made.outlet(0).has_out = false;  // a kernel cannot write there
    made.outlet(0).ddof = options.ddof;
    if (how == mode::enqueue) made.outlet(0).status = reinterpret_cast<status*>(options.outcome);
  }
  how == mode::run ? made.run() : how == mode::run_after ? made.run_after(on) : made.enqueue(on);
  if (comes_to_host) std::memcpy(place, &made.outlet(0).bits, size_of(made.result(0).type));
}

wf_status guarded(mode how, wf_stream on, const char* name, const wf_operand* inputs, int count, const wf_operand& out,
                  const wf_options* options, const wf_along* along = nullptr) {
  const auto failed = [](wf_status code, const std::exception& error) {
    std::snprintf(message, sizeof(message), "%s", error.what());
    return code;
  };
  try {
    perform(how, on, name, inputs, count, out, options != nullptr ? *options : wf_options{}, along);
    return WF_OK;
  } catch (const type_error& error) {
    return failed(WF_INVALID_TYPE, error);
  } catch (const std::invalid_argument& error) {
    return failed(WF_INVALID_ARGUMENT, error);
  } catch (const std::overflow_error& error) {
    return failed(WF_OVERFLOW, error);
  } catch (const cuda_error& error) {
    return failed(WF_CUDA_ERROR, error);
  } catch (const std::exception& error) {
    return failed(WF_SYSTEM_ERROR, error);
  }
}

}  // namespace
}  // namespace warpfold::dispatch

using warpfold::dispatch::guarded;
using warpfold::dispatch::mode;

wf_operand wf_vector(const void* data, int64_t count, wf_type type) { return {type, 1, data, {count}, {1}, 0, 0}; }

wf_operand wf_matrix(const void* data, int64_t rows, int64_t columns, wf_type type) {
  return {type, 2, data, {rows, columns}, {columns, 1}, 0, 0};
}

wf_operand wf_scalar(const void* data, wf_type type) { return {type, 0, data, {}, {}, 0, 0}; }
wf_operand wf_integer(int64_t value) { return {WF_INT64, WF_NUMBER, nullptr, {}, {}, value, 0}; }
wf_operand wf_real(double value) { return {WF_FLOAT64, WF_NUMBER, nullptr, {}, {}, 0, value}; }

wf_status wf_run(const char* operation, const wf_operand* inputs, int count, wf_operand out,
                 const wf_options* options) {
  return guarded(mode::run, nullptr, operation, inputs, count, out, options);
}

wf_status wf_run_after(wf_stream stream, const char* operation, const wf_operand* inputs, int count, wf_operand out,
                       const wf_options* options) {
  return guarded(mode::run_after, stream, operation, inputs, count, out, options);
}

wf_status wf_enqueue(wf_stream stream, const char* operation, const wf_operand* inputs, int count, wf_operand out,
                     const wf_options* options) {
  return guarded(mode::enqueue, stream, operation, inputs, count, out, options);
}

wf_status wf_run_along(const char* operation, const wf_operand* inputs, int count, wf_operand out, wf_along along,
                       const wf_options* options) {
  return guarded(mode::run, nullptr, operation, inputs, count, out, options, &along);
}

wf_status wf_run_after_along(wf_stream stream, const char* operation, const wf_operand* inputs, int count,
                             wf_operand out, wf_along along, const wf_options* options) {
  return guarded(mode::run_after, stream, operation, inputs, count, out, options, &along);
}

wf_status wf_enqueue_along(wf_stream stream, const char* operation, const wf_operand* inputs, int count, wf_operand out,
                           wf_along along, const wf_options* options) {
  return guarded(mode::enqueue, stream, operation, inputs, count, out, options, &along);
}

const char* wf_message() { return warpfold::dispatch::message; }
const char* wf_version() { return WARPFOLD_VERSION; }
