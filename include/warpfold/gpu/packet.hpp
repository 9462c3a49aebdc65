// A few elements of each operand in one thread's registers, and their way from and to memory.
#pragma once

#include "warpfold/gpu/arguments.hpp"

namespace warpfold::gpu {

/// Where a packet's elements lie. Aligned, they are neighbours. Otherwise they are a warp apart, so that
/// scalar accesses still coalesce.
template <bool Aligned>
struct place {
  static constexpr int gap = Aligned ? 1 : warp_size;
  int64 first;
};

/// One operand's part of a packet, in registers.
template <class Operand, int Width>
struct alignas(Width * sizeof(typename Operand::type)) strip {
  using type = typename Operand::type;
  /// Narrow elements stay packed until they are used.
  using unit = choose<(sizeof(type) < 4), unsigned_of_size<smaller_of<int>(Width * sizeof(type), 4)>, type>;
  static constexpr int per_unit = static_cast<int>(sizeof(unit)) / static_cast<int>(sizeof(type));
  unit units[Width / per_unit];

  WARPFOLD_INLINE type get(int index) const {
    if constexpr (per_unit == 1) {
      return copy_bits<type>(units[index]);
    } else {
      return copy_bits<type>(units[index / per_unit] >> shift_of(index));
    }
  }

  /// In rising order of index.
  WARPFOLD_DEVICE void set(int index, type value) {
    if constexpr (per_unit == 1) {
      units[index] = copy_bits<unit>(value);
    } else {
      const unit earlier = index % per_unit == 0 ? 0 : units[index / per_unit];
      units[index / per_unit] = earlier | unit{copy_bits<unsigned_of_size<sizeof(type)>>(value)} << shift_of(index);
    }
  }

  template <bool Aligned>
  WARPFOLD_DEVICE void load(const arguments& args, place<Aligned> at) {
    if constexpr (Aligned) {
      *this = *reinterpret_cast<const strip*>(start(args) + at.first);
    } else {
      each_address(args, at, [&](int i, const type* from) { set(i, *from); });
    }
  }

  template <bool Aligned>
  WARPFOLD_DEVICE void store(const arguments& args, place<Aligned> at) const {
    if constexpr (Aligned) {
      *reinterpret_cast<strip*>(start(args) + at.first) = *this;
    } else {
      each_address(args, at, [&](int i, type* to) { *to = get(i); });
    }
  }

  static WARPFOLD_DEVICE type* start(const arguments& args) {
    void* data = args.operands[Operand::slot].data;
    __builtin_assume(__isGlobal(data) != 0);
    return static_cast<type*>(data);
  }

  static WARPFOLD_DEVICE void prefetch(const arguments& args, int64 index) {
    ptx::prefetch_to_l2(start(args) + index * args.operands[Operand::slot].stride);
  }

 private:
  template <class Use>
  static WARPFOLD_DEVICE void each_address(const arguments& args, place<false> at, const Use& use) {
    const int64 stride = args.operands[Operand::slot].stride;
    type* address = start(args) + at.first * stride;
#pragma unroll
    for (int i = 0; i < Width; ++i, address += warp_size * stride) use(i, address);
  }

  static WARPFOLD_INLINE int shift_of(int index) { return index % per_unit * 8 * static_cast<int>(sizeof(type)); }
};

/// `Width` elements of every input.
template <int Width, class... Inputs>
struct packet : strip<Inputs, Width>... {
  static constexpr int width = Width;

  /// What an expression evaluates.
  struct element {
    const packet& whole;
    int index;

    template <class Input>
    WARPFOLD_INLINE typename Input::type value_of(Input /*input*/) const {
      return static_cast<const strip<Input, Width>&>(whole).get(index);
    }
  };

  WARPFOLD_DEVICE element operator[](int index) const { return {*this, index}; }

  template <bool Aligned>
  WARPFOLD_DEVICE void load(const arguments& args, place<Aligned> at) {
    (strip<Inputs, Width>::load(args, at), ...);
  }

  static WARPFOLD_DEVICE void prefetch(const arguments& args, int64 index) {
    (strip<Inputs, Width>::prefetch(args, index), ...);
  }
};

template <class Inputs>
struct input_traits;

template <class... Inputs>
struct input_traits<type_list<Inputs...>> {
  using single = packet<1, Inputs...>;
  static constexpr int width = packet_bytes / static_cast<int>(alignof(single));
  static constexpr int bytes = (static_cast<int>(sizeof(typename Inputs::type)) + ...) * width;  ///< of a packet
};

}  // namespace warpfold::gpu
