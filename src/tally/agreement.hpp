// How ranks learn, in a message of a fixed size, whether they can all send one that may differ in size.
#pragma once

#include <exception>

#include "warpfold/call/tallies.hpp"
#include "warpfold/error.hpp"

namespace warpfold::tally {

/// Throws on every rank, unless `are_alike` and none has a failure. A rank that has one throws that.
inline void expect_accord(const std::exception_ptr& failure, bool another_failed, bool are_alike) {
  if (failure) std::rethrow_exception(failure);
  if (another_failed) throw rank_error("warpfold: the call failed on another rank");
  if (!are_alike) {
    throw std::invalid_argument(
        "warpfold: the ranks differ in their operations, types, ddof or results' shapes; expected the same call");
  }
}

/// The same, for ranks that have not yet compared their signatures and sizes.
inline void agree(const call::all_reduce& exchange, const std::exception_ptr& failure, int64 signature, int64 size) {
  int64 most[] = {failure ? 1 : 0, signature, -signature, size, -size};
  exchange({nullptr, 0, most, std::ssize(most)});
  expect_accord(failure, most[0] != 0, most[1] == -most[2] && most[3] == -most[4]);
}

/// In place of agree(), for a rank that has failed before it could make the call.
inline void report_failure(const call::all_reduce& exchange) {
  int64 most[] = {1, 0, 0, 0, 0};
  exchange({nullptr, 0, most, std::ssize(most)});
}

/// What `work` throws. The other ranks must hear of that, or they would wait for ever.
template <class Work>
std::exception_ptr failure_of(const Work& work) {
  try {
    work();
    return nullptr;
  } catch (const std::exception&) {
    return std::current_exception();
  }
}

}  // namespace warpfold::tally
