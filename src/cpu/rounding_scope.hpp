// Sets the thread's floating-point controls, whatever the caller or another library left in them.
#pragma once

#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || defined(__ASSOCIATIVE_MATH__)
#error "warpfold's own sources cannot be exact under -ffast-math. Code that calls them may use it."
#endif

#ifdef __x86_64__
#include <xmmintrin.h>
#else
#include <cfenv>
#endif

namespace warpfold::cpu {

enum class rounding { nearest, up };

/// For its lifetime: the given rounding, subnormals kept, and no traps.
///
/// Compilers move arithmetic across a change of mode. So the arithmetic inside a scope must take its
/// inputs from memory and leave its results there: the barriers here pin those accesses.
class rounding_scope {
 public:
  explicit rounding_scope(rounding mode) {
    barrier();
#ifdef __x86_64__
    // <cfenv> also saves the x87 unit, which takes longer than a short dot.
    constexpr unsigned sticky_flags = 0x3f;
    const unsigned wanted = _MM_MASK_MASK | (mode == rounding::up ? _MM_ROUND_UP : _MM_ROUND_NEAREST);
    changed_ = (saved_ & ~sticky_flags) != wanted;
    if (changed_) _mm_setcsr(wanted | (saved_ & sticky_flags));
#else
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
    if (mode == rounding::up) std::fesetround(FE_UPWARD);
#endif
    barrier();
  }

  ~rounding_scope() {
    barrier();
#ifdef __x86_64__
    if (changed_) _mm_setcsr(saved_);
#else
    std::fesetenv(&saved_);
#endif
    barrier();
  }

  rounding_scope(const rounding_scope&) = delete;
  rounding_scope& operator=(const rounding_scope&) = delete;

  /// Does the same for a local value: what made it happens before this, and what uses it after.
  template <class T>
  static void pin(T& value) {
    asm volatile("" : "+m"(value) : : "memory");
  }

 private:
  static void barrier() { asm volatile("" ::: "memory"); }

#ifdef __x86_64__
  unsigned saved_ = _mm_getcsr();
  bool changed_;
#else
  std::fenv_t saved_{};
#endif
};

/// False under an emulator that ignores the rounding mode, as Valgrind does. No enclosure holds there.
inline bool can_round_up() {
  volatile double sum = 1;
  const rounding_scope scope(rounding::up);
  sum = sum + 0x1p-60;
  return sum > 1;
}

}  // namespace warpfold::cpu
