// What every call checks before it runs. A failure throws std::invalid_argument.
#pragma once

#include <optional>
#include <string>

#include "call/overlap.hpp"

namespace warpfold::call {

[[noreturn]] void refuse(const description& what, const std::string& reason);

/// A call whose arguments are sound.
struct checked_call {
  const view* operands;
  outlet* outlets;
  int64 count;
  location where;  ///< unknown if the call touches no memory
  call::hazards hazards;
};

/// Checks the lengths, pointers, overlap and memory, and fills in where each operand lives. With a stream, they must
/// be on the GPU. It may reverse all the arrays, if their order does not matter.
checked_call check(const description& what, view* operands, outlet* outlets, std::optional<stream> on);

// The parts of that which a call on arrays with axes needs too.

/// Of an array or a scalar, unless it is empty: its pointer and its strides.
void check_memory(const description& what, const parameter& parameter, view& operand);
/// `ignored` has a bit for each slot that does not count.
location common_location(const description& what, view* operands, std::optional<stream> on, uint32 ignored = 0);
/// Of arrays that are vectors.
int64 common_length(const description& what, const view* operands, uint32 ignored = 0);
void check_ddof(const description& what, const outlet& to);
/// A GPU's memory ties the call to it.
void check_status(const description& what, int item, const outlet& to, location& call, std::optional<stream> on);

/// As Python prints it. The outermost axis comes first.
std::string shape_text(const int64* shape, int rank);

/// By outlet.
struct outcomes {
  status each[max_sums];
};

/// Throws unless each reduction of a finished call has a result.
void check_outcomes(const description& what, const outcomes& found);

/// "out" or "status", and whose it is.
std::string outlet_name(const description& what, int item, const char* part);

}  // namespace warpfold::call
