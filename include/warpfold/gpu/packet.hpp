// A few elements of each operand in one thread's registers, and their way from and to memory.
#pragma once

#include "warpfold/gpu/arguments.hpp"
#include "warpfold/gpu/jump.hpp"
#include "warpfold/ptx.hpp"

namespace warpfold::gpu {

/// Where a packet's elements lie. Aligned, they are neighbours. Otherwise they are a warp apart, so that
/// scalar accesses still coalesce.
template <bool Aligned>
struct place {
  static constexpr int gap = Aligned ? 1 : warp_size;
  int64 first;
};

/// Accesses depend on the element size alone, so a store is seen through a view of another type.
template <class Unit, int Count>
struct alignas(Count * sizeof(Unit)) units_of {
  Unit units[Count];
};

/// One array's part of a packet, in registers.
template <class Operand, int Width>
class strip {
  using type = typename Operand::type;
  using bits = unsigned_of_size<sizeof(type)>;
  /// Narrow elements stay packed until they are used.
  using unit = choose<(sizeof(type) < 4), unsigned_of_size<smaller_of<int>(Width * sizeof(type), 4)>, bits>;
  static constexpr int per_unit = static_cast<int>(sizeof(unit)) / static_cast<int>(sizeof(type));
  using whole = units_of<unit, Width / per_unit>;

 public:
  WARPFOLD_INLINE type get(int index) const {
    return copy_bits<type>(held_.units[index / per_unit] >> shift_of(index));
  }

  /// In rising order of index.
  WARPFOLD_DEVICE void set(int index, type value) {
    const unit earlier = index % per_unit == 0 ? 0 : held_.units[index / per_unit];
    held_.units[index / per_unit] = earlier | unit{copy_bits<bits>(value)} << shift_of(index);
  }

  template <bool Aligned>
  WARPFOLD_DEVICE void load(const operand* operands, place<Aligned> at) {
    if constexpr (Aligned) {
      held_ = *reinterpret_cast<const whole*>(jumped(operands, start(operands) + at.first, at.first));
    } else {
      each_address(operands, at, [&](int i, const bits* from) { set(i, copy_bits<type>(bits{*from})); });
    }
  }

  template <bool Aligned>
  WARPFOLD_DEVICE void store(const operand* operands, place<Aligned> at) const {
    if constexpr (Aligned) {
      *reinterpret_cast<whole*>(jumped(operands, start(operands) + at.first, at.first)) = held_;
    } else {
      each_address(operands, at, [&](int i, bits* to) { *to = copy_bits<bits>(get(i)); });
    }
  }

  // The same for a caller that knows the address. These two move one aligned vector.

  WARPFOLD_DEVICE void read(const void* from) { held_ = *static_cast<const whole*>(from); }
  WARPFOLD_DEVICE void write(void* to) const { *static_cast<whole*>(to) = held_; }

  WARPFOLD_DEVICE void repeat(const bits* from) {
    const auto value = copy_bits<type>(bits{*from});
#pragma unroll
    for (int i = 0; i < Width; ++i) set(i, value);
  }

  /// Past `count`, the elements are zeros.
  WARPFOLD_DEVICE void gather(const bits* from, int64 step, int count) {
#pragma unroll
    for (int i = 0; i < Width; ++i, from += step) set(i, copy_bits<type>(i == 0 || i < count ? bits{*from} : bits{0}));
  }

  WARPFOLD_DEVICE void scatter(bits* to, int64 step) const {
#pragma unroll
    for (int i = 0; i < Width; ++i, to += step) *to = copy_bits<bits>(get(i));
  }

  static WARPFOLD_DEVICE void prefetch(const operand* operands, int64 index, int64 stride) {
    ptx::prefetch_to_l2(jumped(operands, start(operands) + index * stride, index));
  }

 private:
  static WARPFOLD_DEVICE bits* start(const operand* operands) {
    void* data = operands[Operand::slot].data;
    __builtin_assume(__isGlobal(data) != 0);
    return static_cast<bits*>(data);
  }

  /// An element's address, from the one that its stride alone gives. The launcher sees to it that no jump falls
  /// inside an aligned packet.
  static WARPFOLD_DEVICE bits* jumped([[maybe_unused]] const operand* operands, bits* evenly,
                                      [[maybe_unused]] int64 index) {
    if constexpr (Operand::jumps > 0) {
      uint64 further = 0;
#pragma unroll
      for (int axis = 1; axis <= Operand::jumps; ++axis)
        further += copy_bits<jump>(operands[Operand::slot + axis]).before(index);
      return evenly + static_cast<int64>(further);
    } else {
      return evenly;
    }
  }

  template <class Use>
  static WARPFOLD_DEVICE void each_address(const operand* operands, place<false> at, const Use& use) {
    const int64 stride = operands[Operand::slot].stride;
    bits* address = start(operands) + at.first * stride;
#pragma unroll
    for (int i = 0; i < Width; ++i, address += warp_size * stride)
      use(i, jumped(operands, address, at.first + i * int64{warp_size}));
  }

  static WARPFOLD_INLINE int shift_of(int index) { return index % per_unit * 8 * static_cast<int>(sizeof(type)); }

  whole held_;
};

template <int Width, class Arrays>
struct packet;

/// `Width` elements of every array.
template <int Width, class... Arrays>
struct packet<Width, type_list<Arrays...>> : strip<Arrays, Width>... {
  static constexpr int width = Width;
  static constexpr int bytes = (0 + ... + static_cast<int>(sizeof(typename Arrays::type))) * Width;
  static constexpr int widest = largest_of(1, sizeof(typename Arrays::type)...);

  template <class Array>
  WARPFOLD_INLINE typename Array::type get(int index) const {
    return strip<Array, Width>::get(index);
  }

  template <bool Aligned>
  WARPFOLD_DEVICE void load([[maybe_unused]] const operand* operands, [[maybe_unused]] place<Aligned> at) {
    (strip<Arrays, Width>::load(operands, at), ...);
  }

  static WARPFOLD_DEVICE void prefetch(const operand* operands, int64 index) {
    (strip<Arrays, Width>::prefetch(operands, index, operands[Arrays::slot].stride), ...);
  }
};

/// Of the packet that a generic lambda is given: `width_of(decltype(&packet){})`.
template <class Packet>
WARPFOLD_INLINE constexpr int width_of(const Packet* /*packet*/) {
  return Packet::width;
}

}  // namespace warpfold::gpu
