// JAX's arrays, as warpfold/_jax.py lends them.
#include "dlpack.hpp"
#include "gpu/gpu.hpp"

namespace warpfold::python {
namespace {

class jax_framework final : public framework {
 public:
  explicit jax_framework(nb::handle lending) : allocate_(kept(lending.attr("allocate"))) {
    allocates_in_c_order = true;
    hides_its_stream = true;
  }

  void read(nb::handle lent, const reading& operand) const override {
    if (operand.is_written()) operand.refuse_writing();
    const void* managed = PyCapsule_GetPointer(lent.attr("capsule").ptr(), "dltensor");
    if (managed == nullptr) throw nb::python_error();
    read_tensor(static_cast<const DLManagedTensor*>(managed)->dl_tensor, lent, operand);
  }

  [[nodiscard]] allocation allocate(nb::handle like, const blueprint& wanted) const override {
    const nb::object made =
        allocate_(like, tuple_of(wanted.shape, wanted.rank), numpy_dtype(wanted.type), wanted.is_short_index);
    return {made[0], pointer_in(made[1])};
  }

 private:
  nb::handle allocate_;
};

}  // namespace

const framework* make_jax(nb::handle lending) { return new jax_framework(lending); }

nb::object open_gate(uint64 address, int device, uint64 other) {
  gpu::hold_back(copy_bits<CUstream_st*>(other), device);
  static int64 one = 1;
  const DLTensor tensor{copy_bits<void*>(address), {kDLCUDA, device}, 1, {kDLFloat, 32, 1}, &one, &one, 0};
  // JAX calls the deleter, on any thread.
  auto* gate = new DLManagedTensor{tensor, nullptr, [](DLManagedTensor* self) { delete self; }};
  return checked(PyCapsule_New(gate, "dltensor", nullptr));
}

}  // namespace warpfold::python
