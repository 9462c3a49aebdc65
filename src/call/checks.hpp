// What every call checks before it runs. A failure throws std::invalid_argument.
#pragma once

#include <optional>
#include <string>

#include "warpfold/call/description.hpp"
#include "warpfold/stream.hpp"

namespace warpfold::call {

[[noreturn]] void refuse(const description& what, const std::string& reason);

/// What a call's operands have in common.
struct extent {
  int64 count;
  location where;  ///< unknown if there are no elements
};

/// Checks the operands' lengths, pointers, overlap and memory, and fills in where each lives.
/// With a stream, they must be on the GPU.
extent check_operands(const description& what, view* operands, std::optional<stream> on);

/// Checks a pointer through which a kernel on `inputs` will write `size` bytes.
location check_destination(const description& what, const char* name, const void* pointer, int size, location inputs,
                           stream on);

/// Throws std::overflow_error if the result, in host memory, is the reserved integer.
void check_result(const description& what, const void* result);

}  // namespace warpfold::call
