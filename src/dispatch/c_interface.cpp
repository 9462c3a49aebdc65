// The calls of warpfold.h, over the dispatch.
#include <cstring>

#include "dispatch/c_arguments.hpp"
#include "dispatch/invocation.hpp"
#include "gpu/gpu.hpp"

namespace warpfold::dispatch {
namespace {

enum class mode { run, run_after, enqueue };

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
  return {axes_in(what, *along), false, along->eps};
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

wf_status attempt(mode how, wf_stream on, const char* name, const wf_operand* inputs, int count, const wf_operand& out,
                  const wf_options* options, const wf_along* along = nullptr) {
  return guarded(
      [&] { perform(how, on, name, inputs, count, out, options != nullptr ? *options : wf_options{}, along); });
}

}  // namespace
}  // namespace warpfold::dispatch

using warpfold::dispatch::attempt;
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
  return attempt(mode::run, nullptr, operation, inputs, count, out, options);
}

wf_status wf_run_after(wf_stream stream, const char* operation, const wf_operand* inputs, int count, wf_operand out,
                       const wf_options* options) {
  return attempt(mode::run_after, stream, operation, inputs, count, out, options);
}

wf_status wf_enqueue(wf_stream stream, const char* operation, const wf_operand* inputs, int count, wf_operand out,
                     const wf_options* options) {
  return attempt(mode::enqueue, stream, operation, inputs, count, out, options);
}

wf_status wf_run_along(const char* operation, const wf_operand* inputs, int count, wf_operand out, wf_along along,
                       const wf_options* options) {
  return attempt(mode::run, nullptr, operation, inputs, count, out, options, &along);
}

wf_status wf_run_after_along(wf_stream stream, const char* operation, const wf_operand* inputs, int count,
                             wf_operand out, wf_along along, const wf_options* options) {
  return attempt(mode::run_after, stream, operation, inputs, count, out, options, &along);
}

wf_status wf_enqueue_along(wf_stream stream, const char* operation, const wf_operand* inputs, int count, wf_operand out,
                           wf_along along, const wf_options* options) {
  return attempt(mode::enqueue, stream, operation, inputs, count, out, options, &along);
}

const char* wf_version() { return WARPFOLD_VERSION; }
