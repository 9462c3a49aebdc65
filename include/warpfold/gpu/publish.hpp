// Where a reduction's result goes.
#pragma once

#include "warpfold/gpu/arguments.hpp"
#include "warpfold/ops/outcome.hpp"
#include "warpfold/ptx.hpp"

namespace warpfold::gpu {

/// In one thread of the grid.
template <class Result>
WARPFOLD_DEVICE void publish(const arguments& args, const ops::outcome<Result>& outcome) {
  if (args.to_mailbox) {
    const uint64 bits{copy_bits<unsigned_of_size<sizeof(Result)>>(outcome.value)};
    const uint64 flags = mailbox::filled | static_cast<uint64>(outcome.status) << mailbox::status_shift;
    ptx::store_to_host(args.result, flags | static_cast<uint32>(bits), flags | bits >> 32);
    return;
  }
  *static_cast<Result*>(args.result) = outcome.value;
  if (args.status != nullptr) *args.status = outcome.status;
}

}  // namespace warpfold::gpu
