// Stores to arrays with axes, row by row. One of them may hold a norm, whose row then waits in shared memory.
#pragma once

#include "warpfold/gpu/row_sweep.hpp"
#include "warpfold/gpu/summaries.hpp"
#include "warpfold/gpu/tuning.hpp"
#include "warpfold/ops/norms.hpp"

namespace warpfold::gpu {

/// A norm's values count among a packet's arrays, so that a packet of them has 16 bytes at most.
template <class... Norm>
WARPFOLD_INLINE constexpr int held_size(type_list<Norm...> /*norm*/) {
  return largest_of(1, sizeof(typename Norm::value::type)...);
}

template <int Index, row_layout Layout, class Indices, class... Items>
class store_loop;

template <int Index, row_layout Layout, int... Each, class... Items>
class store_loop<Index, Layout, indices<Each...>, Items...> {
  using work = row_work<Index, Layout, Items...>;
  using arguments = typename work::arguments;
  using main_store = typename work::item;

  template <class Item, int Place>
  static constexpr bool rides = Place == Index || ops::is_plain_store<Item>;
  using scope =
      gpu::scope<typename ops::joined<choose<rides<Items, Each>, typename Items::invariants, type_list<>>...>::type>;
  using arrays = typename ops::joined<choose<rides<Items, Each>, typename Items::touched, type_list<>>...>::type;
  using inputs = typename ops::joined<choose<rides<Items, Each>, typename Items::arrays, type_list<>>...>::type;
  static constexpr int width =
      packet_width(larger_of(packet<1, arrays>::widest, held_size(typename main_store::norms{})));
  using sweep = row_sweep<work, width, typename main_store::target, arrays>;
  /// A whole chunk at once, if the registers allow.
  template <class Read>
  static constexpr int hold_depth =
      work::dense && sizeof...(Items) == 1 && Read::size == 1 ? 8 : row_depth<width, Read>;

 public:
  /// A norm alone, of 32 bits at most, with no more than a weight.
  static constexpr bool is_light =
      sizeof...(Items) == 1 && main_store::norms::size == 1 && width >= 4 && arrays::size <= 3;

  static WARPFOLD_DEVICE void run(const arguments& args) {
    if constexpr (main_store::norms::size == 0) {
      work::each_round(args, work::piece_of(args, blockIdx.x), [&](const piece& own, int /*round*/) {
        const store_loop loop(args, own);
        loop.sweep_.template run<row_depth<width, inputs>>(writer<Items, Each>{loop, true}...);
      });
    } else {
      run_norm(args, typename main_store::norms{});
    }
  }

 private:
  WARPFOLD_DEVICE store_loop(const arguments& args, const piece& own)
      : args_(args), known_(scope::read(args.operands)), own_(own), sweep_(args, own_, work::crew(args)) {}

  /// Evaluates a store over a packet. `element(i)` is what its expression sees.
  template <class Store, int Elements, class Element>
  WARPFOLD_DEVICE void write(spot at, const Element& element) const {
    strip<typename Store::target, Elements> out;
#pragma unroll
    for (int i = 0; i < Elements; ++i) out.set(i, Store::expression::evaluate(element(i)));
    sweep_.store(out, at);
  }

  /// The visitor of a plain store. For any other item it does nothing.
  template <class Item, int Place, bool Wanted = true>
  struct writer {
    static constexpr bool is_plain = Wanted && ops::is_plain_store<Item>;
    using arrays = choose<is_plain, typename Item::arrays, type_list<>>;
    const store_loop& loop;
    bool now;

    WARPFOLD_DEVICE bool runs() const {
      return is_plain && now && (sizeof...(Items) == 1 || (loop.args_.skipped >> Place & 1) == 0);
    }

    template <class Packet>
    WARPFOLD_DEVICE void visit([[maybe_unused]] const Packet& packet, [[maybe_unused]] spot at) const {
      if constexpr (is_plain)
        loop.template write<Item, Packet::width>(at, [&](int i) { return loop.known_.at(packet, i); });
    }
  };

  /// A thread's own place for a packet of a norm's values: in shared memory, or for a thin row in registers.
  template <class T, int Elements>
  WARPFOLD_DEVICE void* held(spot at) const {
    if (work::thin) return &thin_row_[at.turn];
    extern __shared__ int4 held_values[];
    const int before = Elements == 1 ? args_.held_turns * row_threads * width : 0;
    return reinterpret_cast<T*>(held_values) + before + (at.turn * row_threads + threadIdx.x) * Elements;
  }

  /// Calls `use(value)`, where `value(i)` gives the held elements.
  template <class T, int Elements, class Use>
  WARPFOLD_DEVICE void with_held(spot at, const Use& use) const {
    strip<ops::operand<0, T>, Elements> values;
    values.read(held<T, Elements>(at));
    use([&](int i) { return ops::lift(values.get(i)); });
  }

