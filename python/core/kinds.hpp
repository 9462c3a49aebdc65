// What each Python type is to a call. warpfold/_kinds.py is asked once for each.
#pragma once

#include "framework.hpp"

namespace warpfold::python {

/// With neither, the object is converted to a NumPy array.
struct kind {
  const framework* arrays = nullptr;
  nb::handle interceptor;  ///< takes over the whole call
};

kind kind_of(nb::handle type);

bool is_shard(PyObject* object);

/// An array that is_numpy. For an operand that is written, it shares the object's memory.
nb::object as_numpy(nb::handle object, const reading& operand);

/// Of anything that NumPy or PyTorch takes as a dtype. None gives none.
element element_named(nb::handle dtype);

}  // namespace warpfold::python
