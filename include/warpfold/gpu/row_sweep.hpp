// How a team walks a chunk of a row.
#pragma once

#include "warpfold/gpu/row_work.hpp"

namespace warpfold::gpu {

/// Where a thread is in its chunk.
struct spot {
  int index;  ///< of the packet's first element
  int turn;   ///< how many packets of this width the thread has had before
};

/// The chunk is packets that are aligned in the `Anchor`, with loose elements at both ends. Any other array is loaded
/// as vectors where it can be. If the call is not `packed`, every element is loose.
///
/// A thread has the same elements in every run, and for every visitor. So it reads what it has stored.
template <int Width, class Anchor, class Arrays, class Arguments>
class row_sweep {
 public:
  WARPFOLD_DEVICE row_sweep(const Arguments& args, const piece& own, team crew)
      : args_(args), starts_(args, own.row, own.begin), begin_(own.begin), crew_(crew) {
    const auto first = reinterpret_cast<uint64>(starts_.template of<Anchor>().address) / sizeof(typename Anchor::type);
    head_ = args.packed ? smaller_of(own.count, static_cast<int>(-first % Width)) : own.count;
    packets_ = static_cast<int>(static_cast<uint32>(own.count - head_) / Width);
    loose_ = own.count - packets_ * Width;
  }

  /// Calls `visitor.visit(packet, spot)` for each visitor that `runs()`. They take turns on a few packets at a time.
  template <int Depth, class... Visitors>
  WARPFOLD_DEVICE void run(Visitors&&... visitors) const {
#pragma unroll 1
    for (int next = crew_.member(), turn = 0; next < packets_; next += Depth << crew_.shift, turn += Depth)
      (visit_packets<Depth>(visitors, next, turn), ...);
#pragma unroll 1
    for (int next = crew_.member(), turn = 0; next < loose_; next += loose_depth << crew_.shift, turn += loose_depth)
      (visit_loose(visitors, next, turn), ...);
  }

  template <class Array, int Elements>
  WARPFOLD_DEVICE void store(const strip<Array, Elements>& values, spot at) const {
    if constexpr (Elements == 1) {
      values.write(loose_address<Array>(at.index));
    } else if (has_vectors<Array>()) {
      values.write(starts_.template of<Array>().address + at.index);
    } else {
      values.scatter(starts_.template of<Array>().address + at.index * stride<Array>(), stride<Array>());
    }
  }

 private:
  static constexpr int loose_depth = 4;

  template <class Array>
  WARPFOLD_DEVICE int64 stride() const {
    return args_.operands[Array::slot].stride;
  }

  template <class Array>
  WARPFOLD_DEVICE bool has_vectors() const {
    const auto first = reinterpret_cast<uint64>(starts_.template of<Array>().address + head_);
    return stride<Array>() == 1 && first % (Width * sizeof(typename Array::type)) == 0;
  }

  template <class Array>
  WARPFOLD_DEVICE auto* loose_address(int index) const {
    return starts_.template of<Array>().along(args_, index, begin_ + index);
  }

  /// How many of `count` things this thread has left, from `next` on. That one exists.
  WARPFOLD_DEVICE int left(int count, int next) const { return ((count - 1 - next) >> crew_.shift) + 1; }

  template <int Depth, class Visitor>
  WARPFOLD_DEVICE void visit_packets(Visitor& visitor, int next, int turn) const {
    if (!visitor.runs()) return;
    const int batch = left(packets_, next);
    const int first = head_ + next * Width;
    const int gap = Width << crew_.shift;
    packet<Width, typename Visitor::arrays> packets[Depth]{};
    each_array(typename Visitor::arrays{}, [&](auto array) {
      using which = decltype(array);
      const auto* start = starts_.template of<which>().address + first * stride<which>();
      const auto address = [&](int i) { return start + i * (gap * stride<which>()); };
      load_batch<which>(packets, batch, address, has_vectors<which>(), stride<which>());
    });
    visit_batch(visitor, packets, batch, [&](int i) { return spot{first + i * gap, turn + i}; });
  }

  template <class Visitor>
  WARPFOLD_DEVICE void visit_loose(Visitor& visitor, int next, int turn) const {
    if (!visitor.runs()) return;
    const int batch = left(loose_, next);
    const auto spot_of = [&](int i) {
      const int ordinal = next + (i << crew_.shift);
      return spot{ordinal < head_ ? ordinal : ordinal + packets_ * Width, turn + i};
    };
    packet<1, typename Visitor::arrays> packets[loose_depth]{};
    each_array(typename Visitor::arrays{}, [&](auto array) {
      using which = decltype(array);
      load_batch<which>(packets, batch, [&](int i) { return loose_address<which>(spot_of(i).index); }, true, 0);
    });
    visit_batch(visitor, packets, batch, spot_of);
  }

  template <class Visitor, class Packet, int Depth, class Spot>
  static WARPFOLD_DEVICE void visit_batch(Visitor& visitor, const Packet (&packets)[Depth], int batch,
                                          const Spot& spot_of) {
    if constexpr (Visitor::arrays::size > 0) ptx::keep_loads_above();
#pragma unroll
    for (int i = 0; i < Depth; ++i) {
      if (i >= batch) break;
      visitor.visit(packets[i], spot_of(i));
    }
  }

  const Arguments& args_;
  cursors<Arrays> starts_;
  int64 begin_;
  team crew_;
  int head_;
  int packets_;
  int loose_;
};

/// A visitor that always runs, from a function of a packet and its spot.
template <class Arrays, class Visit>
struct visiting {
  using arrays = Arrays;
  Visit visit;

  static WARPFOLD_DEVICE bool runs() { return true; }
};

template <class Arrays, class Visit>
WARPFOLD_DEVICE visiting<Arrays, Visit> visitor_of(const Visit& visit) {
  return {visit};
}

}  // namespace warpfold::gpu
