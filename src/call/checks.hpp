// What every call checks before it runs. A failure throws std::invalid_argument.
#pragma once

#include <optional>
#include <string>

#include "warpfold/call/description.hpp"
#include "warpfold/stream.hpp"

namespace warpfold::call {

[[noreturn]] void refuse(const description& what, const std::string& reason);

/// What a call's operands have in common, and its ddof.
struct extent {
  int64 count;
  int64 ddof;
  location where;  ///< unknown if there are no elements
};

/// Checks the operands' lengths, pointers, overlap and memory, and fills in where each lives.
/// With a stream, they must be on the GPU. It may reverse them all, if their order does not matter.
extent check_operands(const description& what, view* operands, int64 ddof, std::optional<stream> on);

/// Checks a pointer through which a kernel on `inputs` will write `size` bytes.
location check_destination(const description& what, const char* name, const void* pointer, int size, location inputs,
                           stream on);

/// Throws unless a finished call has a result.
void check_outcome(const description& what, status outcome);

}  // namespace warpfold::call
