// The same calls, with kernels built by nvcc.
#include "support/calls.cpp"  // NOLINT(bugprone-suspicious-include)
