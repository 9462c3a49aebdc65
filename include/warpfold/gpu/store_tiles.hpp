// A store whose input lies across its target's rows, as in a transpose. A tile turns in shared memory.
#pragma once

#include "warpfold/gpu/row_work.hpp"

namespace warpfold::gpu {

/// A tile has 2^team_shift rows, from 16 to 256. Threads lie across the rows to read, and along them to write.
template <int Index, class... Items>
__global__ void __launch_bounds__(row_threads)
    store_tiles_kernel(const __grid_constant__ typename row_work<Index, Items...>::arguments args) {
  using store = typename row_work<Index, Items...>::item;
  using target = typename store::target;
  using T = typename target::type;
  constexpr int width = tile_width(packet<1, typename store::touched>::widest);
  constexpr int padding = divide_up<int>(4, sizeof(T));  // a bank
  __shared__ typename cursor<target>::bits tile[row_threads * (width + padding)];

  const team across{args.team_shift};
  const team along{bit_length(row_threads * width) - 1 - across.shift};
  const int pitch = across.size() + padding;
  const int64 in_run = int64{blockIdx.x % args.tiles} << across.shift;
  const uint32 others = blockIdx.x / args.tiles;
  const piece corner = piece::of(args, others / args.chunks * args.run + in_run, others % args.chunks);
  const auto rows = static_cast<int>(smaller_of<int64>(args.run - in_run, across.size()));
  ptx::wait_for_previous_kernel();
  ptx::let_next_kernel_start();

  // A thread's elements are evenly spaced: `width` of them, or fewer at the edge.
  const auto count_of = [](int first, int end, team side) { return (((end - first) << side.shift) + row_threads - 1) >> 8; };
  static_assert(row_threads == 1 << 8);
  if (const int j = static_cast<int>(threadIdx.x) >> across.shift; across.member() < rows && j < corner.count) {
    const int gap = row_threads >> across.shift;
    const auto known = scope<typename store::invariants>::read(args.operands);
    packet<width, typename store::arrays> line;
    each_array(typename store::arrays{}, [&](auto array) {
      using which = decltype(array);
      line.strip<which, width>::gather(cursor<which>::at(args, corner.row + across.member(), corner.begin + j).address,
                                       gap * args.operands[which::slot].stride, count_of(j, corner.count, across));
    });
#pragma unroll
    for (int i = 0; i < width; ++i) {
      tile[(j + i * gap) * pitch + across.member()] =
          copy_bits<typename cursor<target>::bits>(store::expression::evaluate(known.at(line, i)));
    }
  }
  __syncthreads();
  if (const int row = static_cast<int>(threadIdx.x) >> along.shift; along.member() < corner.count && row < rows) {
    const int gap = row_threads >> along.shift;
    const int count = count_of(row, rows, along);
    auto* to = cursor<target>::at(args, corner.row + row, corner.begin + along.member()).address;
#pragma unroll
    for (int i = 0; i < width; ++i, to += gap * args.row_strides[target::slot]) {
      if (i < count) *to = tile[along.member() * pitch + row + i * gap];
    }
  }
}

}  // namespace warpfold::gpu
