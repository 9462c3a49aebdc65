// The core of warpfold.Accumulator.
#include <nanobind/ndarray.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "dispatch/conversion.hpp"
#include "entries.hpp"
#include "exchange.hpp"
#include "gil.hpp"

namespace warpfold::python {
namespace {

using call::any_accumulator;
using words = nb::ndarray<const int64, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// Another thread may be adding, or a GPU may be busy.
template <class Work>
auto waiting(const Work& work) {
  const without_gil released;
  return work();
}

nb::object accumulate(const nb::tuple& settings, const nb::tuple& operands) {
  PyObject* const* setting = items_of(settings, 3);
  const bool has_products = nb::cast<std::string_view>(nb::handle(setting[0])) == "add_dot";
  auto& total = nb::cast<any_accumulator&>(nb::handle(setting[1]));
  const int arity = has_products ? 2 : 1;
  PyObject* const* given = items_of(operands, arity + 1);
  const python_call call(dispatch::addition_formula(has_products, given[arity] != Py_None), given, false);
  if (call.interceptor()) return call.interceptor()(own("accumulate"), settings, operands);
  call.add_to(total, {setting[2] == Py_None ? total.usual_axes() : axes_of(setting[2])});
  return nb::none();
}

allocation new_array(element type, const std::vector<int64>& shape) {
  int64 strides[call::view::max_rank];
  int64 stride = 1;
  for (auto axis = shape.size(); axis > 0; stride *= std::max<int64>(shape[--axis], 1)) strides[axis - 1] = stride;
  return numpy().allocate({}, {type, {memory::host}, false, static_cast<int>(shape.size()), shape.data(), strides});
}

nb::object read(const any_accumulator& total, std::string_view statistic, nb::handle ddof, nb::handle dtype) {
  const element type = dtype.is_none() ? total.usual_result(statistic) : element_named(dtype);
  const allocation made = new_array(type, total.shape());
  const int64 less = ddof_of(ddof);
  waiting([&] { total.read(statistic, less, type, made.data); });
  return total.shape().empty() ? made.array[nb::tuple()] : made.array;
}

nb::object state(const any_accumulator& total) {
  const std::vector<int64> found = waiting([&] { return total.state(); });
  const allocation made = new_array(element::int64, {total.state_size()});
  std::ranges::copy(found, static_cast<int64*>(made.data));
  return made.array;
}

}  // namespace

void define_accumulator(nb::module_& module) {
  nb::class_<any_accumulator>(module, "Accumulator")
      .def("__init__",
           [](any_accumulator* self, int type, const nb::tuple& extents) {
             std::vector<int64> shape;
             for (const nb::handle extent : extents) shape.push_back(integer_of(extent, "a shape holds integers"));
             new (self) any_accumulator(dispatch::computed_as(static_cast<element>(type)), std::move(shape));
           })
      .def_prop_ro("type", [](const any_accumulator& self) { return dispatch::name_of(self.type()); })
      .def_prop_ro("shape", &any_accumulator::shape)
      .def("merge", [](any_accumulator& self, const any_accumulator& other) { waiting([&] { self.merge(other); }); })
      .def("merge_across",
           [](any_accumulator& self, nb::handle all_reduce) {
             waiting([&] { self.merge_across(exchange_through(all_reduce)); });
           })
      .def("clear", [](any_accumulator& self) { waiting([&] { self.clear(); }); })
      .def("read", read, nb::arg("statistic"), nb::arg("ddof").none(), nb::arg("dtype").none())
      .def("state", state)
      .def("set_state",
           [](any_accumulator& self, const words& given) {
             waiting([&] { self.set_state(given.data(), static_cast<int64>(given.size())); });
           })
      .def("serialise",
           [](const any_accumulator& self) {
             const std::vector<std::byte> made = waiting([&] { return self.serialise(); });
             return nb::bytes(made.data(), made.size());
           })
      .def_static("deserialise", [](const nb::bytes& given) {
        return any_accumulator::deserialise(given.data(), static_cast<int64>(given.size()));
      });
  module.def("accumulate", accumulate);
}

}  // namespace warpfold::python
