// Instantiates the loops that only move elements, for every size and instruction set.
#include <utility>

#include "call/search.hpp"
#include "cpu/loops.hpp"
#include "cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/copies.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

#include "cpu/walk-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpfold::cpu::HWY_NAMESPACE {
namespace {

template <class Bits>
struct copies {
  /// It stands for elements of every type of its size.
  using element = typename bits_view<Bits>::bits;

  static void copy(void* to, int64 to_stride, const void* from, int64 from_stride, int64 count) {
    const auto with_strides = [&](auto out, auto in) HWY_ATTR {
#pragma omp simd
      for (int64 i = 0; i < count; ++i) static_cast<element*>(to)[i * out] = static_cast<const element*>(from)[i * in];
    };
    // The common gathers are worth their own vector loops.
    constexpr std::integral_constant<int64, 1> dense;
    if (to_stride != 1) return with_strides(to_stride, from_stride);
    if (from_stride == 1) return with_strides(dense, dense);
    if (from_stride == -1) return with_strides(dense, std::integral_constant<int64, -1>{});
    if (from_stride == 0) return with_strides(dense, std::integral_constant<int64, 0>{});
    if (from_stride == 2) return with_strides(dense, std::integral_constant<int64, 2>{});
    with_strides(dense, from_stride);
  }

  /// Squares of 16 bytes a side turn in registers: each round interleaves the first half of the vectors with the
  /// second.
  static void transpose(void* to, const void* from, int64 pitch, int64 rows, int64 columns) {
    constexpr hn::CappedTag<Bits, 16 / sizeof(Bits)> tag;
    constexpr int side = HWY_TARGET == HWY_SCALAR ? 1 : 16 / sizeof(Bits);
    auto* const out = static_cast<element*>(to);
    const auto* const in = static_cast<const element*>(from);
    const int64 whole_rows = rows / side * side;
    const int64 whole_columns = columns / side * side;
    for (int64 row = 0; row < whole_rows; row += side) {
      for (int64 column = 0; column < whole_columns; column += side) {
        hn::Vec<decltype(tag)> square[side];
        unrolled<side>([&](auto i) HWY_ATTR { square[i] = hn::LoadU(tag, in + (row + i) * pitch + column); });
#if HWY_TARGET != HWY_SCALAR
        unrolled<hwy::CeilLog2(side)>([&](auto /*round*/) HWY_ATTR {
          hn::Vec<decltype(tag)> before[side];
          unrolled<side>([&](auto i) HWY_ATTR { before[i] = square[i]; });
          unrolled<side / 2>([&](auto i) HWY_ATTR {
            square[2 * i] = hn::InterleaveLower(tag, before[i], before[i + side / 2]);
            square[2 * i + 1] = hn::InterleaveUpper(tag, before[i], before[i + side / 2]);
          });
        });
#endif
        unrolled<side>([&](auto i) HWY_ATTR { hn::StoreU(square[i], tag, out + (column + i) * rows + row); });
      }
    }
    for (int64 column = whole_columns; column < columns; ++column)
      copy(out + column * rows, 1, in + column, pitch, whole_rows);
    for (int64 row = whole_rows; row < rows; ++row) copy(out + row, rows, in + row * pitch, 1, columns);
  }

  static void select(void* to, const void* from, const uint8* mask, const void* filler, int64 count) {
    const Bits other = *static_cast<const element*>(filler);
#pragma omp simd
    for (int64 i = 0; i < count; ++i) {
      const Bits own = static_cast<const element*>(from)[i];
      static_cast<element*>(to)[i] = mask[i] != 0 ? own : other;
    }
  }
};

template <class T>
__attribute__((flatten)) int64 replace_nans(block& elements, void* room, bool with_first) {
  using bits = typename bits_view<T>::bits;
  bits_view<T> x{static_cast<const T*>(elements.values[0])};
  for (; elements.count > 0 && exact::is_nan(x[0]); ++x.elements, ++elements.first) --elements.count;
  const int64 count = elements.count;
  if (count == 0) return 0;
  const auto filler = with_first ? copy_bits<bits>(x[0]) : copy_bits<bits>(elements.centre);
  bits kept = 0;  // as wide as a lane, and enough for a buffer
#pragma omp simd reduction(+ : kept)
  for (int64 i = 0; i < count; ++i) {
    // As plain bits, since GCC makes no vectors of a loop that holds a 16-bit float.
    const bits own = reinterpret_cast<const bits*>(x.elements)[i];
    const bool keeps = static_cast<bits>(own & (exact::format<T>::sign - 1)) <= bits{exact::format<T>::infinity};
    static_cast<bits*>(room)[i] = keeps ? own : filler;
    kept += keeps ? 1 : 0;
  }
  elements.values[0] = room;
  return static_cast<int64>(kept);
}

nan_loop search_nan_loops(const call::dtype* type) {
  nan_loop found = nullptr;
  with_type(
      type, [&](auto value) { found = replace_nans<decltype(value)>; }, type_list<float16, bfloat16, float, double>{});
  return found;
}

int64 count_kept(const uint8* mask, int64 count) {
  const hn::ScalableTag<uint8> bytes;
  const auto step = static_cast<int64>(hn::Lanes(bytes));
  int64 dropped = 0;
  int64 i = 0;
  for (; i + step <= count; i += step) {
    dropped += static_cast<int64>(hn::CountTrue(bytes, hn::Eq(hn::LoadU(bytes, mask + i), hn::Zero(bytes))));
  }
  for (; i < count; ++i) dropped += mask[i] == 0 ? 1 : 0;
  return count - dropped;
}

template <class Bits>
constexpr copy_loops copies_of{copies<Bits>::copy, copies<Bits>::transpose, copies<Bits>::select, count_kept};

copy_loops search_copies(int size) {
  return size == 1   ? copies_of<uint8>
         : size == 2 ? copies_of<uint16>
         : size == 4 ? copies_of<uint32>
                     : copies_of<uint64>;
}

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace warpfold::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpfold::cpu {
namespace {
HWY_EXPORT(search_copies);
HWY_EXPORT(search_nan_loops);
HWY_EXPORT(target_name);
}  // namespace

const char* instruction_set() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

nan_loop find_nan_loop(const call::dtype* type) { return HWY_DYNAMIC_DISPATCH(search_nan_loops)(type); }

copy_loops find_copies(int element_size) { return HWY_DYNAMIC_DISPATCH(search_copies)(element_size); }

}  // namespace warpfold::cpu
#endif
