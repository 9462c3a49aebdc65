// The same tests, with kernels built by nvcc.
#include "api/accumulator_test.cpp"  // NOLINT(bugprone-suspicious-include)
