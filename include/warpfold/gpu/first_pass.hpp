// The first pass: each thread folds and stores its elements, for all of a call's items.
#pragma once

#include "warpfold/gpu/map.hpp"
#include "warpfold/gpu/meeting.hpp"
#include "warpfold/gpu/samples.hpp"
#include "warpfold/gpu/totals.hpp"

namespace warpfold::gpu {

/// Adds one term of each element of a packet to a table.
template <class Reduction, class Term, class Table, class Scope, class Packet>
WARPFOLD_DEVICE void add_exactly(Table& table, const Scope& scope, const Packet& packet, type_list<Term> /*term*/) {
#pragma unroll
  for (int i = 0; i < Packet::width; ++i) {
    Reduction::evaluate(scope.at(packet, i),
                        [&](bool kept, auto... values) { Term::add(table, (kept ? values : decltype(values){})...); });
  }
}

template <class... Reductions>
WARPFOLD_INLINE constexpr int state_bytes(type_list<Reductions...> /*reductions*/) {
  return (static_cast<int>(sizeof(typename Reductions::fold::state)) + ...);
}

template <class Work>
inline constexpr int most_threads =
    tuning::most_threads(Work::is_plain, state_bytes(typename Work::reductions{}), Work::bytes);

template <class Work, int Depth>
using style_for = sweep_style<Work::width, Depth, tuning::scalar_depth(most_threads<Work>, Depth, Work::width)>;

/// A reduction's visitor.
///
/// A later store may overwrite what it reads. It is then the launch's keeper, and sums exactly from the start.
template <class Work, class Reduction>
class folder {
  using fold = typename Reduction::fold;
  using sampler = samples<Work, Reduction>;
  /// After a store, the blocks would not all find the same samples.
  static constexpr bool samples_first = fold::centred && !Reduction::follows_store;

 public:
  using arrays = typename Reduction::arrays;
  static constexpr bool may_borrow = ops::borrows_sum<typename Reduction::reducer> && Work::reductions::size > 1;
  static constexpr bool may_keep = total<Reduction>::reads_twice && Reduction::sums == 1 && Reduction::precedes_store;

  static WARPFOLD_DEVICE void prefetch([[maybe_unused]] const typename Work::arguments& args) {
    if constexpr (samples_first) sampler::prefetch(args);
  }

  WARPFOLD_DEVICE folder(const header& args, const typename Work::scope& scope) : args_(args), scope_(scope) {
    if constexpr (samples_first) own_.centre = fold::choose_centre(sampler(args, scope));
    with_table([](auto& table) { table.clear(); });
  }

  WARPFOLD_DEVICE bool runs() const {
    return Reduction::runs(args_) && !(may_borrow && args_.borrower == Reduction::index);
  }

  template <class Packet, class Place>
  WARPFOLD_DEVICE void visit(const Packet& packet, [[maybe_unused]] Place at) {
    if constexpr (fold::ordered) {
      locate(packet, at);
    } else {
      accumulate(packet);
    }
  }

  WARPFOLD_DEVICE void empty_table() const {
    with_table([](auto& table) { table.fold(); });
  }

  WARPFOLD_DEVICE total<Reduction> close(const meeting& grid) {
    empty_table();
    with_table([&](auto& table) { grid.deposit(Reduction::first_round, table.total); });
    if constexpr (fold::ordered) {
      return total<Reduction>::of(own_, 0);
    } else {
      return total<Reduction>::of(own_.close(), count_);
    }
  }

  /// Once closed, if these two are the launch's lender and borrower.
  template <class Borrower>
  WARPFOLD_DEVICE void lend([[maybe_unused]] total<Borrower>& to) const {
    using value = typename Reduction::value;
    if constexpr (ops::lends_sum<typename Reduction::reducer> && folder<Work, Borrower>::may_borrow &&
                  is_float<value> && is_same<value, typename Borrower::value>) {
      if constexpr (fold::headed == Borrower::fold::headed) {
        if (args_.lender != Reduction::index || args_.borrower != Borrower::index) return;
        to = total<Borrower>::of(fold::plain_sum_of(own_.sums, own_.centre, count_), count_);
      }
    }
  }

