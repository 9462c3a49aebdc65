// What a block does for the rows whose first pass proves nothing: it takes them one by one, with all its threads.
#pragma once

#include "warpfold/gpu/first_pass.hpp"
#include "warpfold/gpu/row_fold.hpp"

namespace warpfold::gpu {

/// The blocks of a grid's second dimension have the same rows, and share each one's exact pass.
template <class Work>
class hard_rows {
  using folder = row_fold<Work>;
  using arguments = typename Work::arguments;
  using reduction = typename folder::reduction;
  using ending = typename reduction::ending;

 public:
  /// The block's shared memory, which is the caller's until it calls settle().
  template <class Use>
  static WARPFOLD_DEVICE Use& room() {
    return *reinterpret_cast<Use*>(
        room_start<divide_up(largest_of(sizeof(Use), total<reduction>::table_bytes()), 16)>());
  }

  /// Before the launch that uses them.
  static WARPFOLD_DEVICE void clear_ledgers(const arguments& args) {
    const int64 threads = int64{gridDim.x} * row_threads;
#pragma unroll 1
    for (int64 i = int64{blockIdx.x} * row_threads + threadIdx.x; i < args.ledger_words; i += threads)
      args.ledgers[i] = 0;
  }

  /// Every thread calls it. Bit k of `unproved` stands for row `first` + k × row_threads. `memory` is the room.
  static WARPFOLD_DEVICE void settle([[maybe_unused]] const arguments& args, [[maybe_unused]] int64 first,
                                     [[maybe_unused]] uint32 unproved, [[maybe_unused]] void* memory) {
    if constexpr (ending::fallback != ops::recourse::none) {
      if (__syncthreads_or(unproved != 0 ? 1 : 0) != 0) settle_each(args, first, unproved, memory);
    }
  }

 private:
  template <int Size>
  static WARPFOLD_DEVICE int4* room_start() {
    __shared__ int4 memory[Size];
    return memory;
  }

  /// Inlined, it would make the first pass spill registers.
  static WARPFOLD_DEVICE_APART void settle_each(const arguments& args, int64 first, uint32 unproved, void* memory) {
    __builtin_assume(__isShared(memory) != 0);
    __shared__ uint32 owner;
    __shared__ int64 row;
    const auto known = folder::scope::read(args.operands);
    do {
      if (threadIdx.x == 0) owner = row_threads;
      __syncthreads();
      if (unproved != 0) atomicMin(&owner, threadIdx.x);
      __syncthreads();
      if (threadIdx.x == owner) {
        row = first + int64{__ffs(static_cast<int>(unproved)) - 1} * row_threads;
        unproved &= unproved - 1;
      }
      __syncthreads();
      if constexpr (total<reduction>::reads_twice) {
        sum_exactly(args, known, row, *static_cast<columns<typename folder::value>*>(memory));
      } else {
        round_own_sums(args, known, row);
      }
    } while (__syncthreads_or(unproved != 0 ? 1 : 0) != 0);
  }

  /// Calls `use(piece)` for this block's share of a row, in pieces that a table holds.
  template <class Use>
  static WARPFOLD_DEVICE void each_piece(const arguments& args, int64 row, const Use& use) {
    constexpr int64 most = int64{warp_size} * (column_capacity / 2);
    const int64 share = divide_up<int64>(args.length, int64{gridDim.y} * 256) * 256;
    const int64 end = smaller_of(args.length, (blockIdx.y + 1) * share);
#pragma unroll 1
    for (int64 begin = blockIdx.y * share; begin < end; begin += most)
      use(piece{row, 0, begin, static_cast<int>(smaller_of(most, end - begin))});
  }

