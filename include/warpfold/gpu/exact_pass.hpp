// What a reduction does when its first pass proves nothing: it reads the elements again, a term at a time.
#pragma once

#include "warpfold/gpu/cluster.hpp"
#include "warpfold/gpu/columns.hpp"
#include "warpfold/gpu/meeting.hpp"
#include "warpfold/gpu/publish.hpp"
#include "warpfold/gpu/sweep.hpp"

namespace warpfold::gpu {

template <class Inputs, class Reduction>
class exact_pass {
 public:
  using fold = typename Reduction::fold;

  /// Every thread of a block calls it. `first_pass` and `call` count in thread 0 of a block that decides:
  /// a grid's leader, or any of a cluster's.
  static WARPFOLD_DEVICE void run(const arguments& args, int round, const typename fold::state& first_pass,
                                  const ops::setting& call) {
    memory& shared = block_memory();
    if (threadIdx.x == 0) {
      shared.args = args;
      shared.first_pass = first_pass;
      shared.call = call;
      shared.round = round;
    }
    __syncthreads();
    run_rounds();
  }

 private:
  using value = typename Reduction::value;
  using result = typename Reduction::result;
  using ending = typename Reduction::ending;
  using table = columns<value>;
  using crew = exact::warps<tuning::formula_warps>;
  static constexpr int rounds = ending::terms::size;

  struct memory {
    exact_pass::table table;
    arguments args;  ///< a function that is not inlined reads the kernel's own slowly
    exact::accumulator<value> sums[rounds];
    typename fold::state first_pass;
    ops::setting call;
    int round;
    uint32 share;
  };

  static WARPFOLD_DEVICE memory& block_memory() {
    __shared__ memory shared;
    return shared;
  }

  /// Inlined, its calls would make the first pass spill registers.
  static WARPFOLD_DEVICE_APART void run_rounds() {
    memory& shared = block_memory();
    const arguments& args = shared.args;
    const meeting grid(args);
    const bool clustered = args.scratch == nullptr;
    const bool decides = clustered || meeting::leads();
    for (int round = shared.round; round != meeting::settled; round = shared.round) {
      add_round(args, grid, round, shared);
      if (rounds == 1 || round + 1 == rounds) {
        if (decides && threadIdx.x < crew::size) round_all_sums(args, shared);
        break;
      }
      const bool proved = decides && round == 0 && threadIdx.x < warp_size && try_first_sum(args, shared);
      if (threadIdx.x == 0) {
        shared.round = !decides ? grid.await_verdict(round + 1) : proved ? meeting::settled : round + 1;
        if (decides && !clustered) grid.announce(shared.round);
      }
      __syncthreads();
    }
    // In another warp, beside the rounding. A barrier has followed the other threads' last use of the scratch.
    if (threadIdx.x == blockDim.x - 1 && !clustered) {
      __threadfence();
      grid.leave();
    }
  }

  /// A cluster's blocks each take their own share. In a grid, those that stayed take all of them.
  static WARPFOLD_DEVICE void add_round(const arguments& args, const meeting& grid, int round, memory& shared) {
    const bool clustered = args.scratch == nullptr;
    for (;;) {
      if (threadIdx.x == 0) shared.share = clustered ? blockIdx.x : grid.claim_share(round);
      shared.table.clear();
      if (shared.share >= gridDim.x) break;
      add_share(args, shared.share, round, shared.table, typename ending::terms{});
      if (clustered) return cluster::gather(shared.table.total, shared.sums[round]);
      grid.deposit(round, shared.table.total);
    }
    if (meeting::leads()) grid.withdraw(round, shared.sums[round]);
  }

  /// Walks a share in pieces that the table can hold, though a piece may get one round more than the mean.
  template <class... Terms>
  static WARPFOLD_DEVICE void add_share(const arguments& args, uint32 share, int round, table& sum,
                                        type_list<Terms...> /*terms*/) {
    constexpr int max_depth =
        tuning::full_depth(tuning::most_threads(sizeof(typename fold::state)), input_traits<Inputs>::bytes);
    using piece = sweep<max_depth, Inputs>;
    constexpr int64 piece_rows = table::capacity / piece::width - max_threads / warp_size * max_depth;
    uint32 pieces = gridDim.x;
    while (pieces * piece_rows < args.layout.rows) pieces *= 2;

    for (uint32 index = share; index < pieces; index += gridDim.x) {
      int term = 0;
      ((rounds == 1 || term++ == round ? add_piece<Terms>(piece(args, index, pieces), sum) : void()), ...);
      sum.fold();
    }
  }

  template <class Term, class Piece>
  static WARPFOLD_DEVICE void add_piece(const Piece& piece, table& sum) {
    // Plain bounds have settled every call that has a non-finite element.
    choose<fold::headed, table&, typename table::finite_terms> to{sum};
    piece.run([&](const auto& packet, auto /*at*/) {
#pragma unroll
      for (int i = 0; i < packet.width; ++i) {
        Reduction::evaluate(packet[i], [&](bool kept, auto... values) { Term::add(to, (kept ? values : value{})...); });
      }
    });
  }

  /// In one warp. The others wait at a barrier meanwhile, and racecheck cannot follow a second one beside it.
  static WARPFOLD_DEVICE bool try_first_sum(const arguments& args, memory& shared) {
    const auto finish = [&](const auto& state) { return ops::decide<result>(ending::estimate(state, shared.call)); };
    return deliver(args, ending::template from_first_sum<exact::warps<1>>(shared.sums[0], shared.first_pass,
                                                                          shared.table.workspace, finish));
  }

  /// In the crew.
  static WARPFOLD_DEVICE void round_all_sums(const arguments& args, memory& shared) {
    deliver(args, {ending::template from_all_sums<crew>(shared.sums, shared.call, shared.table.workspace)});
  }

  static WARPFOLD_DEVICE bool deliver(const arguments& args, const ops::outcome<result>& outcome) {
    if (outcome.proved && threadIdx.x == 0 && (args.scratch != nullptr || blockIdx.x == 0)) publish(args, outcome);
    return outcome.proved;
  }
};

}  // namespace warpfold::gpu
