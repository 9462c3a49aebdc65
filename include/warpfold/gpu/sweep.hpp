// How threads walk the operands: a packet of elements at a time, several packets in flight.
#pragma once

#include "warpfold/gpu/arguments.hpp"
#include "warpfold/ptx.hpp"

namespace warpfold::gpu {

/// One operand's part of a packet, in registers.
template <class Operand, int Width>
struct alignas(Width * sizeof(typename Operand::type)) strip {
  using type = typename Operand::type;
  type values[Width];

  /// Aligned, the elements are neighbours. Otherwise they lie a warp apart, so that scalar accesses
  /// still coalesce.
  template <bool Aligned>
  WARPFOLD_DEVICE void load(const arguments& args, int64 first) {
    const type* from = static_cast<const type*>(args.operands[Operand::slot]) + first;
    if constexpr (Aligned) {
      *this = *reinterpret_cast<const strip*>(from);
    } else {
#pragma unroll
      for (int64 i = 0; i < Width; ++i) values[i] = from[i * warp_size];
    }
  }

  WARPFOLD_DEVICE void store(const arguments& args, int64 first) const {
    type* to = static_cast<type*>(args.operands[Operand::slot]) + first;
    if (Width == 1 || args.layout.aligned) {
      *reinterpret_cast<strip*>(to) = *this;
    } else {
#pragma unroll
      for (int64 i = 0; i < Width; ++i) to[i * warp_size] = values[i];
    }
  }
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
      return static_cast<const strip<Input, Width>&>(whole).values[index];
    }
  };

  WARPFOLD_DEVICE element operator[](int index) const { return {*this, index}; }

  template <bool Aligned>
  WARPFOLD_DEVICE void load(const arguments& args, int64 first) {
    (strip<Inputs, Width>::template load<Aligned>(args, first), ...);
  }
};

template <int MaxDepth, class Inputs>
class sweep;

/// One block's share of a call. Each warp takes `depth` rows at a time, and loads them all before it
/// visits any. Each of the call's first threads takes a loose element too.
template <int MaxDepth, class... Inputs>
class sweep<MaxDepth, type_list<Inputs...>> {
 public:
  static constexpr int width = packet_bytes / static_cast<int>(alignof(packet<1, Inputs...>));
  static constexpr int row_elements = warp_size * width;

  WARPFOLD_DEVICE sweep(const arguments& args, int depth, uint32 share, uint32 shares)
      : args_(args),
        depth_(depth),
        thread_(uint64{share} * blockDim.x + threadIdx.x),
        first_row_(static_cast<int64>(thread_ / warp_size) * depth),
        row_step_(int64{shares} * (blockDim.x / warp_size) * depth) {}

  /// Starts this warp's first rows on their way to L2, a line for each lane.
  WARPFOLD_DEVICE void prefetch() const { (prefetch_input<Inputs>(), ...); }

  /// Calls `visit(packet, first)`, where `first` is the index of the packet's first element.
  template <class Visit>
  WARPFOLD_DEVICE void run(const Visit& visit) const {
    const layout& layout = args_.layout;
    // Loaded first and visited last, so that its latency hides behind the rows'.
    packet<1, Inputs...> loose;
    const bool has_loose = thread_ < static_cast<uint64>(layout.loose);
    if (has_loose) loose.template load<true>(args_, loose_index());

    const int offset = layout.aligned ? lane() * width : lane();
    for (int64 row = first_row_; row < layout.rows; row += row_step_) {
      const int rows = rows_from(row);
      const int64 first = row * row_elements + offset;
      packet<width, Inputs...> packets[MaxDepth];
      if (layout.aligned) {
        each_row(rows, [&](int i) { packets[i].template load<true>(args_, first + i * int64{row_elements}); });
      } else {
        each_row(rows, [&](int i) { packets[i].template load<false>(args_, first + i * int64{row_elements}); });
      }
      each_row(rows, [&](int i) { visit(packets[i], first + i * int64{row_elements}); });
    }
    if (has_loose) visit(loose, loose_index());
  }

 private:
  static WARPFOLD_DEVICE int lane() { return static_cast<int>(threadIdx.x % warp_size); }

  WARPFOLD_DEVICE int rows_from(int64 row) const {
    const int64 left = args_.layout.rows - row;
    return static_cast<int>(left < depth_ ? left : depth_);
  }

  WARPFOLD_DEVICE int64 loose_index() const {
    const int index = static_cast<int>(thread_) - args_.layout.head;
    return index < 0 ? index : args_.layout.rows * row_elements + index;
  }

  template <class Input>
  WARPFOLD_DEVICE void prefetch_input() const {
    using type = typename Input::type;
    const int offset = lane() * static_cast<int>(line_bytes / sizeof(type));
    if (offset < rows_from(first_row_) * row_elements) {
      ptx::prefetch_to_l2(static_cast<const type*>(args_.operands[Input::slot]) + first_row_ * row_elements + offset);
    }
  }

  /// Unrolled, so that the packets stay in registers. There is at least one row.
  template <class Act>
  static WARPFOLD_DEVICE void each_row(int rows, const Act& act) {
#pragma unroll
    for (int i = 0; i < MaxDepth; ++i) {
      if (i > 0 && i >= rows) break;
      act(i);
    }
  }

  const arguments& args_;
  int depth_;
  uint64 thread_;
  int64 first_row_;
  int64 row_step_;
};

}  // namespace warpfold::gpu
