// Reductions that go on in other calls or on other ranks: one kernel adds rows to a tally, and one ends them.
//
// Blocks meet only through atomic additions, so launches may share a tally, and none needs scratch memory.
#pragma once

#include "warpfold/exact/tally.hpp"
#include "warpfold/gpu/row_fold.hpp"
#include "warpfold/gpu/tuning.hpp"
#include "warpfold/gpu/window.hpp"

namespace warpfold::gpu {

/// A block for each chunk of a row.
template <class Work>
class tally_loop {
  using folder = row_fold<Work>;
  using arguments = typename Work::arguments;
  using reduction = typename folder::reduction;
  using value = typename folder::value;

 public:
  static WARPFOLD_DEVICE void run(const arguments& args, const exact::tally& all) {
    const piece own = piece::of(args, blockIdx.x / args.chunks, blockIdx.x % args.chunks);
    const exact::tally to = all.of_row(own.row);
    const auto known = folder::scope::read(args.operands);
    if constexpr (total<reduction>::reads_twice) {
      add_floats(args, known, own, to);
    } else {
      add_state(args, known, own, to);
    }
  }

 private:
  /// A thread gets its share of these, and at most a loose element from each end.
  static constexpr int stretch = row_threads * ((1 << window_count_bits) - 16);

  /// Integers' sums are exact in their fold, and so is a pick.
  static WARPFOLD_DEVICE void add_state(const arguments& args, const typename folder::scope& known, const piece& own,
                                        const exact::tally& to) {
    __shared__ typename folder::state of_warps[row_warps];
    folder taken;
    taken.take(args, known, own, team{block_shift});
    const auto all = team{block_shift}.merge(taken.close(own.begin), of_warps).in_row_of(own.count);
    add_count(to, own, static_cast<int>(taken.kept()));
    if (threadIdx.x != 0) return;
    if constexpr (reduction::ending::picks) {
      ptx::raise_relaxed(to.peak, all.state.height);
    } else {
#pragma unroll
      for (int term = 0; term < reduction::sums; ++term) {
#pragma unroll
        for (int i = 0; i < exact::integer_sum<value>::digits; ++i)
          add_digit(to, term, i, all.state.each[term].digit(i), own.number == 0);
      }
    }
  }

  static WARPFOLD_DEVICE void add_floats(const arguments& args, const typename folder::scope& known, const piece& own,
                                         const exact::tally& to) {
    constexpr int arity = reduction::reducer::arity;
    using sums = window<value, indices_below<arity>, typename reduction::ending::terms>;
    __shared__ typename sums::table tables[reduction::sums];
    for (auto& table : tables) table.clear();
    sums open(tables);
    int kept = 0;
#pragma unroll 1
    for (int done = 0; done < own.count; done += stretch) {
      const piece part{own.row, 0, own.begin + done, smaller_of(own.count - done, int{stretch})};
      folder::sweep(args, part, team{block_shift}, [&](const auto& packet, spot /*at*/) {
        constexpr int width = width_of(decltype(&packet){});
        value values[arity][width];
#pragma unroll
        for (int i = 0; i < width; ++i) {
          reduction::evaluate(known.at(packet, i), [&](bool is_kept, auto... each) {
            int argument = 0;
            ((values[argument++][i] = is_kept ? each : value{}), ...);
            kept += is_kept ? 1 : 0;
          });
        }
        open.take(values);
      });
      open.empty();
      for (auto& table : tables) table.fold();
    }
    add_count(to, own, kept);
#pragma unroll 1
    for (int term = 0; term < reduction::sums; ++term) add_total(to, term, tables[term].total, own.number == 0);
  }

  static WARPFOLD_DEVICE void add_count(const exact::tally& to, const piece& own, int kept) {
    if constexpr (reduction::masked) {
#pragma unroll
      for (int flip = 1; flip < warp_size; flip *= 2) kept += shuffled(kept, flip);
      if (threadIdx.x % warp_size == 0) add_word(to.count, kept);
    } else if (threadIdx.x == 0) {
      add_word(to.count, own.count);
    }
  }

