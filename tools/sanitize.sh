#!/usr/bin/env bash
# Runs a slice of the GPU tests, from the folder given, under each of compute-sanitizer's tools.
# The slice takes every kernel through every kind of grid and both passes.
set -euo pipefail
programs=$1

if ! command -v compute-sanitizer >/dev/null; then
  echo "compute-sanitizer is not on the PATH. It comes with the CUDA toolkit." >&2
  exit 1
fi

slice='kernels.*:problems.*:graphs.a_replay*:graphs.parallel*:streams.a_result*'
slice+=':*.subtract_may*/gpu_queued:*.an_integer*/gpu_*:*.min_and_max/gpu_waiting:*.lengths_around*/gpu_queued'
slice+=':wide_ties.*/gpu_queued*:near_ties.*/gpu_queued_int*:family.every_stride/gpu_queued_*16:spelling.*/gpu*'
slice+=':expressions.a_*/gpu*:expressions.sev*/gpu*:queued_fusion.a_solvers*:queued_fusion.rows*:conditions.*/gpu_queued'
slice+=':all/axes.*/gpu_queued:all/accumulators.any_split*/gpu_queued:all/accumulators.each_cell*/gpu_queued'

check() {
  echo "== $tool $1"
  compute-sanitizer --tool "$tool" --error-exitcode 1 "$programs/$1" --gtest_filter="$2" --gtest_brief=1
}

for tool in memcheck racecheck initcheck synccheck; do
  check test_nvcc "$slice"
  check test_problems "$slice"
  check test_gxx 'c.*'  # views of several axes, and small integers
done
