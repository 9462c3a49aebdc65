// warpfold._core: the entry points, which warpfold/_core.pyi describes.
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <omp.h>

#include <algorithm>

#include "call.hpp"
#include "cpu/loops.hpp"
#include "gpu/gpu.hpp"
#include "warpfold/device.hpp"
#include "warpfold/error.hpp"
#include "warpfold/warpfold.h"

namespace warpfold::python {
namespace {

using dispatch::formula;

PyObject* const* items_of(const nb::tuple& items, std::size_t expected) {
  if (items.size() != expected) throw std::invalid_argument("warpfold: the call has the wrong number of operands");
  return PySequence_Fast_ITEMS(items.ptr());
}

int64 integer_of(nb::handle given, const char* rule) {
  if (PyIndex_Check(given.ptr()) == 0) throw dispatch::type_error(std::string("warpfold: ") + rule);
  const int64 value = PyNumber_AsSsize_t(given.ptr(), nullptr);  // it saturates
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  return value;
}

int64 ddof_of(nb::handle given) { return integer_of(given, "ddof must be an integer"); }

nb::object own(const char* name) { return nb::module_::import_("warpfold._core").attr(name); }

call::axis_list axes_of(nb::handle given) {
  if (given.is_none()) return call::axis_list::all();
  call::axis_list made;
  if (PyTuple_Check(given.ptr()) == 0 && PyList_Check(given.ptr()) == 0) {
    made.add(integer_of(given, "axis must be an integer, or a tuple of them"));
  } else {
    for (const nb::handle axis : given) made.add(integer_of(axis, "axis must be an integer, or a tuple of them"));
  }
  return made;
}

bool truth_of(nb::handle given) { return static_cast<bool>(nb::bool_(given)); }

double epsilon_of(nb::handle given) {
  const double value = PyFloat_AsDouble(given.ptr());
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  return value;
}

nb::object apply(const nb::tuple& settings, const nb::tuple& operands) {
  const bool takes_axes = settings.size() == 6;
  PyObject* const* setting = items_of(settings, takes_axes ? 6 : 4);
  const dispatch::operation& named = dispatch::find_operation(nb::cast<std::string_view>(nb::handle(setting[0])));
  const bool has_axes = takes_axes && (setting[4] != Py_None || !named.reduces() || truth_of(setting[5]));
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
  if (call.interceptor()) return call.interceptor()(own("apply"), settings, operands);
  dispatch::row_settings along;
  if (has_axes) along = {axes_of(setting[4]), truth_of(setting[5]), named.takes_epsilon ? epsilon_of(setting[2]) : 0};
  nb::object result;
  call.run(&result, named.takes_ddof ? ddof_of(setting[2]) : 0, &along);
  return result;
}

nb::object run(const nb::tuple& settings, const nb::tuple& operands) {
  PyObject* const* setting = items_of(settings, 2);
  const auto& what = nb::cast<const formula&>(nb::handle(setting[0]));
  python_call call(what, items_of(operands, what.arguments()), nb::cast<bool>(nb::handle(setting[1])));
  if (call.interceptor()) return call.interceptor()(own("run"), settings, operands);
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

void define_tables(nb::module_& module) {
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

void define_errors(nb::module_& module) {
  const nb::exception<cuda_error> cuda(module, "CudaError", PyExc_RuntimeError);
  cuda.attr("__module__") = "warpfold";
  cuda.attr("__doc__") = "CUDA failed, or is missing.";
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
  module.def("apply", apply);
  module.def("run", run);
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
