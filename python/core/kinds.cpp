// Asks Python about types, and remembers the answers. The GIL guards them.
#include "kinds.hpp"

#include <unordered_map>

namespace warpfold::python {
namespace {

/// A static's own guard is not held across Python code, which may give the GIL to a thread that then waits for it.
nb::handle helper_once(nb::handle& known, const char* name) {
  if (!known) known = kept(nb::module_::import_("warpfold._kinds").attr(name));
  return known;
}

}  // namespace

kind kind_of(nb::handle type) {
  // The keys are kept alive, so that no other object takes their addresses.
  static auto& by_type = *new std::unordered_map<PyObject*, kind>;
  static auto& by_source = *new std::unordered_map<PyObject*, const framework*>;
  if (const auto known = by_type.find(type.ptr()); known != by_type.end()) return known->second;

  static nb::handle classify;
  nb::object source = helper_once(classify, "classify")(type);
  kind made;
  if (PyModule_Check(source.ptr())) {
    const std::string name = text_of(source.attr("__name__"));
    const auto make = name == "torch" ? make_torch : name == "cupy" ? make_cupy : make_jax;
    if (!by_source.contains(source.ptr())) by_source.emplace(source.inc_ref().ptr(), make(source));
    made.arrays = by_source.at(source.ptr());
  } else if (!source.is_none()) {
    made.interceptor = kept(std::move(source));
  }
  return by_type.emplace(type.inc_ref().ptr(), made).first->second;
}

bool is_shard(PyObject* object) {
  static nb::handle shard;
  return PyObject_TypeCheck(object, reinterpret_cast<PyTypeObject*>(helper_once(shard, "Shard").ptr())) != 0;
}

nb::object as_numpy(nb::handle object, const reading& operand) {
  static nb::handle convert;
  const std::string name = "warpfold::" + operand.what.title + ": " + operand.what.names[operand.index];
  return helper_once(convert, "as_numpy")(object, name.c_str(), operand.is_written());
}

element element_named(nb::handle dtype) {
  static nb::handle look_up;
  if (dtype.is_none()) return element::none;
  return static_cast<element>(nb::cast<int>(helper_once(look_up, "element_of")(dtype)));
}

}  // namespace warpfold::python
