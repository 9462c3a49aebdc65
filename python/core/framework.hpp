// What a call needs of each kind of array.
#pragma once

#include <nanobind/nanobind.h>

#include <array>
#include <forward_list>
#include <vector>

#include "dispatch/formula.hpp"
#include "warpfold/stream.hpp"

namespace warpfold::python {

namespace nb = nanobind;
using dispatch::element;
using memory = call::location::memory;

/// One operand, as it is read.
struct reading {
  const dispatch::formula& what;
  int index;
  dispatch::argument& into;
  std::forward_list<std::vector<int64>>& storage;  ///< for a shape and strides; it lasts as long as the call
  bool is_first;  ///< whether no operand before it is a framework's, other than NumPy's

  [[nodiscard]] bool is_written() const { return what.writes(index); }

  template <class Error = dispatch::type_error>
  [[noreturn]] void refuse(const std::string& reason) const {
    what.refuse<Error>(what.names[index] + " " + reason);
  }

  [[noreturn]] void refuse_type(const std::string& name) const {
    refuse("holds " + name + "; expected bool, a float of 16 to 64 bits, or an integer other than uint64");
  }

  [[noreturn]] void refuse_writing() const { refuse<std::invalid_argument>("is read-only; expected a writable array"); }
};

/// What to allocate. Its strides are in elements, and leave no gaps.
struct blueprint {
  element type;
  call::location where;
  bool is_short_index;  ///< whether it is an index that 32 bits hold
  int rank;
  const int64* shape;
  const int64* strides;

  [[nodiscard]] std::array<int64, dispatch::max_axes> strides_in_bytes() const {
    std::array<int64, dispatch::max_axes> bytes;
    for (int axis = 0; axis < rank; ++axis) bytes[axis] = strides[axis] * size_of(type);
    return bytes;
  }
};

struct allocation {
  nb::object array;
  void* data;
};

/// `like` is one of the call's arrays, on the call's device. Frameworks are never destroyed.
class framework {
 public:
  virtual ~framework() = default;

  virtual void read(nb::handle array, const reading& operand) const = 0;
  [[nodiscard]] virtual allocation allocate(nb::handle like, const blueprint& wanted) const = 0;
  [[nodiscard]] virtual stream current_stream(int /*device*/) const { return {}; }
  virtual void will_write(nb::handle /*array*/) const {}

  bool allocates_in_c_order = false;
  /// If so, only a result can tell it that a queued call still reads its arrays.
  bool hides_its_stream = false;
};

/// NumPy's, for an object that is_numpy.
const framework& numpy();
/// Whether it is exactly an ndarray, aligned and in this machine's byte order, or a NumPy scalar.
bool is_numpy(nb::handle object);
int numpy_rank(nb::handle array);
nb::object numpy_dtype(element type);
/// None for a dtype that has no element, or is byte-swapped.
element numpy_element(nb::handle dtype);
nb::object numpy_scalar(element type, uint64 bits);

const framework* make_torch(nb::handle module);
const framework* make_cupy(nb::handle module);
/// From warpfold._jax.
const framework* make_jax(nb::handle lending);
/// As _core.pyi describes it.
nb::object open_gate(uint64 address, int device, uint64 other);

/// A reference that is never given back, so that nothing is left to release once the interpreter has gone.
inline nb::handle kept(nb::object object) { return object.release(); }

inline nb::object checked(PyObject* made) {
  if (made == nullptr) throw nb::python_error();
  return nb::steal(made);
}

inline nb::handle interned(const char* name) { return kept(checked(PyUnicode_InternFromString(name))); }

inline void* pointer_in(nb::handle address) { return copy_bits<void*>(nb::cast<uint64>(address)); }

inline std::string text_of(nb::handle object) { return nb::str(object).c_str(); }

inline nb::object tuple_of(const int64* values, int count) {
  nb::object made = checked(PyTuple_New(count));
  for (int i = 0; i < count; ++i) PyTuple_SET_ITEM(made.ptr(), i, kept(nb::int_(values[i])).ptr());
  return made;
}

}  // namespace warpfold::python
