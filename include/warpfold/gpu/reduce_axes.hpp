// Reductions along axes: one loop for rows that lie along the memory, and one for rows that lie across it.
//
// A row that is cut into chunks takes two launches: either loop writes the chunks' states, and the first merges them.
#pragma once

#include "warpfold/gpu/hard_rows.hpp"

namespace warpfold::gpu {

/// A team for each row, or a block for each chunk.
template <class Work>
WARPFOLD_DEVICE void reduce_rows(const typename Work::arguments& args) {
  using folder = row_fold<Work>;
  using state = typename folder::state;
  using hard = hard_rows<choose<Work::thin, typename Work::for_any_layout, Work>>;
  auto& room = hard::template room<state[row_warps]>();
  const team crew = Work::crew(args);
  const piece first = Work::piece_of(args, blockIdx.x);
  uint32 unproved = 0;
  Work::each_round(args, first, [&](const piece& own, int round) {
    const bool exists = Work::thin || own.row < args.rows;
    state sum{};
    if (Work::phase(args) == row_phase::finish) {
      const state* written = static_cast<const state*>(args.partials) + own.row * args.written;
#pragma unroll 4
      for (uint32 i = crew.member(); exists && i < args.written; i += crew.size()) sum.merge(written[i]);
    } else if (exists) {
      const auto known = folder::scope::read(args.operands);
      folder taken;
      taken.centre_on(args, known, own.row, Work::thin ? own.count : args.length);
      taken.take(args, known, own, crew);
      sum = taken.close(own.begin);
    }
    sum = crew.merge(sum, room);
    if (!exists || crew.member() != 0) return;
    if (Work::phase(args) == row_phase::partial) {
      static_cast<state*>(args.combined)[blockIdx.x] = sum;
    } else if (!folder::conclude(args, own.row, sum)) {
      unproved |= 1U << round;
    }
  });
  if (Work::phase(args) == row_phase::partial) return hard::clear_ledgers(args);
  hard::settle(args, first.row, unproved, &room);
}

/// A block takes a tile of neighbouring rows. Its threads lie side by side across them, a few rows each, and in layers
/// that take turns along them.
template <class Work>
class column_loop {
  using folder = row_fold<Work>;
  using hard = hard_rows<typename Work::for_any_layout>;  // it walks along a row
  using state = typename folder::state;
  using arrays = typename folder::arrays;
  static constexpr int width = column_width(Work::layout, folder::widest, sizeof(state));
  static constexpr int depth =
      larger_of(2, smaller_of(8, 4 * packet_bytes / (width * folder::widest) / (Work::dense ? 1 : arrays::size)));

 public:
  WARPFOLD_DEVICE explicit column_loop(const typename Work::arguments& args)
      : args_(args), side_{args.team_shift}, layers_(row_threads >> args.team_shift) {
    const int64 in_run = int64{blockIdx.x % args.tiles} * side_.size() * width;
    const uint32 others = blockIdx.x / args.tiles;
    tile_ = piece::of(args, others / args.chunks * args.run + in_run, others % args.chunks);
    rows_ = static_cast<int>(smaller_of<int64>(args.run - in_run, side_.size() * width));
  }

  WARPFOLD_DEVICE void run() const {
    auto& room = hard::template room<state[row_threads * width]>();
    fold_into(room);
    __syncthreads();
    uint32 unproved = 0;
#pragma unroll 1
    for (int row = static_cast<int>(threadIdx.x), round = 0; row < rows_; row += row_threads, ++round) {
      state sum = room[row];
#pragma unroll 4
      for (int layer = 1; layer < layers_; ++layer) sum.merge(room[layer * side_.size() * width + row]);
      if (args_.phase == row_phase::partial) {
        static_cast<state*>(args_.combined)[(tile_.row + row) * args_.chunks + tile_.number] = sum;
      } else if (!folder::conclude(args_, tile_.row + row, sum)) {
        unproved |= 1U << round;
      }
    }
    if (args_.phase == row_phase::partial) return hard::clear_ledgers(args_);
    hard::settle(args_, tile_.row + threadIdx.x, unproved, &room);
  }

 private:
  /// Packed, a thread's rows are neighbours. Otherwise they are a side apart, so that scalar loads still coalesce.
  WARPFOLD_DEVICE void fold_into(state* room) const {
    const bool packed = Work::dense || args_.packed_across;
    const int first = packed ? side_.member() * width : side_.member();
    if (first >= rows_) return;
    const int gap = packed ? 1 : side_.size();
    const int count = packed ? width : smaller_of(((rows_ - 1 - first) >> side_.shift) + 1, int{width});
    const int layer = static_cast<int>(threadIdx.x) >> side_.shift;
    const auto known = folder::scope::read(args_.operands);
    folder folds[width];
#pragma unroll
    for (int i = 0; i < width; ++i) {
      if (i < count) folds[i].centre_on(args_, known, tile_.row + first + int64{i} * gap, args_.length);
    }

    const cursors<arrays> starts(args_, tile_.row + first, tile_.begin);
    const auto take = [&](auto& packets, int line) {
      constexpr int lines = sizeof(packets) / sizeof(packets[0]);
      each_array(arrays{}, [&](auto array) {
        using which = decltype(array);
        const int64 step = gap * args_.row_strides[which::slot];
        const auto* start = starts.template of<which>().along(args_, line, tile_.begin + line);
        const auto address = [&](int k) { return start + k * (layers_ * args_.operands[which::slot].stride); };
        constexpr bool is_first = is_same<which, typename folder::first_array>;
        const bool is_vector = Work::dense ? is_first : packed && step == 1;
        load_batch<which>(packets, lines, address, is_vector, Work::dense ? 0 : step, count);
      });
      ptx::keep_loads_above();
#pragma unroll
      for (int i = 0; i < width; ++i)
        folds[i].template take<lines>(line, layers_, [&](int k) { return known.at(packets[k], i); });
    };
    int line = layer;
#pragma unroll 1
    for (; args_.further_along == 0 && line + (depth - 1) * layers_ < tile_.count; line += depth * layers_) {
      packet<width, arrays> packets[depth];
      take(packets, line);
    }
#pragma unroll 1
    for (; line < tile_.count; line += layers_) {
      packet<width, arrays> packets[1];
      take(packets, line);
    }
#pragma unroll
    for (int i = 0; i < width; ++i) room[layer * side_.size() * width + first + i * gap] = folds[i].close(tile_.begin);
  }

  const typename Work::arguments& args_;
  team side_;
  int layers_;
  piece tile_;  ///< of its first row
  int rows_;
};

template <int Index, row_layout Layout, class... Items>
__global__ void __launch_bounds__(
    row_threads, tuning::row_blocks(Layout, sizeof(typename row_fold<row_work<Index, Layout, Items...>>::state)))
    reduce_rows_kernel(const __grid_constant__ typename row_work<Index, Layout, Items...>::arguments args) {
  ptx::wait_for_previous_kernel();
  ptx::let_next_kernel_start();
  reduce_rows<row_work<Index, Layout, Items...>>(args);
}

template <int Index, row_layout Layout, class... Items>
__global__ void __launch_bounds__(row_threads, tuning::column_blocks)
    reduce_columns_kernel(const __grid_constant__ typename row_work<Index, Layout, Items...>::arguments args) {
  const column_loop<row_work<Index, Layout, Items...>> loop(args);
  ptx::wait_for_previous_kernel();
  ptx::let_next_kernel_start();
  loop.run();
}

}  // namespace warpfold::gpu
