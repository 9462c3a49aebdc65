// Instantiates the loops of every norm, for each instruction set. Their sums are of integers, so the compiler may make
// vectors of them.
#include "call/search.hpp"
#include "cpu/row_loops.hpp"
#include "cpu/targets.hpp"
#include "warpfold/ops/norms.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/row_norm_loops.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace warpfold::cpu::HWY_NAMESPACE {
namespace {

template <class Method>
struct loops_of {
  using real = typename Method::real;

  __attribute__((flatten)) static ops::summary summarise(const void* values, int count) {
    const auto* x = static_cast<const real*>(values);
    typename Method::survey survey;
    for (int i = 0; i < count; ++i) survey.step(x[i]);
    const typename Method::terms terms(survey.close());
    typename Method::sums sums{};
    for (int i = 0; i < count; ++i) terms.add(sums, x[i]);
    return terms.summarise(sums, count);
  }

  static ops::summary merge(const ops::summary& earlier, const ops::summary& later) {
    return Method::merge(earlier, later);
  }

  __attribute__((flatten)) static void rescale(void* values, int count, const ops::summary& row, double epsilon) {
    auto* x = static_cast<real*>(values);
    const typename Method::scaling scaling(row, epsilon);
    for (int i = 0; i < count; ++i) x[i] = scaling.apply(x[i]);
  }

  /// A few rows are summarised before any is rescaled, so that a short one's divisions overlap with the next's work.
  __attribute__((flatten)) static void normalise(void* values, int64 rows, int length, double epsilon) {
    constexpr int64 together = 8;
    for (auto* x = static_cast<real*>(values); rows > 0; rows -= together, x += together * length) {
      ops::summary each[together];
      for (int64 i = 0; i < smaller_of(rows, together); ++i) each[i] = summarise(x + i * length, length);
      for (int64 i = 0; i < smaller_of(rows, together); ++i) rescale(x + i * length, length, each[i], epsilon);
      if (rows <= together) break;
    }
  }
};

norm_loops search_norms(std::string_view name, const call::dtype* type) {
  norm_loops found{};
  with_operation(ops::norms{}, name, type, [&](auto operation, auto value) {
    using loops = loops_of<typename decltype(operation)::template of<ops::lifted<decltype(value)>>>;
    found = {loops::normalise, loops::summarise, loops::merge, loops::rescale};
    return true;
  });
  return found;
}

}  // namespace
}  // namespace warpfold::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpfold::cpu {
namespace {
HWY_EXPORT(search_norms);
}  // namespace

norm_loops find_norm(std::string_view name, const call::dtype* type) {
  return HWY_DYNAMIC_DISPATCH(search_norms)(name, type);
}

}  // namespace warpfold::cpu
#endif
