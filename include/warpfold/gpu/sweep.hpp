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
      for (int i = 0; i < Width; ++i) values[i] = from[i * warp_size];
    }
  }

  WARPFOLD_DEVICE void store(const arguments& args, int64 first) const {
    type* to = static_cast<type*>(args.operands[Operand::slot]) + first;
    if (Width == 1 || args.layout.aligned) {
      *reinterpret_cast<strip*>(to) = *this;
    } else {
#pragma unroll
      for (int i = 0; i < Width; ++i) to[i * warp_size] = values[i];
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

template <int Threads, int Depth, class Inputs>
struct sweep;

/// A block's walk over tiles of up to Depth packets a thread, all loaded before any is visited.
template <int Threads, int Depth, class... Inputs>
struct sweep<Threads, Depth, type_list<Inputs...>> {
  static constexpr int width = packet_bytes / static_cast<int>(alignof(packet<1, Inputs...>));
  static_assert(Threads >= (line_bytes / packet_bytes + warp_size) * width, "a thread for each loose element");

  static WARPFOLD_DEVICE void prefetch(const arguments& args, int64 tile) {
    const int count = packets_in(args.layout, tile);
    const int64 first = args.layout.head + tile * args.layout.tile_packets * width;
    if (args.prefetch == 2) {
      if (threadIdx.x == 0 && count > 0) (ptx::prefetch_bulk(reinterpret_cast<const void*>(reinterpret_cast<uint64>(static_cast<const typename Inputs::type*>(args.operands[Inputs::slot]) + first) & ~15ul), 16 * count), ...);
    } else if (args.prefetch) {
      const int step = args.prefetch == 1 ? 4 : 8;
      for (int i = threadIdx.x * step; i < count; i += Threads * step)
        (ptx::prefetch_to_l2(static_cast<const typename Inputs::type*>(args.operands[Inputs::slot]) + first + i * width), ...);
    }
  }

  /// Walks tiles `tile`, `tile + step`, …, and with tile 0 the loose elements. For each packet it calls
  /// `visit(packet, first)`, where `first` is the index of the packet's first element.
  template <class Visit>
  static WARPFOLD_DEVICE void run(const arguments& args, int64 tile, int64 step, const Visit& visit) {
    const layout& layout = args.layout;
    const int thread = static_cast<int>(threadIdx.x);
    // Loaded first and visited last, so that its latency hides behind the packets'.
    packet<1, Inputs...> loose;
    const bool has_loose = tile == 0 && thread < layout.head + layout.tail;
    const auto loose_index = [&] { return thread < layout.head ? thread : thread + layout.packets * width; };
    if (has_loose) loose.template load<true>(args, loose_index());

    const int lane = thread % warp_size;
    const int offset = layout.head + (layout.aligned ? thread * width : (thread - lane) * width + lane);
    for (int64 start = tile * layout.tile_packets; start < layout.packets; start += step * layout.tile_packets) {
      const int64 left = layout.packets - start;
      const int mine = static_cast<int>(left < layout.tile_packets ? left : layout.tile_packets) - thread;
      const int64 first = start * width + offset;
      packet<width, Inputs...> packets[Depth];
      if (layout.aligned) {
        each_packet(mine, [&](int i) { packets[i].template load<true>(args, first + i * stride); });
      } else {
        each_packet(mine, [&](int i) { packets[i].template load<false>(args, first + i * stride); });
      }
      each_packet(mine, [&](int i) { visit(packets[i], first + i * stride); });
    }
    if (has_loose) visit(loose, loose_index());
  }

 private:
  static constexpr int64 stride = int64{Threads} * width;

  static WARPFOLD_DEVICE int packets_in(const layout& layout, int64 tile) {
    const int64 left = layout.packets - tile * layout.tile_packets;
    return static_cast<int>(left < layout.tile_packets ? left : layout.tile_packets);
  }

  /// `reach` counts the tile's packets from this thread's first.
  template <class Act>
  static WARPFOLD_DEVICE void each_packet(int reach, const Act& act) {
#pragma unroll
    for (int i = 0; i < Depth; ++i) {
      if (i * Threads >= reach) break;
      act(i);
    }
  }
};

}  // namespace warpfold::gpu