  template <class Norm>
  static WARPFOLD_DEVICE void run_norm(const arguments& args, type_list<Norm> /*norm*/) {
    if (work::phase(args) == row_phase::combine) return summaries<typename Norm::method>::combine(args);
    // The chunks that were read last may still be in the cache.
    const bool again = work::phase(args) == row_phase::finish;
    work::each_round(args, work::piece_of(args, again ? gridDim.x - 1 - blockIdx.x : blockIdx.x),
                     [&](const piece& own, int /*round*/) { store_loop(args, own).template normalise<Norm>(again); });
  }

  template <class Norm>
  WARPFOLD_DEVICE void normalise(bool again) const {
    using chunks = summaries<typename Norm::method>;
    const auto extremes = hold<Norm>(!again);
    ops::summary row = again ? chunks::of_written(args_, own_.row) : summarise<Norm>(extremes);
    if (work::phase(args_) == row_phase::partial) {
      if (threadIdx.x == 0) static_cast<ops::summary*>(args_.combined)[blockIdx.x] = row;
      return;
    }
    const bool clustered = !work::thin && !again && args_.chunks > 1;
    if (clustered) row = chunks::of_cluster(row, args_.chunks);
    apply<Norm>({row, Norm::epsilon::evaluate(known_)});
    if (clustered) chunks::leave();
  }

  /// Runs the earlier stores, if that is still to do, and takes this thread's values in. Returns their extremes.
  template <class Norm>
  WARPFOLD_DEVICE auto hold(bool stores) const {
    using T = typename Norm::value::type;
    typename Norm::method::survey survey;
    const auto keep = [&](const auto& packet, spot at) {
      constexpr int elements = width_of(decltype(&packet){});
      strip<ops::operand<0, T>, elements> values;
#pragma unroll
      for (int i = 0; i < elements; ++i) {
        const T x = Norm::value::evaluate(known_.at(packet, i));
        values.set(i, x);
        survey.step(ops::lift(x));
      }
      values.write(held<T, elements>(at));
    };
    using read = typename Norm::value::arrays;
    sweep_.template run<hold_depth<read>>(writer<Items, Each, (Each < Index)>{*this, stores}...,
                                          visitor_of<read>(keep));
    return survey.close();
  }

  template <class Norm, class Extremes>
  WARPFOLD_DEVICE ops::summary summarise(const Extremes& extremes) const {
    using method = typename Norm::method;
    __shared__ Extremes of_warps[row_warps];
    __shared__ typename method::sums sums_of_warps[row_warps];
    const team crew = work::crew(args_);
    const typename method::terms terms(crew.merge(extremes, of_warps));
    typename method::sums sums{};
    sweep_.template run<2>(visitor_of<type_list<>>([&](const auto& packet, spot at) {
      constexpr int elements = width_of(decltype(&packet){});
      with_held<typename Norm::value::type, elements>(at, [&](const auto& value) {
#pragma unroll
        for (int i = 0; i < elements; ++i) terms.add(sums, value(i));
      });
    }));
    return terms.summarise(crew.merge(sums, sums_of_warps), own_.count);
  }

  template <class Element, class Real>
  struct with_norm : Element {
    Real normalised;
  };

  /// Runs the norm's own store, and the later ones.
  template <class Norm>
  WARPFOLD_DEVICE void apply(const typename Norm::method::scaling& scaling) const {
    const auto finish = [&](const auto& packet, spot at) {
      constexpr int elements = width_of(decltype(&packet){});
      with_held<typename Norm::value::type, elements>(at, [&](const auto& value) {
        using element = with_norm<decltype(known_.at(packet, 0)), typename Norm::type>;
        write<main_store, elements>(at, [&](int i) { return element{known_.at(packet, i), scaling.apply(value(i))}; });
      });
    };
    sweep_.template run<work::dense ? row_depth<width, typename main_store::arrays> : 2>(
        visitor_of<typename main_store::arrays>(finish), writer<Items, Each, (Each > Index)>{*this, true}...);
  }

  const arguments& args_;
  scope known_;
  piece own_;
  sweep sweep_;
  mutable unsigned_of_size<held_size(typename main_store::norms{})> thin_row_[max_thin];
};

template <int Index, row_layout Layout, class... Items>
using store_loop_for = store_loop<Index, Layout, indices_below<sizeof...(Items)>, Items...>;

template <int Index, row_layout Layout, class... Items>
__global__ void __launch_bounds__(row_threads,
                                  tuning::store_blocks(Layout, store_loop_for<Index, Layout, Items...>::is_light))
    store_rows_kernel(const __grid_constant__ typename row_work<Index, Layout, Items...>::arguments args) {
  ptx::wait_for_previous_kernel();
  ptx::let_next_kernel_start();
  store_loop_for<Index, Layout, Items...>::run(args);
}

}  // namespace warpfold::gpu
