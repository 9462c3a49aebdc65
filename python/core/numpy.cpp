// NumPy's arrays and scalars, through its C API.
#include "framework.hpp"

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#include <numpy/arrayobject.h>

#include <cstring>

namespace warpfold::python {
namespace {

PyArrayObject* as_array(nb::handle array) { return reinterpret_cast<PyArrayObject*>(array.ptr()); }

/// By element. bfloat16 is not NumPy's own, and has no fixed number.
constexpr int type_numbers[call::element_count] = {NPY_NOTYPE, NPY_BOOL,    NPY_INT8,   NPY_UINT8, NPY_INT16,
                                                   NPY_UINT16, NPY_INT32,   NPY_UINT32, NPY_INT64, NPY_FLOAT16,
                                                   NPY_NOTYPE, NPY_FLOAT32, NPY_FLOAT64};

PyArray_Descr* as_descriptor(nb::handle type) { return reinterpret_cast<PyArray_Descr*>(type.ptr()); }

class numpy_framework final : public framework {
 public:
  numpy_framework() {
    if (PyArray_ImportNumPyAPI() < 0) throw nb::python_error();
  }

  void read(nb::handle object, const reading& operand) const override {
    dispatch::argument& into = operand.into;
    into.where = {memory::host};
    const bool is_array = PyArray_CheckExact(object.ptr());
    const nb::object type = is_array ? nb::borrow(reinterpret_cast<PyObject*>(PyArray_DESCR(as_array(object))))
                                     : checked(reinterpret_cast<PyObject*>(PyArray_DescrFromScalar(object.ptr())));
    into.type = numpy_element(type);
    if (into.type == element::none) operand.refuse_type(text_of(type));
    if (operand.is_written() && !(is_array && PyArray_ISWRITEABLE(as_array(object)))) operand.refuse_writing();
    if (!is_array) {
      into.data = operand.storage.emplace_front(1).data();
      // For a type that is not its own, NumPy gives the value's address instead of the value.
      PyArray_ScalarAsCtype(object.ptr(), into.type == element::bfloat16 ? static_cast<void*>(&into.data) : into.data);
      return;
    }
    into.data = PyArray_DATA(as_array(object));
    into.rank = PyArray_NDIM(as_array(object));
    into.shape = PyArray_DIMS(as_array(object));
    into.strides = PyArray_STRIDES(as_array(object));
    into.stride_shift = __builtin_ctz(size_of(into.type));
  }

  [[nodiscard]] allocation allocate(nb::handle /*like*/, const blueprint& wanted) const override {
    nb::object made =
        checked(PyArray_NewFromDescr(&PyArray_Type, as_descriptor(numpy_dtype(wanted.type).release()), wanted.rank,
                                     wanted.shape, wanted.strides_in_bytes().data(), nullptr, 0, nullptr));
    void* data = PyArray_DATA(as_array(made));
    return {std::move(made), data};
  }
};

}  // namespace

element numpy_element(nb::handle dtype) {
  const PyArray_Descr* type = as_descriptor(dtype);
  if (!PyArray_DescrCheck(dtype.ptr()) || !PyArray_ISNBO(type->byteorder)) return element::none;
  const int number = type->type_num == NPY_LONGLONG ? NPY_INT64 : type->type_num;
  for (int index = call::element_count - 1; index > 0; --index) {
    if (type_numbers[index] == number) return static_cast<element>(index);
  }
  return std::strcmp(type->typeobj->tp_name, "ml_dtypes.bfloat16") == 0 ? element::bfloat16 : element::none;
}

nb::object numpy_dtype(element type) {
  static nb::handle bfloat16_descriptor;  // the GIL guards it
  if (type == element::bfloat16) {
    if (!bfloat16_descriptor)
      bfloat16_descriptor =
          kept(nb::module_::import_("numpy").attr("dtype")(nb::module_::import_("ml_dtypes").attr("bfloat16")));
    return nb::borrow(bfloat16_descriptor);
  }
  return checked(reinterpret_cast<PyObject*>(PyArray_DescrFromType(type_numbers[static_cast<int>(type)])));
}

const framework& numpy() {
  static const framework& one = *new numpy_framework;
  return one;
}

int numpy_rank(nb::handle array) { return PyArray_NDIM(as_array(array)); }

bool is_numpy(nb::handle object) {
  if (PyArray_CheckExact(object.ptr())) return PyArray_ISBEHAVED_RO(as_array(object));
  return PyArray_IsScalar(object.ptr(), Generic);
}

nb::object numpy_scalar(element type, uint64 bits) {
  return checked(PyArray_Scalar(&bits, as_descriptor(numpy_dtype(type)), nullptr));
}

}  // namespace warpfold::python
