// From Python objects to an invocation, and from its results back.
#include "call.hpp"

#include <algorithm>

#include "dispatch/conversion.hpp"
#include "exchange.hpp"
#include "gil.hpp"
#include "gpu/gpu.hpp"

namespace warpfold::python {
namespace {

/// Below this, a call on the CPU is over before another thread could make use of the GIL.
constexpr int64 long_count = 1 << 14;

void read_number(nb::handle number, const reading& operand) {
  dispatch::argument& into = operand.into;
  into.is_number = true;
  if (PyFloat_Check(number.ptr())) {
    into.type = element::float64;
    into.number = PyFloat_AS_DOUBLE(number.ptr());
    return;
  }
  into.type = PyBool_Check(number.ptr()) ? element::boolean : element::int64;
  int beyond = 0;
  into.number = int64{PyLong_AsLongAndOverflow(number.ptr(), &beyond)};
  if (beyond == 0) return;
  into.number = PyLong_AsDouble(number.ptr());
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
}

nb::object python_number(element type, uint64 bits) {
  if (type == element::boolean) return nb::bool_(static_cast<uint8>(bits) != 0);
  return std::visit([](auto value) { return nb::cast(value); }, dispatch::number_of(type, bits));
}

}  // namespace

python_call::python_call(const dispatch::formula& what, PyObject* const* operands, bool wants_numbers)
    : what_(what), operands_(operands), wants_numbers_(wants_numbers) {
  // Other ranks wait for the call, so a Shard's interceptor must see it first, even if another operand is refused.
  const auto finds_shard = [&] {
    const auto* found = std::find_if(operands, operands + what.arguments(), is_shard);
    if (found != operands + what.arguments()) interceptor_ = kind_of(nb::handle(*found).type()).interceptor;
    return found != operands + what.arguments();
  };
  try {
    for (int index = 0; index < what.arguments() && !interceptor_; ++index) read(index);
  } catch (const std::exception&) {
    if (!finds_shard()) throw;
  }
  if (interceptor_) finds_shard();
}

void python_call::read(int index) {
  const nb::handle object = operands_[index];
  const reading operand{what_, index, *new (&arguments_.at[index]) dispatch::argument, storage_, arrays_ == &numpy()};
  if (is_numpy(object)) {
    numpy().read(object, operand);
  } else if (PyFloat_Check(object.ptr()) || PyLong_Check(object.ptr())) {
    read_number(object, operand);
  } else {
    read_other(object, operand);
  }
}

void python_call::read_other(nb::handle object, const reading& operand) {
  const kind found = kind_of(object.type());
  interceptor_ = found.interceptor;
  if (found.arrays != nullptr) {
    found.arrays->read(object, operand);
    adopt(*found.arrays, operand.index);
  } else if (!interceptor_) {
    numpy().read(converted_.emplace_front(as_numpy(object, operand)), operand);
  }
}

/// NumPy's arrays mix with any one other kind, whose results these then are.
void python_call::adopt(const framework& arrays, int index) {
  if (arrays_ != &numpy() && arrays_ != &arrays) {
    what_.refuse<dispatch::type_error>(what_.names[like_] + " and " + what_.names[index] +
                                       " are of different frameworks; expected arrays of one");
  }
  if (arrays_ != &arrays || !arguments_.at[like_].where.on_gpu()) like_ = index;
  arrays_ = &arrays;
}

/// Whether a result is made afterwards, from its bits.
bool python_call::comes_as_bits(const dispatch::invocation& made, int item) const {
  if (made.has_array_result(item)) return false;
  return wants_numbers_ || (arrays_ == &numpy() && what_.step_of_item(item).out < 0);
}

nb::object python_call::prepare_result(dispatch::invocation& made, int item) const {
  const dispatch::recipe::result& result = made.result(item);
  if (const int out = what_.step_of_item(item).out; out >= 0) {
    // The back end would write to pinned memory, later than its owner expects.
    if (made.where().on_gpu() && !arguments_.at[out].where.on_gpu())
      what_.refuse(what_.names[out] + " is in host memory; expected it on the GPU, with the operands");
    if (arrays_ != &numpy() && kind_of(nb::handle(operands_[out]).type()).arrays == arrays_)
      arrays_->will_write(operands_[out]);
    return nb::borrow(operands_[out]);
  }
  if (result.slot < 0 && comes_as_bits(made, item)) return {};
  int64 shape[dispatch::max_axes];
  int64 strides[dispatch::max_axes];
  const int rank = made.describe(item, shape, strides);
  const bool is_short_index = what_.step_of_item(item).what->locates && made.shape().count() <= INT32_MAX;
  allocation fresh =
      arrays_->allocate(operands_[like_], {result.type, made.where(), is_short_index, rank, shape, strides});
  made.place(item, fresh.data, made.where());
  return std::move(fresh.array);
}

std::optional<stream> python_call::stream_for(const dispatch::invocation& made) const {
  return made.where().on_gpu() ? std::optional(arrays_->current_stream(made.where().device)) : std::nullopt;
}

void python_call::add_to(call::any_accumulator& total, const dispatch::row_settings& along) const {
  dispatch::invocation made(what_, arguments_.at, false, &along);
  const std::optional<stream> on = stream_for(made);
  const without_gil released;
  made.add_to(total, on, arrays_->hides_its_stream);
}

void python_call::share_through(nb::handle exchange) {
  for (const int item : what_.items) {
    if (!what_.step_of(item).what->reduces())
      what_.refuse<dispatch::type_error>(
          "a Shard is only an operand of a reduction; for anything else, use its .local");
  }
  exchange_ = exchange;
}

void python_call::launch_across(dispatch::invocation& made) const {
  const std::optional<stream> on = stream_for(made);
  const without_gil released;
  made.run_across(on, exchange_through(exchange_));
}

void python_call::launch(dispatch::invocation& made, bool has_bits) const {
  const call::location where = made.where();
  if (!where.on_gpu()) {
    std::optional<without_gil> released;
    if (made.shape().count() >= long_count) released.emplace();
    made.run();
    return;
  }
  const stream on = arrays_->current_stream(where.device);
  const without_gil released;
  has_bits || (made.may_fail() && !gpu::is_captured(on, where)) ? made.run_after(on) : made.enqueue(on);
}

void python_call::run(nb::object* results, int64 ddof, const dispatch::row_settings* along) {
  if (wants_numbers_ && what_.has_axes)
    what_.refuse<dispatch::type_error>("item=True is for a reduction without an axis");
  dispatch::invocation made(what_, arguments_.at, arrays_->allocates_in_c_order, along);
  if (ddof != 0) made.outlet(0).ddof = ddof;
  const auto items = static_cast<int>(what_.items.size());
  bool has_bits = false;
  for (int item = 0; item < items; ++item) {
    results[item] = prepare_result(made, item);
    has_bits |= comes_as_bits(made, item);
  }
  exchange_ ? launch_across(made) : launch(made, has_bits);
  for (int item = 0; item < items; ++item) {
    if (comes_as_bits(made, item)) {
      results[item] = (wants_numbers_ ? python_number : numpy_scalar)(made.result(item).type, made.outlet(item).bits);
    } else if (arrays_ == &numpy() && what_.step_of_item(item).out < 0 && numpy_rank(results[item]) == 0) {
      results[item] = results[item][nb::tuple()];  // a scalar, as from a ufunc
    }
  }
}

}  // namespace warpfold::python
