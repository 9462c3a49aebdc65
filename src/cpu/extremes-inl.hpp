// Finding the element to pick, in vectors. Highway includes this once for each instruction set.
//
// These are integer loops, which the compiler is free to reorder.
#if defined(WARPFOLD_CPU_EXTREMES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPFOLD_CPU_EXTREMES_INL
#undef WARPFOLD_CPU_EXTREMES_INL
#else
#define WARPFOLD_CPU_EXTREMES_INL
#endif

#include "cpu/lanes-inl.hpp"
#include "cpu/loops.hpp"
#include "cpu/walk-inl.hpp"
#include "warpfold/ops/extremes.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpfold::cpu::HWY_NAMESPACE {

template <ops::pick Pick, class T>
T extreme_of(const T* elements, int64 count) {
  using order = ops::ranking<T, Pick, signed_of_size<sizeof(T)>>;
  using key = typename order::key;
  constexpr hn::ScalableTag<key> tag;
  constexpr int width = static_cast<int>(hn::MaxLanes(tag));
  constexpr int chains = 4;
  const bits_view<T> x{elements};
  const walk<width, chains> vectors(count, nullptr);
  // As an array of keys, the chains would go through memory at every step.
  hn::Vec<decltype(tag)> best[chains];
  unrolled<chains>([&](auto chain) HWY_ATTR { best[chain] = hn::Set(tag, order::lowest); });
  vectors.run(0, vectors.steps(), [&](auto chain, int64 at) HWY_ATTR {
    key keys[width];
#pragma omp simd
    for (int lane = 0; lane < width; ++lane) keys[lane] = order::key_of(x[at + lane]);
    best[chain] = hn::Max(best[chain], hn::LoadU(tag, keys));
  });
  key tops[width];
  hn::StoreU(hn::Max(hn::Max(best[0], best[1]), hn::Max(best[2], best[3])), tag, tops);
  key top = order::lowest;
  for (const key lane : tops) top = larger_of(top, lane);
  for (int64 i = vectors.elements(); i < count; ++i) top = larger_of(top, order::key_of(x[i]));
  return order::element_of(top);
}

/// The index of the first element that equals `wanted`, where the zeros are equal and so are the NaNs. There is one.
template <class T>
int64 index_of(T wanted, const T* elements, int64 count) {
  using bits = unsigned_of_size<sizeof(T)>;
  // The bits of a match lie in [least, least + span], after the mask.
  bits mask = ~bits{0};                  // NOLINT(misc-const-correctness)
  auto least = copy_bits<bits>(wanted);  // NOLINT(misc-const-correctness)
  bits span = 0;                         // NOLINT(misc-const-correctness)
  if constexpr (is_float<T>) {
    using format = exact::format<T>;
    if (exact::is_nan(wanted) || exact::magnitude_bits(wanted) == 0) {
      mask = format::sign - 1;
      least = exact::is_nan(wanted) ? format::infinity + 1 : 0;
      span = exact::is_nan(wanted) ? format::fraction - 1 : 0;
    }
  }
  constexpr hn::ScalableTag<bits> tag;
  constexpr auto width = static_cast<int64>(hn::MaxLanes(tag));
  int64 first = 0;
  for (; first + width <= count; first += width) {
    const auto own = hn::And(hn::LoadU(tag, reinterpret_cast<const bits*>(elements) + first), hn::Set(tag, mask));
    const auto lane = hn::FindFirstTrue(tag, hn::Lt(hn::Sub(own, hn::Set(tag, least)), hn::Set(tag, span + 1)));
    if (lane >= 0) return first + lane;
  }
  while (static_cast<bits>((copy_bits<bits>(bits_view<T>{elements}[first]) & mask) - least) > span) ++first;
  return first;
}

}  // namespace warpfold::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
