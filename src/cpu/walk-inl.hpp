// How a fold walks a block in vectors. Highway includes this once for each instruction set.
#if defined(WARPFOLD_CPU_WALK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPFOLD_CPU_WALK_INL
#undef WARPFOLD_CPU_WALK_INL
#else
#define WARPFOLD_CPU_WALK_INL
#endif

#include <hwy/highway.h>

#include "cpu/tuning.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpfold::cpu::HWY_NAMESPACE {

/// The whole steps at the start of a block. A step is an even number of vectors, half from each of two
/// streams: the halves of a long block, or neighbours in a short one.
template <int Width, int Vectors>
class walk {
 public:
  explicit walk(int64 count)
      : steps_(count / (2 * reach)),
        gap_(count >= tuning::split_from ? steps_ * reach : reach),
        stride_(count >= tuning::split_from ? reach : 2 * reach) {}

  [[nodiscard]] int64 steps() const { return steps_; }
  [[nodiscard]] int64 elements() const { return steps_ * 2 * reach; }

  /// Calls `use(vector, index)`, where `vector` is a number below Vectors.
  template <class Use>
  void run(int64 first_step, int64 end_step, const Use& use) const {
    for (int64 at = first_step * stride_; at != end_step * stride_; at += stride_) {
#pragma GCC unroll 8
      for (int vector = 0; vector < Vectors; ++vector) use(vector, at + vector % 2 * gap_ + vector / 2 * int64{Width});
    }
  }

 private:
  static constexpr int64 reach = int64{Vectors} / 2 * Width;

  int64 steps_;
  int64 gap_;
  int64 stride_;
};

}  // namespace warpfold::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
