// How threads walk the operands: a packet of elements at a time, several packets in flight.
#pragma once

#include "warpfold/gpu/packet.hpp"
#include "warpfold/ptx.hpp"

namespace warpfold::gpu {

template <int MaxDepth, class Inputs>
class sweep;

/// One block's share of a call. Each warp takes the layout's depth in rows at a time, up to MaxDepth, and
/// loads them all before it visits any. Each of the call's first threads takes a loose element too.
template <int MaxDepth, class... Inputs>
class sweep<MaxDepth, type_list<Inputs...>> {
 public:
  static constexpr int width = input_traits<type_list<Inputs...>>::width;
  static constexpr int row_elements = warp_size * width;

  WARPFOLD_DEVICE sweep(const arguments& args, uint32 share, uint32 shares)
      : args_(args),
        depth_(MaxDepth == 1 ? 1 : smaller_of(args.layout.depth, args.layout.aligned ? MaxDepth : int{scalar_depth})),
        thread_(uint64{share} * blockDim.x + threadIdx.x),
        first_row_(static_cast<int64>(thread_ / warp_size) * depth_),
        row_step_(int64{shares} * (blockDim.x / warp_size) * depth_) {}

  /// Starts this warp's first rows on their way to L2, a line for each lane.
  WARPFOLD_DEVICE void prefetch() const {
    if (args_.layout.aligned) (prefetch_input<Inputs>(), ...);
  }

  /// Calls `visit(packet, place)`.
  template <class Visit>
  WARPFOLD_DEVICE void run(const Visit& visit) const {
    const layout& layout = args_.layout;
    // Loaded first and visited last, so that its latency hides behind the rows'.
    packet<1, Inputs...> loose;
    const bool has_loose = thread_ < static_cast<uint64>(layout.loose);
    if (has_loose) loose.load(args_, loose_place());
    layout.aligned ? walk<true, MaxDepth>(visit) : walk<false, scalar_depth>(visit);
    if (has_loose) visit(loose, loose_place());
  }

 private:
  /// A scalar load holds a register for its value and two for its address.
  static constexpr int scalar_depth = larger_of(1, smaller_of(MaxDepth / 2, 8 / width));

  static WARPFOLD_DEVICE int lane() { return static_cast<int>(threadIdx.x % warp_size); }

  WARPFOLD_DEVICE int rows_from(int64 row) const {
    return static_cast<int>(smaller_of<int64>(args_.layout.rows - row, depth_));
  }

  WARPFOLD_DEVICE place<false> loose_place() const {
    const int index = static_cast<int>(thread_) - args_.layout.head;
    return {index < 0 ? index : args_.layout.rows * row_elements + index};
  }

  template <bool Aligned, int Depth, class Visit>
  WARPFOLD_DEVICE void walk(const Visit& visit) const {
#pragma unroll 1
    for (int64 row = first_row_; row < args_.layout.rows; row += row_step_) {
      const int rows = rows_from(row);
      const int64 first = row * row_elements + int64{lane()} * (Aligned ? width : 1);
      const auto place_of = [&](int i) { return place<Aligned>{first + i * int64{row_elements}}; };
      packet<width, Inputs...> packets[Depth];
#pragma unroll
      for (int i = 0; i < Depth; ++i) {
        if (i == 0 || i < rows) packets[i].load(args_, place_of(i));
      }
#pragma unroll
      for (int i = 0; i < Depth; ++i) {
        // There is at least one row. Told so here, ptxas would visit the first before it loads the second.
        if (Depth > 1 && i >= rows) break;
        visit(packets[i], place_of(i));
      }
    }
  }

  template <class Input>
  WARPFOLD_DEVICE void prefetch_input() const {
    const int offset = lane() * static_cast<int>(line_bytes / sizeof(typename Input::type));
    if (offset < rows_from(first_row_) * row_elements) {
      ptx::prefetch_to_l2(strip<Input, 1>::start(args_) + first_row_ * row_elements + offset);
    }
  }

  const arguments& args_;
  int depth_;
  uint64 thread_;
  int64 first_row_;
  int64 row_step_;
};

}  // namespace warpfold::gpu
