// What the module's entry points share: reading their settings.
#pragma once

#include "call.hpp"

namespace warpfold::python {

inline PyObject* const* items_of(const nb::tuple& items, std::size_t expected) {
  if (items.size() != expected) throw std::invalid_argument("warpfold: the call has the wrong number of operands");
  return PySequence_Fast_ITEMS(items.ptr());
}

inline int64 integer_of(nb::handle given, const char* rule) {
  if (PyIndex_Check(given.ptr()) == 0) throw dispatch::type_error(std::string("warpfold: ") + rule);
  const int64 value = PyNumber_AsSsize_t(given.ptr(), nullptr);  // it saturates
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  return value;
}

inline int64 ddof_of(nb::handle given) { return integer_of(given, "ddof must be an integer"); }

inline call::axis_list axes_of(nb::handle given) {
  if (given.is_none()) return call::axis_list::all();
  call::axis_list made;
  if (PyTuple_Check(given.ptr()) == 0 && PyList_Check(given.ptr()) == 0) {
    made.add(integer_of(given, "axis must be an integer, or a tuple of them"));
  } else {
    for (const nb::handle axis : given) made.add(integer_of(axis, "axis must be an integer, or a tuple of them"));
  }
  return made;
}

/// An entry point, for an interceptor to call.
inline nb::object own(const char* name) { return nb::module_::import_("warpfold._core").attr(name); }

void define_accumulator(nb::module_& module);

}  // namespace warpfold::python
