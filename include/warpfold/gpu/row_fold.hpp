// A reduction along axes, as one thread sees one row: its fold, and its result if the first pass proves that.
#pragma once

#include "warpfold/gpu/row_sweep.hpp"
#include "warpfold/gpu/totals.hpp"

namespace warpfold::gpu {

template <class First, class... Rest>
WARPFOLD_DEVICE First first_of(type_list<First, Rest...> list);

template <class Work>
class row_fold {
 public:
  using arguments = typename Work::arguments;
  using reduction = typename Work::item::reduction;
  using arrays = typename reduction::arrays;
  using first_array = decltype(first_of(arrays{}));
  using scope = gpu::scope<typename reduction::invariants>;
  using value = typename reduction::value;
  using result = typename reduction::result;
  static constexpr int widest = packet<1, arrays>::widest;

  /// It merges, and all zeros is the empty one.
  struct state : total<reduction> {
    WARPFOLD_DEVICE void merge(const state& other) {
      if constexpr (total<reduction>::counts_kept) {
        this->merged.state.merge(other.merged.state);
        this->merged.count += other.merged.count;
      } else {
        this->merged.merge(other.merged);
      }
    }

    WARPFOLD_DEVICE counted<typename reduction::fold::state> in_row_of(int64 length) const {
      if constexpr (total<reduction>::counts_kept) {
        return this->merged;
      } else {
        return {this->merged, length};
      }
    }
  };

  /// Every thread that has a part of the row comes to the same centre.
  WARPFOLD_DEVICE void centre_on([[maybe_unused]] const arguments& args, [[maybe_unused]] const scope& known,
                                 [[maybe_unused]] int64 row, [[maybe_unused]] int64 length) {
    if constexpr (fold::centred) {
      if (length > 1) own_.centre = fold::choose_centre(samples(args, known, row, length));
    }
  }

  /// Takes `Count` elements, whose indices in the chunk are `first` + i × `gap`. Only a single one may lie before any
  /// that were taken already.
  template <int Count, class Element>
  WARPFOLD_DEVICE void take([[maybe_unused]] int first, [[maybe_unused]] int gap, const Element& element) {
    if constexpr (fold::ordered) {
      const bool is_last = Count > 1 || first > own_.position;
      const fold earlier = own_;
      if (is_last) own_ = {};
#pragma unroll
      for (int i = Count - 1; i >= 0; --i)
        reduction::evaluate(element(i), [&](bool kept, auto x) { own_.step(first + i * gap, kept, x); });
      own_.step(earlier.position, is_last && earlier.position >= 0, earlier.best);
    } else {
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        reduction::evaluate(element(i), [&](bool kept, auto... values) {
          own_.step(kept, values...);
          kept_ += kept ? 1 : 0;
        });
      }
    }
  }

  /// Takes this thread's part of a chunk.
  WARPFOLD_DEVICE void take(const arguments& args, const scope& known, const piece& own, team crew) {
    sweep(args, own, crew, [&](const auto& packet, spot at) {
      take<width_of(decltype(&packet){})>(at.index, 1, [&](int i) { return known.at(packet, i); });
    });
  }

  WARPFOLD_DEVICE int64 kept() const { return kept_; }

  /// `begin` is where the chunk starts in its row.
  WARPFOLD_DEVICE state close([[maybe_unused]] int64 begin) {
    if constexpr (fold::ordered) {
      return {total<reduction>::of(own_.close(begin, 1), 0)};
    } else {
      return {total<reduction>::of(own_.close(), kept_)};
    }
  }

  template <class Visit>
  static WARPFOLD_DEVICE void sweep(const arguments& args, const piece& own, team crew, const Visit& visit) {
    constexpr int width = packet_width(widest);
    row_sweep<Work, width, first_array, arrays>(args, own, crew)
        .template run<row_depth<width, arrays>>(visitor_of<arrays>(visit));
  }

  /// Writes a row's result, and returns true, if its state proves one.
  static WARPFOLD_DEVICE bool conclude(const arguments& args, int64 row, const state& whole) {
    const auto all = whole.in_row_of(args.length);
    const auto outcome = ops::decide<result>(reduction::ending::estimate(all.state, {all.count, args.ddof}));
    if (outcome.proved) publish(args, row, outcome.value);
    if (outcome.status != status::ok && args.status != nullptr) *args.status = outcome.status;
    return outcome.proved;
  }

  static WARPFOLD_DEVICE void publish(const arguments& args, int64 row, result made) {
    using place = cursor<typename Work::item::target>;
    *place::at(args, row, 0, Work::thin).address = copy_bits<typename place::bits>(made);
  }

 private:
  using fold = typename reduction::fold;

  /// A few of a row's elements, evenly spaced. A short row repeats its last.
  class samples {
   public:
    static constexpr int count = 4;

    WARPFOLD_DEVICE samples(const arguments& args, const scope& known, int64 row, int64 length) {
      const int64 gap = larger_of<int64>(length / count - 1, 0) | 1;
      packet<1, arrays> packets[count];
      each_array(arrays{}, [&](auto array) {
        using which = decltype(array);
        const auto address = [&](int i) {
          const int64 j = smaller_of(i * gap, length - 1);
          const auto place = cursor<which>::at(args, row, j, Work::thin);
          return Work::thin ? place.address : place.along(args, 0, j);
        };
        load_batch<which>(packets, count, address);
      });
#pragma unroll
      for (int i = 0; i < count; ++i) {
        reduction::evaluate(known.at(packets[i], 0), [&](bool kept, value x) {
          kept_ |= kept ? 1U << i : 0;
          values_[i] = x;
        });
      }
    }

    /// A chosen centre has two others before it.
    WARPFOLD_INLINE value at(int index) const { return index == 2 ? values_[2] : values_[3]; }

    template <class Condition>
    WARPFOLD_INLINE uint32 where(const Condition& condition) const {
      uint32 met = 0;
      for (int i = 0; i < count; ++i) met |= condition(values_[i]) ? 1U << i : 0;
      return met & kept_;
    }

   private:
    value values_[count];
    uint32 kept_ = 0;
  };

  fold own_{};
  int64 kept_ = 0;
};

}  // namespace warpfold::gpu
