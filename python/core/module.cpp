// warpfold._core: the entry points, which warpfold/_core.pyi describes.
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <omp.h>

#include <algorithm>

#include "cpu/loops.hpp"
#include "entries.hpp"
#include "exchange.hpp"
#include "gpu/gpu.hpp"
#include "tally/agreement.hpp"
#include "warpfold/device.hpp"
#include "warpfold/error.hpp"
#include "warpfold/warpfold.h"

namespace warpfold::python {
namespace {

using dispatch::formula;

bool truth_of(nb::handle given) { return static_cast<bool>(nb::bool_(given)); }

double epsilon_of(nb::handle given) {
  const double value = PyFloat_AsDouble(given.ptr());
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  return value;
}

// `Across` several ranks, these two have one more setting, which carries the messages.

template <bool Across>
nb::object apply(const nb::tuple& settings, const nb::tuple& operands) {
  const bool takes_axes = settings.size() >= 6;
  PyObject* const* setting = items_of(settings, (takes_axes ? 6 : 4) + (Across ? 1 : 0));
  const dispatch::operation& named = dispatch::find_operation(nb::cast<std::string_view>(nb::handle(setting[0])));
  const bool has_axes = takes_axes && (Across || setting[4] != Py_None || !named.reduces() || truth_of(setting[5]));
  PyObject* const* given = items_of(operands, named.arity + (named.takes_epsilon ? 4 : 2));
  PyObject* present[5];
  PyObject** end = std::copy_n(given, named.arity, present);
  given += named.arity;
  const auto take = [&] {
    const bool is_there = *given != Py_None;
    if (is_there) *end++ = *given;
    ++given;
    return is_there;
  };
  const dispatch::extras extras{named.takes_epsilon && take(), named.takes_epsilon && take(), take(), take(), has_axes};

  python_call call(formula_for(named, extras, element_named(setting[1])), present, truth_of(setting[3]));
  if (call.interceptor()) return call.interceptor()(own(Across ? "apply_across" : "apply"), settings, operands);
  dispatch::row_settings along;
  if (has_axes) along = {axes_of(setting[4]), truth_of(setting[5]), named.takes_epsilon ? epsilon_of(setting[2]) : 0};
  nb::object result;
  if (Across) call.share_through(setting[settings.size() - 1]);
  call.run(&result, named.takes_ddof ? ddof_of(setting[2]) : 0, &along);
  return result;
}

template <bool Across>
nb::object run(const nb::tuple& settings, const nb::tuple& operands) {
  PyObject* const* setting = items_of(settings, Across ? 3 : 2);
  const auto& given = nb::cast<const formula&>(nb::handle(setting[0]));
  const formula& what = Across ? given.along_axes() : given;
  python_call call(what, items_of(operands, what.arguments()), nb::cast<bool>(nb::handle(setting[1])));
  if (call.interceptor()) return call.interceptor()(own(Across ? "run_across" : "run"), settings, operands);
  if (Across) call.share_through(setting[2]);
  nb::object results[max_items];
  call.run(results);
  const auto items = static_cast<int>(what.items.size());
  nb::object all = checked(PyTuple_New(items));
  for (int item = 0; item < items; ++item) PyTuple_SET_ITEM(all.ptr(), item, results[item].release().ptr());
  return all;
}

/// `tuple(map(type, values))`, which in Python is a sixth of a small fused call.
nb::object types_of(const nb::tuple& values) {
  const auto count = static_cast<Py_ssize_t>(values.size());
  nb::object types = checked(PyTuple_New(count));
  for (Py_ssize_t i = 0; i < count; ++i) PyTuple_SET_ITEM(types.ptr(), i, values[i].type().inc_ref().ptr());
  return types;
}

using step_fields = std::tuple<std::string, std::vector<int>, int, int, int, nb::handle, nb::tuple>;

const formula* make_formula(std::string title, std::vector<std::string> names, const std::vector<step_fields>& fields,
                            std::vector<int> items, std::vector<std::pair<int, int>> apart) {
  std::vector<dispatch::step> steps;
  for (const auto& [name, inputs, mask, dtype, out, ddof, along] : fields) {
    dispatch::step& made = steps.emplace_back(dispatch::step{
        &dispatch::find_operation(name), {-1, -1, -1, -1}, mask, static_cast<element>(dtype), out, ddof_of(ddof)});
    for (std::size_t i = 0; i < inputs.size(); ++i) made.inputs.at(i) = inputs[i];
    made.has_axes = !along.empty();
    if (made.has_axes) made.along = {axes_of(along[0]), truth_of(along[1])};
  }
  return new formula(std::move(title), std::move(names), std::move(steps), std::move(items), std::move(apart));
}

/// Each input is an element, and whether it is a number rather than an array.
const char* result_type(std::string_view name, const std::vector<std::pair<int, bool>>& inputs, nb::handle dtype) {
  using role = dispatch::form::role;
  const formula& what = formula_for(dispatch::find_operation(name), {}, element_named(dtype));
  std::vector<dispatch::form> forms(what.arguments());
  for (int i = 0; i < what.arguments(); ++i)
    forms[i] = {inputs.at(i).second ? role::number : role::array, static_cast<element>(inputs.at(i).first), 0};
  return dispatch::name_of(what.recipe_for(forms.data()).results[0].type);
}

void define_tables(const nb::module_& module) {
  nb::list elements;
  for (int type = 0; type < call::element_count; ++type) elements.append(dispatch::name_of(static_cast<element>(type)));
  module.attr("elements") = elements;
  nb::dict operations;
  for (const dispatch::operation& one : dispatch::operations())
    operations[one.name.c_str()] = nb::make_tuple(one.arity, one.reduces(), one.takes_ddof);
  nb::dict norms;
  for (const dispatch::operation& one : dispatch::operations()) {
    if (one.kind == dispatch::operation::role::norm) norms[one.name.c_str()] = one.usual_epsilon;
  }
  module.attr("norms") = norms;
  module.attr("operations") = operations;
  module.attr("version") = wf_version();
}

void define_errors(const nb::module_& module) {
  const nb::exception<cuda_error> cuda(module, "CudaError", PyExc_RuntimeError);
  cuda.attr("__module__") = "warpfold";
  cuda.attr("__doc__") = "CUDA failed, or is missing.";
  const nb::exception<rank_error> rank(module, "RankError", PyExc_RuntimeError);
  rank.attr("__module__") = "warpfold";
  rank.attr("__doc__") = "A call over several ranks failed on another of them, which raises the reason.";
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const dispatch::type_error& error) {
      PyErr_SetString(PyExc_TypeError, error.what());
    }
  });
}

void define(nb::module_& module) {
  nb::set_leak_warnings(false);  // formulas and frameworks last as long as the process
  numpy();
  define_tables(module);
  define_errors(module);

  nb::class_<formula>(module, "Formula");  // NOLINT(bugprone-unused-raii)
  module.def("formula", make_formula, nb::rv_policy::reference);
  module.def("apply", apply<false>);
  module.def("run", run<false>);
  module.def("apply_across", apply<true>);
  module.def("run_across", run<true>);
  module.def("report_failure", [](nb::handle all_reduce) { tally::report_failure(exchange_through(all_reduce)); });
  define_accumulator(module);
  module.def("types_of", types_of);
  module.def("result_type", result_type, nb::arg("name"), nb::arg("inputs"), nb::arg("dtype").none());

  module.def("open_gate", open_gate);

  module.def("instruction_set", cpu::instruction_set);
  module.def("threads", omp_get_max_threads);
  module.def("gpu_name", gpu_name);
  module.def("compiler_name", gpu::compiler_name);
  module.def("look_for_compiler_in", gpu::look_for_compiler_in);
}

}  // namespace
}  // namespace warpfold::python

NB_MODULE(_core, module) { warpfold::python::define(module); }  // NOLINT: the macro's own names
