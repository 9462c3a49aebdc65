// The forms of a call over several ranks, whatever carries its message.
#pragma once

#include "warpfold/call/matrix.hpp"
#include "warpfold/call/reduction.hpp"
#include "warpfold/call/tallies.hpp"

namespace warpfold::call {
inline namespace WARPFOLD_ROUTE {

template <class Item>
inline constexpr bool is_along = false;
template <class Target, class Reduction>
inline constexpr bool is_along<along_item<Target, Reduction>> = true;

/// A reduction of whole arrays goes along all their axes, to its own place or else to `bits`.
template <class Item>
auto along_all(const Item& item, [[maybe_unused]] uint64& bits) {
  static_assert(Item::reduces, "warpfold: a call over several ranks takes only reductions");
  static_assert(!Item::lacks_out, "warpfold: a reduction along axes needs an out for its results");
  if constexpr (is_along<Item>) {
    return item;
  } else if constexpr (Item::has_out) {
    return item.along(axis_list::all(), {item.outlet.out.data(), item.outlet.out.size(), {}});
  } else {
    return item.along(axis_list::all(), {&bits, 1, {location::memory::host}});
  }
}

/// A `Link` has `ends_on_gpu`, and `run`, which takes the arguments of run_across that follow the stream.
template <class Title, class Link, int... Index, class... Items>
auto call_across(const Link& link, fit lengths, indices<Index...> /*items*/, const Items&... items) {
  static_assert(!Link::ends_on_gpu || (Items::has_out && ...), "warpfold: a queued reduction needs an out");
  uint64 bits[sizeof...(Items)] = {};
  using all = sequence<decltype(along_all(items, bits[0]))...>;
  static_assert(!(decltype(along_all(items, bits[0]))::template node<0>::reduction::fold::ordered || ...),
                "warpfold: argmin and argmax have no meaning over several ranks");
  constexpr kernel_set kernels = Link::ends_on_gpu ? kernel_set::tallies_and_endings : kernel_set::tallies;
  using work = typename all::template numbered<0, planner<Title, kernels>>::type;
  const all along{{along_all(items, bits[Index])...}};
  view operands[all::slots];
  view* next = operands;
  along.collect(next);
  outlet outlets[] = {std::get<Index>(along.parts).outlet...};
  link.run(work::shared_plan(), operands, outlets, lengths);

  const auto result_of = [](const auto& item, [[maybe_unused]] uint64 own) {
    if constexpr (is_awaited<std::decay_t<decltype(item)>>()) {
      return std::tuple(copy_bits<typename std::decay_t<decltype(item)>::result>(own));
    } else {
      return std::tuple();
    }
  };
  [[maybe_unused]] const auto found = std::tuple_cat(result_of(items, bits[Index])...);
  constexpr int count = ((is_awaited<Items>() ? 1 : 0) + ...);
  if constexpr (count == 1) {
    return std::get<0>(found);
  } else if constexpr (count > 1) {
    return found;
  }
}

/// What a call does with the arguments that follow its communicator and stream.
struct several_across {
  template <class Link, class... Items, class = if_items<Items...>>
  static auto run(const Link& link, const Items&... items) {
    const fit lengths = (is_along<Items> || ...) ? fit::broadcast : fit::equal_lengths;
    return call_across<fusion>(link, lengths, indices_below<sizeof...(Items)>{}, items...);
  }
};

template <class Reducer>
struct one_across {
  static constexpr title named{"", Reducer::title != nullptr ? Reducer::title : Reducer::name, {}};

  /// The operands, then perhaps an out and a status, then any options.
  template <class Link, class... Arguments>
  static auto run(const Link& link, Arguments&&... arguments) {
    constexpr int options = ((std::is_base_of_v<option, std::decay_t<Arguments>> ? 1 : 0) + ...);
    constexpr int places = static_cast<int>(sizeof...(Arguments)) - Reducer::arity - options;
    static_assert(places >= 0 && places <= 2, "warpfold: expected the operands, perhaps an out, and any options");
    return cut(link, std::tie(arguments...), indices_below<Reducer::arity>{}, indices_below<places>{},
               indices_below<options>{});
  }

 private:
  template <class Link, class All, int... Operand, int... Place, int... Option>
  static auto cut(const Link& link, const All& all, indices<Operand...> /*operands*/, indices<Place...> /*places*/,
                  indices<Option...> /*options*/) {
    const auto item = reduction_of<Reducer, false>(
        std::make_tuple(std::get<Reducer::arity + sizeof...(Place) + Option>(all)...), std::get<Operand>(all)...);
    const fit lengths = item.lacks_out ? fit::broadcast : fit::equal_lengths;
    if constexpr (sizeof...(Place) == 0) {
      return call_across<one_across>(link, lengths, indices<0>{}, item);
    } else {
      return call_across<one_across>(link, lengths, indices<0>{}, item.into(std::get<Reducer::arity + Place>(all)...));
    }
  }
};

struct matvec_across {
  template <class Link, class A, class B, class Out>
  static void run(const Link& link, const A& a, const B& b, Out&& out) {
    call_across<matvec_item>(link, fit::matvec, indices<0>{}, matvec_item::unchecked(a, b, out));
  }
};

}  // namespace WARPFOLD_ROUTE
}  // namespace warpfold::call
