// The argument checks, and their messages.
#include "call/checks.hpp"

#include <cstdint>
#include <limits>
#include <stdexcept>

#include "gpu/gpu.hpp"

namespace warpfold::call {
namespace {

using memory = location::memory;

std::uintptr_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

std::string place_name(location where) {
  if (where.kind == memory::device) return "the memory of GPU " + std::to_string(where.device);
  return where.kind == memory::managed ? "managed memory" : "host memory";
}

bool on_different_gpus(location a, location b) {
  return a.kind == memory::device && b.kind == memory::device && a.device != b.device;
}

/// `name()` is called only for a message.
template <class Name>
void check_pointer(const description& what, const Name& name, const void* pointer, int size) {
  if (pointer == nullptr) refuse(what, name() + " is a null pointer");
  if ((address_of(pointer) & (size - 1)) != 0) {
    refuse(what, name() + " is not aligned to its element size of " + std::to_string(size) + " bytes");
  }
}

int64 length_of(const description& what, const parameter& parameter, const view& operand) {
  if (operand.rank != 1 + parameter.jumps) refuse(what, parameter.name + " must be a vector of evenly spaced elements");
  int64 length = operand.shape[0];
  for (int axis = 1; axis < operand.rank; ++axis) length *= operand.shape[axis];
  if (length < 0) refuse(what, parameter.name + " has the impossible length " + std::to_string(length));
  if (length > max_length) {
    refuse(what, parameter.name + " has " + std::to_string(length) + " elements; expected at most 2^46");
  }
  return length;
}

void check_stride(const description& what, const parameter& parameter, view& operand) {
  if (operand.rank == 1 && operand.shape[0] == 1) operand.strides[0] = 1;
  if (operand.is_contiguous()) return;
  const byte_range bytes(operand, parameter.type->size);
  if (bytes.begin <= 0 || bytes.end > std::numeric_limits<int64>::max()) {
    std::string strides;
    for (int axis = operand.rank; axis > 0; --axis) strides += " " + std::to_string(operand.strides[axis - 1]);
    refuse(what, parameter.name + " has the impossible stride" + (operand.rank > 1 ? "s" : "") + strides);
  }
}

/// Walks every array from its other end, which makes a reversed view a contiguous one.
void reverse(const description& what, view* operands) {
  for (int slot = 0; slot < what.slots(); ++slot) {
    if (!what.parameters[slot].is_array()) continue;
    view& operand = operands[slot];
    for (int axis = 0; axis < operand.rank; ++axis) {
      const int64 last = (operand.shape[axis] - 1) * operand.strides[axis];
      operand.data = static_cast<char*>(operand.data) + last * what.parameters[slot].type->size;
      operand.strides[axis] = -operand.strides[axis];
    }
  }
}

/// Asks the driver once for each pointer.
location locate_slot(const description& what, const view* operands, int slot, std::optional<stream> on) {
  for (int earlier = 0; earlier < slot; ++earlier) {
    const view& other = operands[earlier];
    if (what.parameters[earlier].is_in_memory() && other.data == operands[slot].data && other.shape[0] > 0)
      return other.where;
  }
  return gpu::locate(operands[slot].data, on);
}

/// Checks a pointer through which a reduction will write `size` bytes. A GPU's memory ties the call to it.
void check_destination(const description& what, int item, const char* part, const view& place, int size, location& call,
                       std::optional<stream> on) {
  const auto name = [&] { return outlet_name(what, item, part); };
  check_pointer(what, name, place.data, size);
  const location where = place.where.kind != memory::unknown ? place.where : gpu::locate(place.data, on);
  if (call.kind == memory::unknown && !on) call = where;
  if (!on && !call.on_gpu()) {
    if (where.kind == memory::device)
      refuse(what, name() + " is in " + place_name(where) + "; expected host memory, with the operands");
    return;
  }
  if (where.kind == memory::host || on_different_gpus(where, call)) {
    refuse(what, name() + " is in " + place_name(where) +
                     "; expected the operands' GPU, managed memory or pinned host memory");
  }
  if (where.kind == memory::device) call = where;
}

void check_outlet(const description& what, int index, checked_call& call, std::optional<stream> on) {
  const item& one = what.items[index];
  const outlet& to = call.outlets[one.outlet];
  check_ddof(what, to);
  if (call.count == 0 && one.needs_elements) {
    refuse(what, what.parameters[what.first_array].name + " is empty; expected at least one element");
  }
  if (!to.has_out) return;
  if (to.out.size() != 1) {
    refuse(what, outlet_name(what, index, "out") + " has " + std::to_string(to.out.size()) + " elements; expected 1");
  }
  check_destination(what, index, "out", {to.out.data(), 1, to.where}, one.root.type->size, call.where, on);
  check_status(what, index, to, call.where, on);
}

}  // namespace

void refuse(const description& what, const std::string& reason) {
  throw std::invalid_argument("warpfold::" + what.name + ": " + reason);
}

std::string outlet_name(const description& what, int item, const char* part) {
  return (what.size() > 1 ? "item " + std::to_string(item + 1) + "'s " : "") + part;
}

std::string shape_text(const int64* shape, int rank) {
  std::string text;
  for (int axis = 0; axis < rank; ++axis) text += (axis > 0 ? ", " : "") + std::to_string(shape[axis]);
  return "(" + text + (rank == 1 ? ",)" : ")");
}

void check_memory(const description& what, const parameter& parameter, view& operand) {
  if (!parameter.is_array() && operand.shape[0] != 1)
    refuse(what, parameter.name + " has " + std::to_string(operand.shape[0]) + " elements; expected a scalar");
  if (operand.shape[0] == 0) return;
  check_pointer(what, [&] { return parameter.name; }, operand.data, parameter.type->size);
  check_stride(what, parameter, operand);
}

int64 common_length(const description& what, const view* operands, uint32 ignored) {
  const parameter& first = what.parameters[what.first_array];
  const int64 count = length_of(what, first, operands[what.first_array]);
  for (int slot = 0; slot < what.slots(); ++slot) {
    const parameter& parameter = what.parameters[slot];
    if (!parameter.is_in_memory() || (ignored >> slot & 1) != 0) continue;
    const int64 length = length_of(what, parameter, operands[slot]);
    if (parameter.is_array() && length != count) {
      refuse(what, first.name + " has " + std::to_string(count) + " elements but " + parameter.name + " has " +
                       std::to_string(length) + "; expected equal lengths");
    }
  }
  return count;
}

location common_location(const description& what, view* operands, std::optional<stream> on, uint32 ignored) {
  int deciding = -1;  // the first operand that is tied to one GPU, if any is
  for (int slot = 0; slot < what.slots(); ++slot) {
    location& here = operands[slot].where;
    // An empty array has no memory to ask about, so it counts only if its owner has said where it is.
    const bool is_nowhere = operands[slot].shape[0] == 0 && here.kind == memory::unknown;
    if (!what.parameters[slot].is_in_memory() || is_nowhere || (ignored >> slot & 1) != 0) continue;
    if (here.kind == memory::unknown) here = locate_slot(what, operands, slot, on);
    if (deciding < 0) deciding = slot;
    const location common = operands[deciding].where;
    if (here.on_gpu() != common.on_gpu() || on_different_gpus(here, common)) {
      refuse(what, what.parameters[deciding].name + " is in " + place_name(common) + " but " +
                       what.parameters[slot].name + " is in " + place_name(here) + "; expected them in one place");
    }
    if (common.kind == memory::managed) deciding = slot;
  }
  if (deciding < 0) return {};
  if (on && !operands[deciding].where.on_gpu()) {
    refuse(what, what.parameters[deciding].name + " is in host memory; a call with a stream expects device memory");
  }
  return operands[deciding].where;
}

void check_ddof(const description& what, const outlet& to) {
  if (to.ddof < -max_length) refuse(what, "ddof is " + std::to_string(to.ddof) + "; expected at least -2^46");
}

void check_status(const description& what, int item, const outlet& to, location& call, std::optional<stream> on) {
  if (to.status != nullptr) check_destination(what, item, "status", {to.status, 1, {}}, sizeof(status), call, on);
}

checked_call check(const description& what, view* operands, outlet* outlets, std::optional<stream> on) {
  checked_call call{operands, outlets, common_length(what, operands), {}, {}};
  for (int slot = 0; slot < what.slots(); ++slot) {
    if (what.parameters[slot].is_in_memory()) check_memory(what, what.parameters[slot], operands[slot]);
  }
  call.where = common_location(what, operands, on);
  for (int i = 0; i < what.size(); ++i) {
    if (what.items[i].reduces()) check_outlet(what, i, call, on);
  }
  call.hazards = check_overlap(what, operands, outlets, call.count);
  if (!what.ordered && call.count > 0 && operands[what.first_array].strides[0] < 0) reverse(what, operands);
  return call;
}

void check_outcomes(const description& what, const outcomes& found) {
  for (int i = 0; i < what.size(); ++i) {
    const status outcome = what.items[i].reduces() ? found.each[what.items[i].outlet] : status::ok;
    if (outcome == status::empty) {
      const std::string name = what.size() > 1 ? "item " + std::to_string(i + 1) : "x";
      refuse(what, "no element of " + (what.items[i].axes < 0 ? name : "a row of " + name) +
                       " is kept; expected at least one");
    }
    if (outcome == status::overflow) {
      throw std::overflow_error("warpfold::" + what.name + ": " + (what.size() > 1 ? "" : "the ") +
                                outlet_name(what, i, "exact result") + " does not fit in int64");
    }
  }
}

}  // namespace warpfold::call
