// Runs a list of items: what every public call comes down to.
#pragma once

#include "warpfold/call/items.hpp"
#include "warpfold/error.hpp"

#ifdef __CUDACC__
#include "warpfold/call/kernels/find.cuh"
#endif

// One program may hold files of both kinds, so their definitions need different names.
#ifdef __CUDACC__
#define WARPFOLD_ROUTE kernels_by_nvcc
#else
#define WARPFOLD_ROUTE kernels_by_nvrtc
#endif

namespace warpfold::call {

/// The kernels that a call may need.
enum class kernel_set { whole, rows, tallies, tallies_and_endings };

inline namespace WARPFOLD_ROUTE {

/// `Title` has the call's title as `named`.
template <class Title, kernel_set Kernels>
struct planner {
  template <class... Nodes>
  struct with {
    using type = with;
    using all = ops::made_of<Nodes...>;
    static_assert(sizeof...(Nodes) <= max_items, "warpfold: a call may have 12 items at most");
    static_assert(
        (Nodes::sums + ...) <= max_sums,
        "warpfold: a call may keep 10 running sums at most: two for var or std, three for cosine, and one for "
        "any other reduction");
    static_assert(all::slots <= max_operands, "warpfold: a call may mention 32 operands at most");
    static_assert(all::operations <= max_operations, "warpfold: a call may have 64 element-wise operations at most");
    static_assert((Nodes::touched::size + ...) > 0, "warpfold: a call needs an array, to tell its length");

    static_assert(((Nodes::norms::size <= (Nodes::reduces ? 0 : 1)) && ...),
                  "warpfold: a store may hold one norm, and a reduction none; store it in an item of its own first");

    static CUkern_st* kernel([[maybe_unused]] const description& what, [[maybe_unused]] gpu::kernel_choice which) {
#ifdef __CUDACC__
      cudaKernel_t found = nullptr;
      if constexpr (Kernels == kernel_set::rows) {
        gpu::check(cudaGetKernel(&found, row_kernel<Nodes...>(which, indices_below<sizeof...(Nodes)>{})),
                   "cudaGetKernel");
      } else {
        constexpr loops kind = Kernels == kernel_set::tallies               ? loops::tallies
                               : Kernels == kernel_set::tallies_and_endings ? loops::tallies_and_endings
                               : (Nodes::reduces || ...)                    ? loops::reduce
                                                                            : loops::map;
        gpu::check(cudaGetKernel(&found, kernels_of<kind, Nodes...>::find(which)), "cudaGetKernel");
      }
      return found;
#else
      return gpu::compile(what, which);
#endif
    }

    static void describe(describer& to) { (to.add(Nodes{}), ...); }

    static plan& shared_plan() {
      static plan& made = make_plan(Title::named, describe, kernel);
      return made;
    }
  };
};

/// One call. It points into its items, which must outlive it.
template <class Title, class... Items>
class fused_call {
  static constexpr bool shaped = (has_axes<Items> || ...);
  static_assert(!(Items::lacks_out || ...), "warpfold: a reduction along axes needs an out for its results");
  static_assert(!shaped || ((!Items::reduces || has_axes<Items>) && ...),
                "warpfold: a reduction of a whole array cannot share a call with tensors or norms");
  using work = typename sequence<Items...>::template numbered<
      0, planner<Title, shaped ? kernel_set::rows : kernel_set::whole>>::type;
  static constexpr int reductions = ((Items::reduces ? 1 : 0) + ...);

 public:
  explicit fused_call(const Items&... items) {
    view* next = operands_;
    (items.collect(next), ...);
    outlet* to = outlets_;
    (take_outlet(items, to), ...);
  }

  auto now() {
    if constexpr (shaped) {
      run_shaped(work::shared_plan(), std::nullopt, operands_, outlets_);
    } else {
      run(work::shared_plan(), operands_, outlets_);
      return results();
    }
  }

  auto after(stream on) {
    run_after(work::shared_plan(), on, operands_, outlets_);
    return results();
  }

  void queue(stream on) {
    if constexpr (shaped) {
      enqueue_shaped(work::shared_plan(), on, operands_, outlets_);
    } else {
      enqueue(work::shared_plan(), on, operands_, outlets_);
    }
  }

 private:
  template <class Item>
  static void take_outlet([[maybe_unused]] const Item& item, [[maybe_unused]] outlet*& to) {
    if constexpr (Item::reduces) *to++ = item.outlet;
  }

  template <class Item>
  static auto result_of([[maybe_unused]] const outlet*& from) {
    if constexpr (Item::reduces) {
      return std::tuple(copy_bits<typename Item::result>(from++->bits));
    } else {
      return std::tuple();
    }
  }

  /// Nothing, the one result, or a tuple of them.
  auto results() const {
    if constexpr (reductions > 0) {
      const outlet* from = outlets_;
      const std::tuple<decltype(result_of<Items>(from))...> each{result_of<Items>(from)...};
      const auto all = std::apply([](const auto&... one) { return std::tuple_cat(one...); }, each);
      if constexpr (reductions == 1) {
        return std::get<0>(all);
      } else {
        return all;
      }
    }
  }

  view operands_[sequence<Items...>::slots];
  outlet outlets_[larger_of(reductions, 1)];
};

template <class Title, class... Items>
fused_call<Title, Items...> call_of(const Items&... items) {
  return fused_call<Title, Items...>(items...);
}

template <class Item>
constexpr bool is_awaited() {
  if constexpr (Item::reduces) {
    return !Item::has_out;
  } else {
    return false;
  }
}

/// Queues the items, unless a result has no place to go: then it waits, and returns the results.
template <class Title, class... Items>
auto run_on(stream on, const Items&... items) {
  if constexpr ((is_awaited<Items>() || ...)) {
    return call_of<Title>(items...).after(on);
  } else {
    call_of<Title>(items...).queue(on);
  }
}

template <class... Items>
using if_items = std::enable_if_t<(sizeof...(Items) > 0) && (std::is_base_of_v<lazy_item, Items> && ...)>;

struct fusion {
  static constexpr title named{"", "fuse", {}};

  /// Runs where the data lives, waits, and returns the reductions' results.
  template <class... Items, class = if_items<Items...>>
  auto operator()(const Items&... items) const {
    return call_of<fusion>(items...).now();
  }

  template <class... Items, class = if_items<Items...>>
  auto operator()(stream on, const Items&... items) const {
    return run_on<fusion>(on, items...);
  }
};

}  // namespace WARPFOLD_ROUTE
}  // namespace warpfold::call

namespace wf = warpfold;
