// The argument checks, and their messages.
#include "call/checks.hpp"

#include <cstdint>
#include <limits>
#include <numeric>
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
  if (operand.rank != 1) refuse(what, parameter.name + " must be a vector of evenly spaced elements");
  const int64 length = operand.shape[0];
  if (length < 0) refuse(what, parameter.name + " has the impossible length " + std::to_string(length));
  if (length > max_length) {
    refuse(what, parameter.name + " has " + std::to_string(length) + " elements; expected at most 2^46");
  }
  return length;
}

/// The addresses of a vector's lowest byte, and of the one past its highest.
struct byte_range {
  int128 begin;
  int128 end;

  byte_range(const view& operand, int size) : begin(address_of(operand.data)), end(begin + size) {
    const int128 reach = int128{operand.shape[0] - 1} * operand.strides[0] * size;
    (reach < 0 ? begin : end) += reach;
  }
};

void check_stride(const description& what, const parameter& parameter, view& operand) {
  if (operand.shape[0] == 1) operand.strides[0] = 1;
  if (operand.strides[0] == 1) return;
  const byte_range bytes(operand, parameter.type->size);
  if (bytes.begin <= 0 || bytes.end > std::numeric_limits<int64>::max()) {
    refuse(what, parameter.name + " has the impossible stride " + std::to_string(operand.strides[0]));
  }
}

void check_overlap(const description& what, const view* operands) {
  const parameter& target = what.parameters[what.inputs()];
  const view& out = operands[what.inputs()];
  const int size = target.type->size;
  if (out.strides[0] == 0) refuse(what, target.name + " has stride 0; expected a place for each element");
  const byte_range written(out, size);
  for (int slot = 0; slot < what.inputs(); ++slot) {
    const view& in = operands[slot];
    const byte_range read(in, what.parameters[slot].type->size);
    if (read.begin >= written.end || written.begin >= read.end) continue;
    if (what.parameters[slot].type->size == size) {
      const bool same = in.data == out.data && in.strides[0] == out.strides[0];
      // As two columns of a matrix are.
      const auto apart = static_cast<int64>(read.begin - written.begin) / size;
      const bool interleaved = apart % std::gcd(in.strides[0], out.strides[0]) != 0;
      if (same || interleaved) continue;
    }
    refuse(what, target.name + " partly overlaps " + what.parameters[slot].name +
                     "; expected the same array or a separate one");
  }
}

/// Walks every operand from its other end, which makes a reversed view a contiguous one.
void reverse(const description& what, view* operands) {
  for (int slot = 0; slot < what.operands(); ++slot) {
    view& operand = operands[slot];
    const int64 last = (operand.shape[0] - 1) * operand.strides[0];
    operand.data = static_cast<char*>(operand.data) + last * what.parameters[slot].type->size;
    operand.strides[0] = -operand.strides[0];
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

extent check_operands(const description& what, view* operands, int64 ddof, std::optional<stream> on) {
  if (ddof < -max_length) refuse(what, "ddof is " + std::to_string(ddof) + "; expected at least -2^46");
  const int64 count = length_of(what, what.parameters[0], operands[0]);
  for (int slot = 0; slot < what.operands(); ++slot) {
    const parameter& parameter = what.parameters[slot];
    if (const int64 length = length_of(what, parameter, operands[slot]); length != count) {
      refuse(what, what.parameters[0].name + " has " + std::to_string(count) + " elements but " + parameter.name +
                       " has " + std::to_string(length) + "; expected equal lengths");
    }
    if (count == 0) continue;
    check_pointer(what, parameter.name.c_str(), operands[slot].data, parameter.type->size);
    check_stride(what, parameter, operands[slot]);
  }
  if (count == 0) {
    if (what.needs_elements) refuse(what, what.parameters[0].name + " is empty; expected at least one element");
    return {0, ddof, {}};
  }
  if (!what.reduces()) check_overlap(what, operands);
  const location where = common_location(what, operands, on);
  if (on && !where.on_gpu()) {
    refuse(what, what.parameters[0].name + " is in host memory; a call with a stream expects device memory");
  }
  if (!what.ordered && operands[0].strides[0] < 0) reverse(what, operands);
  return {count, ddof, where};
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

void check_outcome(const description& what, status outcome) {
  if (outcome == status::empty) {
    refuse(what, "no element of " + what.parameters[0].name + " is kept; expected at least one");
  }
  if (outcome == status::overflow) {
    throw std::overflow_error("warpfold::" + what.name + ": the exact result does not fit in int64");
  }
}

}  // namespace warpfold::call
