// One launch, in the driver's terms.
#pragma once

#include "gpu/runtime.hpp"
#include "gpu/shape.hpp"

namespace warpfold::gpu {

/// Room for any kernel's `arguments`, in which the outlets follow the last slot. The driver copies what it needs.
struct any_arguments : header {
  operand operands[max_operands + 2 * max_sums];
};

struct kernel_launch {
  CUfunction function;
  shape grid;
  bool may_have_keeper;
  any_arguments args;

  [[nodiscard]] bool clustered() const { return grid.kind == shape::team::cluster; }
};

inline CUlaunchAttribute cluster_size(unsigned blocks = tuning::cluster_blocks) {
  CUlaunchAttribute attribute{};
  attribute.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
  attribute.value.clusterDim = {blocks, 1, 1};
  return attribute;
}

/// By default a cluster waits for another stream's long kernel to end, even with a quarter of the GPU
/// free. Under this policy one free multiprocessor is enough.
inline CUlaunchAttribute cluster_policy() {
  CUlaunchAttribute attribute{};
  attribute.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE;
  attribute.value.clusterSchedulingPolicyPreference = CU_CLUSTER_SCHEDULING_POLICY_LOAD_BALANCING;
  return attribute;
}

/// Lets the kernel start before its predecessor has ended. It must then wait for that by itself.
inline CUlaunchAttribute early_start() {
  CUlaunchAttribute attribute{};
  attribute.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
  attribute.value.programmaticStreamSerializationAllowed = 1;
  return attribute;
}

}  // namespace warpfold::gpu
