// The public calls behind plain functions. Each test program builds calls.cpp with another compiler
// or other flags, and runs the same contract tests through it.
#pragma once

#include "warpfold/span.hpp"

namespace support {

enum class route { cpu, gpu_waiting, gpu_queued };

template <class T>
using input = warpfold::span<const T>;

template <class T>
struct calls {
  static T sum(route via, input<T> x);
  static T dot(route via, input<T> a, input<T> b);
  static T min(route via, input<T> x);
  static T max(route via, input<T> x);
  static void subtract(route via, input<T> a, input<T> b, warpfold::span<T> out);
};

/// Gives warpfold::overflowed in place of an overflow error or status.
long integer_dot(route via, input<int> a, input<int> b);

}  // namespace support
