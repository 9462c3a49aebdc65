// A store whose input lies across its target's rows, as in a transpose. A tile turns in shared memory.
#pragma once

#include "warpfold/gpu/row_work.hpp"

namespace warpfold::gpu {

/// A tile has 2^team_shift rows, from 16 to 256. Threads lie across the rows to read, and along them to write.
///
/// Writing part of a sector is slow. So if the target's rows start anywhere, tiles overlap by a sector, the `skew`, and
/// each row writes only whole ones.
template <class Work>
class tile_loop {
  using store = typename Work::item;
  using target = cursor<typename store::target>;
  using bits = typename target::bits;
  static constexpr int width = tile_width(packet<1, typename store::touched>::widest);
  static constexpr int padding = divide_up<int>(4, sizeof(bits));  // a bank
  static constexpr uint32 sector = sector_bytes / sizeof(bits);

 public:
  WARPFOLD_DEVICE explicit tile_loop(const typename Work::arguments& args)
      : args_(args), across_{args.team_shift}, along_{bit_length(uint64{row_threads} * width) - 1 - args.team_shift} {
    const int64 in_run = int64{blockIdx.x % args.tiles} << across_.shift;
    const uint32 others = blockIdx.x / args.tiles;
    row_ = others / args.chunks * args.run + in_run;
    rows_ = static_cast<int>(smaller_of<int64>(args.run - in_run, across_.size()));
    begin_ = int64{others % args.chunks} * args.chunk - args.skew;
    end_ = static_cast<int>(smaller_of<int64>(args.length - begin_, along_.size()));
  }

  WARPFOLD_DEVICE void run() const {
    __shared__ bits tile[row_threads * (width + padding)];
    const bool is_full = begin_ >= 0 && end_ == along_.size() && rows_ == across_.size();
    is_full ? read<true>(tile) : read<false>(tile);
    __syncthreads();
    !is_full ? write<false>(tile, args_.skew) : args_.skew == 0 ? write<true>(tile, 0) : write<true>(tile, sector);
  }

 private:
  WARPFOLD_DEVICE int pitch() const { return across_.size() + padding; }
  /// The tile's first line that exists.
  WARPFOLD_DEVICE int start() const { return begin_ < 0 ? args_.skew : 0; }

  /// A thread's elements are a `side` of threads apart. This many lie from `first` to `end`.
  static WARPFOLD_DEVICE int count_of(int first, int end, team side) {
    return static_cast<int>(divide_up<uint32>((end - first) << side.shift, row_threads));
  }

  template <bool Full>
  WARPFOLD_DEVICE void read(bits* tile) const {
    const int line = start() + (static_cast<int>(threadIdx.x) >> across_.shift);
    if (across_.member() >= rows_ || line >= end_) return;
    const int gap = row_threads >> across_.shift;
    const int count = Full ? width : count_of(line, end_, across_);
    const auto known = scope<typename store::invariants>::read(args_.operands);
    packet<width, typename store::arrays> own;
    each_array(typename store::arrays{}, [&](auto array) {
      using which = decltype(array);
      own.strip<which, width>::gather(cursor<which>::at(args_, row_ + across_.member(), begin_ + line).address,
                                      gap * args_.operands[which::slot].stride, count);
    });
    bits* to = tile + line * pitch() + across_.member();
#pragma unroll
    for (int i = 0; i < width; ++i, to += gap * pitch()) {
      if (i < count) *to = copy_bits<bits>(store::expression::evaluate(known.at(own, i)));
    }
  }

  template <bool Full>
  WARPFOLD_DEVICE void write(const bits* tile, uint32 skew) const {
    const int row = static_cast<int>(threadIdx.x) >> along_.shift;
    const int member = along_.member();
    if (row >= rows_ || member >= args_.chunk) return;
    const int gap = row_threads >> along_.shift;
    const int count = Full ? width : count_of(row, rows_, along_);
    bits* to = target::at(args_, row_ + row, begin_ + member).address;
#pragma unroll
    for (int i = 0; i < width; ++i, to += gap * args_.row_strides[store::target::slot]) {
      const auto place = static_cast<uint32>(reinterpret_cast<uint64>(to)) / static_cast<uint32>(sizeof(bits));
      const int shift = skew == 0 ? 0 : static_cast<int>((member - place) % sector);
      const bool exists = Full || (member + shift >= start() && member + shift < end_);
      if (i < count && exists) to[shift] = tile[(member + shift) * pitch() + row + i * gap];
    }
  }

  const typename Work::arguments& args_;
  team across_;
  team along_;
  int64 row_;
  int rows_;
  int64 begin_;  ///< the index of the tile's first line
  int end_;      ///< of its lines that exist
};

template <int Index, row_layout Layout, class... Items>
__global__ void __launch_bounds__(row_threads)
    store_tiles_kernel(const __grid_constant__ typename row_work<Index, Layout, Items...>::arguments args) {
  const tile_loop<row_work<Index, Layout, Items...>> loop(args);
  ptx::wait_for_previous_kernel();
  ptx::let_next_kernel_start();
  loop.run();
}

}  // namespace warpfold::gpu
