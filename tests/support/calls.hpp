// The public calls behind plain functions. Each test program builds calls.cpp with another compiler
// or other flags, and runs the same contract tests through it.
#pragma once

#include "support/types.hpp"
#include "warpfold/span.hpp"

namespace support {

enum class route { cpu, gpu_waiting, gpu_queued };

using operand = warpfold::strided<const void>;

/// A reduction with no option but ddof. A failure is an answer, unless the operand itself is empty.
answer reduce(route via, const request& what, operand a, operand b);

/// Any reduction, described at run time, so its kernel comes from NVRTC. `mask` may be null.
answer reduce_described(route via, const request& what, operand a, operand b, const operand* mask);

template <class T>
using input = warpfold::span<const T>;

/// For float and double.
template <class T>
struct calls {
  static T sum(route via, input<T> x) { return typed(via, reduction::sum, x, x); }
  static T dot(route via, input<T> a, input<T> b) { return typed(via, reduction::dot, a, b); }
  static T min(route via, input<T> x) { return typed(via, reduction::min, x, x); }
  static T max(route via, input<T> x) { return typed(via, reduction::max, x, x); }
  static void subtract(route via, input<T> a, input<T> b, warpfold::span<T> out) {
    subtract(via, {a.data(), a.size(), 1}, {b.data(), b.size(), 1}, {out.data(), out.size(), 1});
  }
  static void subtract(route via, warpfold::strided<const T> a, warpfold::strided<const T> b, warpfold::strided<T> out);

 private:
  static T typed(route via, reduction kind, input<T> a, input<T> b) {
    return warpfold::copy_bits<T>(
        reduce(via, {kind, type_of<T>}, {a.data(), a.size(), 1}, {b.data(), b.size(), 1}).bits);
  }
};

}  // namespace support
