// The same tests, with kernels built by nvcc.
#include "gpu/streams_test.cpp"  // NOLINT(bugprone-suspicious-include)
