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
template <class Work, int Width, class Anchor, class Arrays>
class row_sweep {
  using arguments = typename Work::arguments;

 public:
  WARPFOLD_DEVICE row_sweep(const arguments& args, const piece& own, team crew)
      : args_(args), starts_(args, own.row, own.begin, Work::thin), begin_(own.begin), crew_(crew), count_(own.count) {
    const auto first = reinterpret_cast<uint64>(starts_.template of<Anchor>().address) / sizeof(typename Anchor::type);
    // If there are loose elements anyway, a team that has a thread for each starts its packets on a cache line.
    const uint32 grain = crew.size() >= 8 * Width && first % Width != 0 ? 8 * Width : Width;
    head_ = Work::dense ? 0 : args.packed ? smaller_of(count_, static_cast<int>(-first & (grain - 1))) : count_;
    tail_ = Work::dense ? count_ : count_ - static_cast<int>(static_cast<uint32>(count_ - head_) % Width);
  }

  /// Calls `visitor.visit(packet, spot)` for each visitor that `runs()`. They take turns on a few packets at a time.
  template <int Depth, class... Visitors>
  WARPFOLD_DEVICE void run(Visitors&&... visitors) const {
    if constexpr (Work::thin) {
      (visit_loose(visitors, {0, 0}, count_), ...);
    } else {
      if constexpr (!Work::dense) (prefetch_ends(visitors), ...);
      // In C++20, nvcc takes `at.index <` for the start of a template's arguments.
#pragma unroll 1
      for (spot at{head_ + crew_.member() * Width, 0}; tail_ > at.index; at = after<Width>(at, Depth))
        (visit_packets<Depth>(visitors, at), ...);
      if constexpr (!Work::dense) run_ends(visitors...);
    }
  }

  template <class Array, int Elements>
  WARPFOLD_DEVICE void store(const strip<Array, Elements>& values, spot at) const {
    auto* address = address_of<Array>(at.index);
    if constexpr (Elements == 1) {
      values.write(address + jumps<Array>(at.index));
    } else if (Work::dense || has_vectors<Array>()) {
      values.write(starts_.template of<Array>().address + at.index);
    } else {
      values.scatter(address, stride<Array>());
    }
  }

 private:
  static constexpr int loose_depth = max_thin;
  static constexpr bool is_plain_store = ops::is_plain_store<typename Work::item>;

  /// The team's last threads take the tail, so that no warp waits for both ends. One loop keeps the code short.
  template <class... Visitors>
  WARPFOLD_DEVICE void run_ends(Visitors&... visitors) const {
    spot at{crew_.member(), 0};
#pragma unroll 1
    for (int end = head_;; at = after<1>(at, loose_depth)) {
      if (at.index >= end && end != count_) {
        at = {first_of_tail(), (head_ + crew_.size() - 1) >> crew_.shift};
        end = count_;
      }
      if (at.index >= end) break;
      (visit_loose(visitors, at, end), ...);
    }
  }

  WARPFOLD_DEVICE int first_of_tail() const { return tail_ + crew_.size() - 1 - crew_.member(); }

  /// They come last, and the whole team would wait for memory once more.
  template <class Visitor>
  WARPFOLD_DEVICE void prefetch_ends(const Visitor& /*visitor*/) const {
    const int index = crew_.member() < head_ ? crew_.member() : first_of_tail();
    if (!args_.packed || index >= count_) return;
    each_array(typename Visitor::arrays{},
               [&](auto array) { ptx::prefetch_to_l2(address_of<decltype(array)>(index)); });
  }

  template <int Elements>
  WARPFOLD_DEVICE spot after(spot at, int turns) const {
    return {at.index + turns * (Elements << crew_.shift), at.turn + turns};
  }

  template <class Array>
  WARPFOLD_DEVICE int64 stride() const {
    return Work::dense && !is_plain_store ? 1 : args_.operands[Array::slot].stride;
  }

  template <class Array>
  WARPFOLD_DEVICE auto* address_of(int index) const {
    return starts_.template of<Array>().address + index * stride<Array>();
  }

  template <class Array>
  WARPFOLD_DEVICE int64 jumps(int index) const {
    return Work::thin ? 0 : jumps_before(args_, Array::slot, 0, args_.further_along, begin_ + index);
  }

  template <class Array>
  WARPFOLD_DEVICE bool has_vectors() const {
    const auto first = reinterpret_cast<uint64>(starts_.template of<Array>().address + head_);
    return stride<Array>() == 1 && (Work::dense || first % (Width * sizeof(typename Array::type)) == 0);
  }

  /// The packets of `Elements` that this thread has left before `end`. There is one at least.
  template <int Elements>
  WARPFOLD_DEVICE int left(spot at, int end) const {
    return static_cast<int>((static_cast<uint32>(end - 1 - at.index) / Elements) >> crew_.shift) + 1;
  }

  template <int Depth, class Visitor>
  WARPFOLD_DEVICE void visit_packets(Visitor& visitor, spot at) const {
    if (!visitor.runs()) return;
    const int batch = left<Width>(at, tail_);
    packet<Width, typename Visitor::arrays> packets[Depth]{};
    each_array(typename Visitor::arrays{}, [&](auto array) {
      using which = decltype(array);
      const auto address = [&](int i) { return address_of<which>(after<Width>(at, i).index); };
      load_batch<which>(packets, batch, address, has_vectors<which>(), Work::dense ? 0 : stride<which>());
    });
    visit_batch<Width>(visitor, packets, batch, at);
  }

  template <class Visitor>
  WARPFOLD_DEVICE void visit_loose(Visitor& visitor, spot at, int end) const {
    if (!visitor.runs()) return;
    const int batch = left<1>(at, end);
    packet<1, typename Visitor::arrays> packets[loose_depth]{};
    const auto load = [&](bool jumping) {
      each_array(typename Visitor::arrays{}, [&](auto array) {
        using which = decltype(array);
        const auto address = [&](int i) {
          const int index = after<1>(at, i).index;
          return address_of<which>(index) + (jumping ? jumps<which>(index) : 0);
        };
        load_batch<which>(packets, batch, address);
      });
    };
    Work::thin || args_.further_along == 0 ? load(false) : load(true);
    visit_batch<1>(visitor, packets, batch, at);
  }

  template <int Elements, class Visitor, class Packet, int Depth>
  WARPFOLD_DEVICE void visit_batch(Visitor& visitor, const Packet (&packets)[Depth], int batch, spot at) const {
    if constexpr (Visitor::arrays::size > 0) ptx::keep_loads_above();
#pragma unroll
    for (int i = 0; i < Depth; ++i) {
      if (i >= batch) break;
      visitor.visit(packets[i], after<Elements>(at, i));
    }
  }

  const arguments& args_;
  cursors<Arrays> starts_;
  int64 begin_;
  team crew_;
  int count_;
  int head_;  ///< where the packets start
  int tail_;  ///< and where they end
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
