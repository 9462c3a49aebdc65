// What the kernels for arrays with axes know at compile time, and how they find and load elements.
#pragma once

#include "warpfold/gpu/merge.hpp"
#include "warpfold/gpu/row_arguments.hpp"
#include "warpfold/gpu/scope.hpp"

namespace warpfold::gpu {

/// The packets of some arrays that a thread keeps in flight.
template <int Width, class Arrays>
inline constexpr int row_depth = packet<Width, Arrays>::bytes <= 32   ? 4
                                 : packet<Width, Arrays>::bytes <= 64 ? 2
                                                                      : 1;

/// The terms of the further axes from `begin` to `end`, for an index.
template <class Arguments>
WARPFOLD_DEVICE int64 jumps_before(const Arguments& args, int slot, int begin, int end, int64 index) {
  uint64 distance = 0;
#pragma unroll 1
  for (int axis = begin; axis < end; ++axis)
    distance += args.further[axis].periods.before(index) * static_cast<uint64>(args.further[axis].distances[slot]);
  return static_cast<int64>(distance);
}

/// A place in one array.
template <class Array>
struct cursor {
  using bits = unsigned_of_size<sizeof(typename Array::type)>;
  bits* address;

  /// Element j of a row, if no further axis lies along it. None lies across thin rows.
  template <class Arguments>
  static WARPFOLD_DEVICE cursor at(const Arguments& args, int64 row, int64 j, bool is_thin = false) {
    const int further = is_thin ? 0 : args.further_across;
    void* data = args.operands[Array::slot].data;
    __builtin_assume(__isGlobal(data) != 0);
    return {static_cast<bits*>(data) + row * args.row_strides[Array::slot] + j * args.operands[Array::slot].stride +
            jumps_before(args, Array::slot, args.further_along, args.further_along + further, row)};
  }

  /// The element `steps` further along, which is the row's j-th.
  template <class Arguments>
  WARPFOLD_DEVICE bits* along(const Arguments& args, int steps, int64 j) const {
    return address + steps * args.operands[Array::slot].stride +
           jumps_before(args, Array::slot, 0, args.further_along, j);
  }
};

template <class Arrays>
struct cursors;

template <class... Arrays>
struct cursors<type_list<Arrays...>> : cursor<Arrays>... {
  template <class Arguments>
  WARPFOLD_DEVICE cursors([[maybe_unused]] const Arguments& args, [[maybe_unused]] int64 row, [[maybe_unused]] int64 j,
                          [[maybe_unused]] bool is_thin = false)
      : cursor<Arrays>{cursor<Arrays>::at(args, row, j, is_thin)}... {}

  template <class Array>
  WARPFOLD_DEVICE const cursor<Array>& of() const {
    return *this;
  }
};

/// Calls `use(Array{})` for each.
template <class... Arrays, class Use>
WARPFOLD_DEVICE void each_array(type_list<Arrays...> /*arrays*/, [[maybe_unused]] const Use& use) {
  (use(Arrays{}), ...);
}

/// Loads one array's part of the first `batch` packets. Packet i starts at `address(i)`, and has `count` elements that
/// are `step` apart. If `whole`, each is one aligned vector. The choice comes first, so that no load waits for a
/// branch.
template <class Array, class Packet, int Depth, class Address>
WARPFOLD_DEVICE void load_batch(Packet (&packets)[Depth], int batch, const Address& address, bool whole = true,
                                int64 step = 0, int count = Packet::width) {
  const auto each = [&](const auto& load) {
#pragma unroll
    for (int i = 0; i < Depth; ++i) {
      if (i == 0 || i < batch) load(static_cast<strip<Array, Packet::width>&>(packets[i]), address(i));
    }
  };
  if (whole || Packet::width == 1) {
    each([](auto& part, const auto* from) { part.read(from); });
  } else if (step == 0) {
    each([](auto& part, const auto* from) { part.repeat(from); });
  } else {
    each([&](auto& part, const auto* from) { part.gather(from, step, count); });
  }
}

/// The threads that share a chunk of a row: a power of two, and neighbours.
struct team {
  int shift;

  WARPFOLD_DEVICE int size() const { return 1 << shift; }
  WARPFOLD_DEVICE int member() const { return static_cast<int>(threadIdx.x) & (size() - 1); }

  /// Gives each member the merged state. The whole block calls it, with room that has no other use until a barrier.
  template <class State>
  WARPFOLD_DEVICE State merge(State state, State (&room)[row_warps]) const {
#pragma unroll 1
    for (int flip = 1; flip < smaller_of(size(), int{warp_size}); flip *= 2) state.merge(shuffled(state, flip));
    if (size() <= warp_size) return state;
    if (threadIdx.x % warp_size == 0) room[threadIdx.x / warp_size] = state;
    __syncthreads();
    const State* own = room + (threadIdx.x - member()) / warp_size;
    state = own[0];
#pragma unroll 1
    for (int warp = 1; warp < size() / warp_size; ++warp) state.merge(own[warp]);
    return state;
  }
};

/// A chunk of a row. Past the last row, it is empty.
struct piece {
  int64 row;
  uint32 number;
  int64 begin;
  int count;

  static WARPFOLD_DEVICE piece of(const row_header& args, int64 row, uint32 number) {
    const int64 begin = int64{number} * args.chunk;
    const auto count = static_cast<int>(smaller_of<int64>(args.chunk, args.length - begin));
    return {row, number, begin, row < args.rows ? count : 0};
  }
};

/// A launch is for one of a call's items. Plain stores may ride along with a store.
template <int Index, row_layout Layout, class... Items>
struct row_work {
  using item = typename nth_of<Index, Items...>::type;
  using arguments = row_arguments<ops::made_of<Items...>::slots>;
  using for_any_layout = row_work<Index, row_layout::any, Items...>;
  static constexpr row_layout layout = Layout;
  static constexpr bool dense = Layout == row_layout::dense;
  static constexpr bool thin = Layout == row_layout::thin;

  static WARPFOLD_DEVICE row_phase phase(const row_header& args) { return thin ? row_phase::whole : args.phase; }
  static WARPFOLD_DEVICE team crew(const row_header& args) { return {thin ? 0 : args.team_shift}; }

  /// That of this thread's team. A row of several chunks has a block for each.
  static WARPFOLD_DEVICE piece piece_of(const row_header& args, uint32 block) {
    if (thin) return {int64{block} * args.rounds * row_threads + threadIdx.x, 0, 0, static_cast<int>(args.length)};
    if (args.chunks > 1) return piece::of(args, block / args.chunks, block % args.chunks);
    return piece::of(args, (int64{block} * row_threads + threadIdx.x) >> args.team_shift, 0);
  }

  /// Calls `use(piece, round)` for that piece, or for a thread's thin rows. These are `row_threads` apart, and exist.
  template <class Use>
  static WARPFOLD_DEVICE void each_round(const row_header& args, piece own, const Use& use) {
    if constexpr (thin) {
      const auto rounds =
          static_cast<int>(smaller_of<int64>((args.rows - own.row + row_threads - 1) / row_threads, args.rounds));
      // A loop for each length has no branches.
#pragma unroll
      for (int length = 1; length <= max_thin; ++length) {
        if (args.length != length) continue;
#pragma unroll 1
        for (int round = 0; round < rounds; ++round)
          use(piece{own.row + round * int64{row_threads}, 0, 0, length}, round);
      }
    } else {
      use(own, 0);
    }
  }
};

}  // namespace warpfold::gpu
