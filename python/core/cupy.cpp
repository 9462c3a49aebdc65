// CuPy's arrays, through their attributes. Those are quicker to read than a DLPack capsule, and order no streams.
#include "framework.hpp"

namespace warpfold::python {
namespace {

class cupy_framework final : public framework {
 public:
  explicit cupy_framework(nb::handle cupy)
      : ndarray_(kept(cupy.attr("ndarray"))),
        alloc_(kept(cupy.attr("cuda").attr("alloc"))),
        current_gpu_(kept(cupy.attr("cuda").attr("runtime").attr("getDevice"))),
        current_stream_(kept(cupy.attr("cuda").attr("get_current_stream"))) {}

  void read(nb::handle array, const reading& operand) const override {
    dispatch::argument& into = operand.into;
    const nb::object dtype = nb::getattr(array, dtype_);
    into.type = numpy_element(dtype);
    if (into.type == element::none) operand.refuse_type(text_of(dtype));

    const auto shape = nb::cast<nb::tuple>(nb::getattr(array, shape_));
    const auto strides = nb::cast<nb::tuple>(nb::getattr(array, strides_));
    into.rank = static_cast<int>(shape.size());
    int64* held = operand.storage.emplace_front(2 * shape.size()).data();
    into.shape = held;
    into.strides = held + into.rank;
    into.stride_shift = __builtin_ctz(size_of(into.type));
    for (const nb::handle extent : shape) *held++ = nb::cast<int64>(extent);
    for (const nb::handle stride : strides) {
      *held = nb::cast<int64>(stride);
      if (*held++ % size_of(into.type) != 0)
        operand.refuse<std::invalid_argument>("is not aligned; expected a copy of it");
    }

    const nb::object place = nb::getattr(array, data_);
    into.data = pointer_in(nb::getattr(place, ptr_));
    into.where = {memory::device, nb::cast<int>(nb::getattr(place, device_id_))};
  }

  [[nodiscard]] allocation allocate(nb::handle like, const blueprint& wanted) const override {
    nb::object made;
    if (nb::cast<int>(current_gpu_()) == wanted.where.device) {
      made = on_current_gpu(wanted);
    } else {
      const nb::object gpu = like.attr("device");
      const auto leave = [&] { gpu.attr("__exit__")(nb::none(), nb::none(), nb::none()); };
      gpu.attr("__enter__")();
      try {
        made = on_current_gpu(wanted);
      } catch (...) {
        leave();
        throw;
      }
      leave();
    }
    void* data = pointer_in(nb::getattr(nb::getattr(made, data_), ptr_));
    return {std::move(made), data};
  }

  [[nodiscard]] stream current_stream(int device) const override {
    return static_cast<CUstream_st*>(pointer_in(nb::getattr(current_stream_(device), ptr_)));
  }

 private:
  [[nodiscard]] nb::object on_current_gpu(const blueprint& wanted) const {
    const nb::object shape = tuple_of(wanted.shape, wanted.rank);
    if (wanted.rank < 2) return ndarray_(shape, numpy_dtype(wanted.type));
    int64 bytes = size_of(wanted.type);
    for (int axis = 0; axis < wanted.rank; ++axis) bytes *= wanted.shape[axis];
    return ndarray_(shape, numpy_dtype(wanted.type), alloc_(bytes),
                    tuple_of(wanted.strides_in_bytes().data(), wanted.rank));
  }

  nb::handle ndarray_;
  nb::handle alloc_;
  nb::handle current_gpu_;
  nb::handle current_stream_;
  nb::handle data_ = interned("data");
  nb::handle device_id_ = interned("device_id");
  nb::handle dtype_ = interned("dtype");
  nb::handle ptr_ = interned("ptr");
  nb::handle shape_ = interned("shape");
  nb::handle strides_ = interned("strides");
};

}  // namespace

const framework* make_cupy(nb::handle module) { return new cupy_framework(module); }

}  // namespace warpfold::python