 private:
  /// Only in the keeper.
  template <class Use>
  WARPFOLD_DEVICE bool with_table([[maybe_unused]] const Use& use) const {
    if constexpr (may_keep) {
      if (args_.keeper != Reduction::index) return false;
      use(totals<typename Work::reductions>::template room<columns<typename Reduction::value>>());
    }
    return may_keep;
  }

  template <class Packet>
  WARPFOLD_DEVICE void accumulate(const Packet& packet) {
    bool keeps = false;  // NOLINT(misc-const-correctness)
    if constexpr (may_keep) {
      keeps = with_table(
          [&](auto& table) { add_exactly<Reduction>(table, scope_, packet, typename Reduction::ending::terms{}); });
    }
    if (keeps && !total<Reduction>::counts_kept) return;
    int kept_here = 0;
#pragma unroll
    for (int i = 0; i < Packet::width; ++i) {
      Reduction::evaluate(scope_.at(packet, i), [&](bool kept, auto... values) {
        own_.step(kept, values...);
        kept_here += kept ? 1 : 0;
      });
    }
    count_ += kept_here;
  }

  /// A fold for each packet, so that only its winner gets a 64-bit index.
  template <class Packet, class Place>
  WARPFOLD_DEVICE void locate(const Packet& packet, Place at) {
    fold here;
#pragma unroll
    for (int i = Packet::width - 1; i >= 0; --i) {
      Reduction::evaluate(scope_.at(packet, i), [&](bool kept, auto value) { here.step(i, kept, value); });
    }
    own_.merge(here.close(at.first + args_.layout.head, at.gap));
  }

  const header& args_;
  const typename Work::scope& scope_;
  choose<fold::ordered, typename fold::state, fold> own_{};
  int64 count_ = 0;
};

template <class Work, class Entries = typename Work::entries, class Reductions = typename Work::reductions>
class first_pass;

template <class Work, class... Entries, class... Reductions>
class first_pass<Work, type_list<Entries...>, type_list<Reductions...>> {
  using arguments = typename Work::arguments;
  struct style : style_for<Work, tuning::max_depth(Work::bytes)> {
    static constexpr bool may_draw = !Work::is_plain;
  };

  template <class Entry>
  using visitor = choose<Entry::reduces, folder<Work, Entry>, writer<Work, Entry>>;

  struct visitors : visitor<Entries>... {
    const header& args;

    WARPFOLD_DEVICE bool wanted() const { return (folder<Work, Reductions>::may_keep || ...) && args.keeper >= 0; }
    WARPFOLD_DEVICE void make_room() const { (folder<Work, Reductions>::empty_table(), ...); }
  };

 public:
  WARPFOLD_DEVICE explicit first_pass(const arguments& args) : args_(args), share_(args, blockIdx.x) {}

  WARPFOLD_DEVICE void prefetch() const {
    (folder<Work, Reductions>::prefetch(args_), ...);
    // A caller that waits has seldom left a kernel to overlap.
    if (args_.mailbox == nullptr || !Work::is_plain) share_.prefetch(typename Work::inputs{});
  }

  WARPFOLD_DEVICE totals<typename Work::reductions> run(const typename Work::scope& scope, const meeting& grid) const {
    visitors all{visitor<Entries>{args_, scope}..., args_};
    share_.run(all, static_cast<visitor<Entries>&>(all)...);
    totals<typename Work::reductions> closed{static_cast<folder<Work, Reductions>&>(all).close(grid)...};
    (borrow<Reductions>(closed, all), ...);
    return closed;
  }

 private:
  template <class Borrower>
  static WARPFOLD_DEVICE void borrow(total<Borrower>& to, const visitors& all) {
    (static_cast<const folder<Work, Reductions>&>(all).lend(to), ...);
  }

  const arguments& args_;
  sweep<style> share_;
};

}  // namespace warpfold::gpu