  /// One step of carries leaves each digit below 2^33.
  static WARPFOLD_DEVICE void add_total(const exact::tally& to, int term, const exact::accumulator<value>& sum,
                                        bool tidies) {
    constexpr int digits = exact::accumulator<value>::digit_limbs;
    static_assert(exact::accumulator<value>::size <= row_threads);
    const auto limb = static_cast<int>(threadIdx.x);
    if (limb >= exact::accumulator<value>::size) return;
    const int64 kept = limb + 1 < digits ? static_cast<uint32>(sum.limbs[limb]) : sum.limbs[limb];
    add_digit(to, term, limb, kept + (limb > 0 && limb < digits ? sum.limbs[limb - 1] >> 32 : 0), tidies);
  }

  /// A row's first block also tidies the tally: it moves what has piled up above a digit's 32 bits to the next digit.
  /// Both steps are atomic, so no addition is lost, and no digit holds much more than one launch has added.
  static WARPFOLD_DEVICE void add_digit(const exact::tally& to, int term, int word, int64 digit, bool tidies) {
    const int place = to.layout.place_of(word, exact::sum_layout::of<value>());
    int64* address = to.sum(term) + place;
    if (tidies && place + 1 < to.layout.digits) {
      const uint64 old = ptx::mask_relaxed(reinterpret_cast<uint64*>(address), ~uint32{0});
      add_word(address + 1, static_cast<int64>(old) >> 32);
    }
    add_word(address, digit);
  }

  static WARPFOLD_DEVICE void add_word(int64* address, int64 amount) {
    if (amount != 0) ptx::add_relaxed(reinterpret_cast<uint64*>(address), static_cast<uint64>(amount));
  }
};

/// The first warp of a block for each row. The tally has the layout of the elements' own type.
template <class Work>
WARPFOLD_DEVICE void end_tally(const typename Work::arguments& args, const exact::tally& from) {
  using folder = row_fold<Work>;
  using ending = typename folder::reduction::ending;
  using value = typename folder::value;
  using crew = exact::warps<1>;
  const ops::setting setting{*from.count, args.ddof};
  ops::outcome<typename folder::result> made;
  if constexpr (ending::picks) {
    made = ending::estimate({static_cast<typename ending::order::bits>(*from.peak)}, setting);
  } else if constexpr (is_float<value>) {
    __shared__ int64 workspace[exact::workspace_words(exact::accumulator<value>::digit_limbs)];
    const auto* sums = reinterpret_cast<const exact::accumulator<value>*>(from.sums);
    made.value = ending::template from_all_sums<crew>(sums, setting, workspace);
  } else {
    typename ending::state sums;
#pragma unroll
    for (int term = 0; term < ending::terms::size; ++term)
      sums.each[term] = exact::integer_sum<value>::of_digits(from.sum(term));
    if constexpr (is_float<typename folder::result>) {
      __shared__ int64 workspace[ending::own_workspace];
      made.value = ending::template from_own_sums<crew>(sums, setting, workspace);
    } else {
      made = ending::estimate(sums, setting);
    }
  }
  if (threadIdx.x != 0) return;
  folder::publish(args, blockIdx.x, made.value);
  if (made.status != status::ok && args.status != nullptr) *args.status = made.status;
}

template <int Index, row_layout Layout, class... Items>
__global__ void __launch_bounds__(row_threads, tuning::tally_blocks)
    tally_rows_kernel(const __grid_constant__ typename row_work<Index, Layout, Items...>::arguments args,
                      const __grid_constant__ exact::tally to) {
  ptx::wait_for_previous_kernel();
  ptx::let_next_kernel_start();
  tally_loop<row_work<Index, Layout, Items...>>::run(args, to);
}

template <int Index, row_layout Layout, class... Items>
__global__ void __launch_bounds__(row_threads)
    end_tally_kernel(const __grid_constant__ typename row_work<Index, Layout, Items...>::arguments args,
                     const __grid_constant__ exact::tally from) {
  ptx::wait_for_previous_kernel();
  if (threadIdx.x < warp_size) end_tally<row_work<Index, Layout, Items...>>(args, from.of_row(blockIdx.x));
}

}  // namespace warpfold::gpu
