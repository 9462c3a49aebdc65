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

void check_pointer(const description& what, const char* name, const void* pointer, int size) {
  if (pointer == nullptr) refuse(what, std::string(name) + " is a null pointer");
  if ((address_of(pointer) & (size - 1)) != 0) {
    refuse(what, std::string(name) + " is not aligned to its element size of " + std::to_string(size) + " bytes");
  }
}

int64 length_of(const description& what, const parameter& parameter, const view& operand) {
  if (operand.rank != 1 || operand.strides[0] != 1) refuse(what, parameter.name + " must be a contiguous vector");
  const int64 length = operand.shape[0];
  if (length < 0 || length > std::numeric_limits<int64>::max() / 8) {
    refuse(what, parameter.name + " has the impossible length " + std::to_string(length));
  }
  return length;
}

void check_overlap(const description& what, const view* operands, int64 count) {
  const int target = what.inputs();
  const auto begin = [&](int slot) { return address_of(operands[slot].data); };
  const auto end = [&](int slot) { return begin(slot) + count * what.parameters[slot].type->size; };
  for (int slot = 0; slot < target; ++slot) {
    const bool same = begin(slot) == begin(target) && end(slot) == end(target);
    if (!same && begin(slot) < end(target) && begin(target) < end(slot)) {
      refuse(what, what.parameters[target].name + " partly overlaps " + what.parameters[slot].name +
                       "; expected the same array or a separate one");
    }
  }
}

location common_location(const description& what, view* operands, std::optional<stream> on) {
  int deciding = 0;  // the first operand that is tied to one GPU, if any is
  for (int slot = 0; slot < what.operands(); ++slot) {
    location& here = operands[slot].where;
    if (here.kind == memory::unknown) here = gpu::locate(operands[slot].data, on);
    const location common = operands[deciding].where;
    if (here.on_gpu() != common.on_gpu() || on_different_gpus(here, common)) {
      refuse(what, what.parameters[deciding].name + " is in " + place_name(common) + " but " +
                       what.parameters[slot].name + " is in " + place_name(here) + "; expected them in one place");
    }
    if (common.kind == memory::managed) deciding = slot;
  }
  return operands[deciding].where;
}

}  // namespace

void refuse(const description& what, const std::string& reason) {
  throw std::invalid_argument("warpfold::" + what.name + ": " + reason);
}

extent check_operands(const description& what, view* operands, std::optional<stream> on) {
  const int64 count = length_of(what, what.parameters[0], operands[0]);
  for (int slot = 0; slot < what.operands(); ++slot) {
    const parameter& parameter = what.parameters[slot];
    if (const int64 length = length_of(what, parameter, operands[slot]); length != count) {
      refuse(what, what.parameters[0].name + " has " + std::to_string(count) + " elements but " + parameter.name +
                       " has " + std::to_string(length) + "; expected equal lengths");
    }
    if (count > 0) check_pointer(what, parameter.name.c_str(), operands[slot].data, parameter.type->size);
  }
  if (count == 0) {
    if (what.needs_elements) refuse(what, what.parameters[0].name + " is empty; expected at least one element");
    return {0, {}};
  }
  if (!what.reduces()) check_overlap(what, operands, count);
  const location where = common_location(what, operands, on);
  if (on && !where.on_gpu()) {
    refuse(what, what.parameters[0].name + " is in host memory; a call with a stream expects device memory");
  }
  return {count, where};
}

location check_destination(const description& what, const char* name, const void* pointer, int size, location inputs,
                           stream on) {
  check_pointer(what, name, pointer, size);
  const location where = gpu::locate(pointer, on);
  if (where.kind == memory::host || on_different_gpus(where, inputs)) {
    refuse(what, std::string(name) + " is in " + place_name(where) +
                     "; expected the operands' GPU, managed memory or pinned host memory");
  }
  return where;
}

void check_result(const description& what, const void* result) {
  if (what.reduces() && what.root.type->is_integer && *static_cast<const int64*>(result) == overflowed) {
    throw std::overflow_error("warpfold::" + what.name + ": the exact result does not fit in int64");
  }
}

}  // namespace warpfold::call
