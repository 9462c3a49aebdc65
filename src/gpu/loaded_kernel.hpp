// What both launchers need: a plan's kernels, and the contents of a slot.
#pragma once

#include <cstring>

#include "gpu/context.hpp"
#include "warpfold/call/plan.hpp"

namespace warpfold::gpu {

/// A plan's kernel in one context. A plan's list of these only grows, so it is read without a lock.
struct loaded_kernel {
  const context* owner;
  kernel_choice which;
  CUfunction function;
  /// Whether the code has dependent launch and clusters. Older PTX on a newer GPU does not.
  bool has_hopper_features;
  int most_threads;
  int resident_warps;  ///< on a multiprocessor, as an element-wise kernel
  const loaded_kernel* next;
};

/// Loaded at first use.
const loaded_kernel& kernel_for(call::plan& work, const context& current, kernel_choice which = {});

/// A closure runs on into the slots that follow.
inline void fill_slot(operand& slot, const call::parameter& parameter, const call::view& given, int64 stride) {
  if (parameter.is_in_memory()) {
    slot = {given.data, stride};
  } else if (parameter.type != nullptr) {
    std::memcpy(&slot, given.data, given.shape[0]);
  }
}

/// For a call that waits.
void refuse_capture(const call::description& what, stream on);

}  // namespace warpfold::gpu
