// The same tests, with kernels built by nvcc.
#include "ranks/nccl_test.cpp"  // NOLINT(bugprone-suspicious-include)