  /// An integer state holds exact sums. Folding the row again is simpler than keeping it.
  static WARPFOLD_DEVICE void round_own_sums(const arguments& args, const typename folder::scope& known, int64 row) {
    __shared__ typename folder::state of_warps[row_warps];
    __shared__ int64 workspace[ending::own_workspace];
    folder own;
    each_piece(args, row, [&](const piece& part) { own.take(args, known, part, team{block_shift}); });
    const auto all = team{block_shift}.merge(own.close(0), of_warps).in_row_of(args.length);
    if (threadIdx.x >= warp_size) return;
    const auto made = ending::template from_own_sums<exact::warps<1>>(all.state, {all.count, args.ddof}, workspace);
    if (threadIdx.x == 0) folder::publish(args, row, made);
  }

  template <class T>
  struct ledger {
    exact::accumulator<T> sums[reduction::sums];
    uint64 kept;
    uint64 arrivals;
  };

  template <class T>
  static WARPFOLD_DEVICE void sum_exactly(const arguments& args, const typename folder::scope& known, int64 row,
                                          columns<T>& table) {
    __shared__ ledger<T> own;
    if (threadIdx.x == 0) own.kept = 0;
    add_terms(args, known, row, table, own, typename ending::terms{});
    if (gridDim.y > 1 && !pool(args, row, own)) return;
    if (threadIdx.x >= warp_size) return;
    const ops::setting setting{total<reduction>::counts_kept ? static_cast<int64>(own.kept) : args.length, args.ddof};
    const auto made = ending::template from_all_sums<exact::warps<1>>(own.sums, setting, table.workspace);
    if (threadIdx.x == 0) folder::publish(args, row, made);
  }

  template <class T, class... Terms>
  static WARPFOLD_DEVICE void add_terms(const arguments& args, const typename folder::scope& known, int64 row,
                                        columns<T>& table, ledger<T>& own, type_list<Terms...> /*terms*/) {
    unsigned long long kept = 0;
#pragma unroll 1
    for (int term = 0; term < reduction::sums; ++term) {
      table.clear();
      each_piece(args, row, [&](const piece& part) {
        folder::sweep(args, part, team{block_shift}, [&](const auto& packet, spot /*at*/) {
          int each = 0;
          ((each++ == term ? add_exactly<reduction>(table, known, packet, type_list<Terms>{}) : void()), ...);
#pragma unroll
          for (int i = 0; i < width_of(decltype(&packet){}); ++i)
            reduction::evaluate(known.at(packet, i), [&](bool is, auto...) { kept += is && term == 0 ? 1 : 0; });
        });
        table.fold();
      });
      for (uint32 limb = threadIdx.x; limb < exact::accumulator<T>::size; limb += row_threads)
        own.sums[term].limbs[limb] = table.total.limbs[limb];
    }
    if (total<reduction>::counts_kept) atomicAdd(reinterpret_cast<unsigned long long*>(&own.kept), kept);
    __syncthreads();
  }

  /// Adds this block's sums to the row's. The last block to do so gets the totals, and true.
  template <class T>
  static WARPFOLD_DEVICE bool pool(const arguments& args, int64 row, ledger<T>& own) {
    constexpr uint32 words = ledger_words(reduction::sums, exact::accumulator<T>::size);
    static_assert(sizeof(own) == words * sizeof(uint64));
    auto* local = reinterpret_cast<uint64*>(&own);
    uint64* common = args.ledgers + row * words;
    for (uint32 i = threadIdx.x; i < words - 1; i += row_threads) ptx::add_relaxed(common + i, local[i]);
    ptx::fence();
    __syncthreads();
    const bool is_last = threadIdx.x == 0 && (ptx::fence(), ptx::add_relaxed(common + words - 1, 1)) == gridDim.y - 1;
    if (is_last) ptx::fence();
    if (__syncthreads_or(is_last ? 1 : 0) == 0) return false;
    for (uint32 i = threadIdx.x; i < words - 1; i += row_threads) local[i] = ptx::load_relaxed(common + i);
    __syncthreads();
    return true;
  }
};

}  // namespace warpfold::gpu
