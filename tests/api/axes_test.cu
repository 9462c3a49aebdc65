// The same tests, with kernels built by nvcc.
#include "api/axes_test.cpp"  // NOLINT(bugprone-suspicious-include)
