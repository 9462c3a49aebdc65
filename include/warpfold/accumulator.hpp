// Exact sums over chunks: however the data is split, the results have the bits of one call on all of it.
//
//   wf::accumulator<float> total;
//   for (const auto& chunk : chunks) total.add(chunk);
//   float mean = total.mean();
#pragma once

#include "warpfold/call/reduction.hpp"
#include "warpfold/call/tallies.hpp"

#ifdef __CUDACC__
#include "warpfold/call/kernels/tallies.cuh"
#endif

namespace warpfold {
namespace call {

template <class Reducer>
struct addition_title {
  static constexpr title named{"accumulator.", Reducer::arity == 1 ? "add" : "add_dot", {}};
};

inline namespace WARPFOLD_ROUTE {

/// Adds to an accumulator, with the kernels of the file that calls it.
struct adder {
  template <class Reducer, class... Options, class... X>
  static void add(any_accumulator& to, std::optional<stream> on, const std::tuple<Options...>& options, const X&... x) {
    using wishes = asked<Options...>;
    static_assert(std::is_void_v<typename wishes::result> && !wishes::ddof,
                  "warpfold: an accumulator takes as and ddof when it is read");
    constexpr bool shaped = wishes::axes || (has_axes<typename wishes::mask> || ... || has_axes<X>);
    const auto reduction = [&] {
      if constexpr (wishes::axes) {
        return reduction_of<Reducer, false>(options, x...);
      } else {
        return reduction_of<Reducer, false>(std::tuple_cat(options, std::tuple(axis_option{{}, to.usual_axes()})),
                                            x...);
      }
    }();
    span<typename decltype(reduction)::result> nowhere(nullptr, 1);
    const auto item = reduction.into(nowhere);

    using items = sequence<std::remove_const_t<decltype(item)>>;
    using work = typename items::template numbered<0, planner<addition_title<Reducer>, kernel_set::tallies>>::type;
    view operands[items::slots];
    view* next = operands;
    item.collect(next);
    to.add(work::shared_plan(), on, !on, operands, shaped ? fit::broadcast : fit::equal_lengths);
  }
};

}  // namespace WARPFOLD_ROUTE
}  // namespace call

/// The exact sum, and sum of squares, of all that has been added. With a shape, it has those for each of its cells.
/// It takes data of type T or a narrower one, from host and device memory alike. Threads may share it, but not assign
/// to it.
///
/// Whatever reads, copies or clears it first waits for the GPUs that have added to it.
template <class T>
class accumulator {
  using value = call::stored_as<T>;
  static constexpr call::element type = call::element_for<value>();
  static_assert(is_float<value> || is_integer<value>, "warpfold: an accumulator is for a float type, int32 or int64");

 public:
  accumulator() : accumulator(std::vector<int64>{}) {}
  /// A row of cells.
  template <class Integer, class = std::enable_if_t<std::is_integral_v<Integer>>>
  explicit accumulator(Integer cells) : accumulator(std::vector{static_cast<int64>(cells)}) {}
  explicit accumulator(std::vector<int64> shape) : any_(type, std::move(shape)) {}

  // These run where the data lives and wait, or are queued on a stream. The options are wf::where and wf::axis. Without
  // that, an accumulator with a shape adds along the last axis, and any other along all.

  template <class Route = call::adder, class X, class... Options, class = call::if_options<Options...>>
  void add(const X& x, const Options&... options) {
    Route::template add<ops::variance>(any_, std::nullopt, std::tuple<Options...>(options...), x);
  }

  template <class Route = call::adder, class X, class... Options, class = call::if_out_and_options<X, Options...>>
  void add(stream on, const X& x, const Options&... options) {
    Route::template add<ops::variance>(any_, on, std::tuple<Options...>(options...), x);
  }

  /// The exact products. After this, only the sum and the count can be read.
  template <class Route = call::adder, class A, class B, class... Options, class = call::if_options<Options...>>
  void add_dot(const A& a, const B& b, const Options&... options) {
    Route::template add<ops::dot>(any_, std::nullopt, std::tuple<Options...>(options...), a, b);
  }

  template <class Route = call::adder, class A, class B, class... Options,
            class = call::if_out_and_options<B, Options...>>
  void add_dot(stream on, const A& a, const B& b, const Options&... options) {
    Route::template add<ops::dot>(any_, on, std::tuple<Options...>(options...), a, b);
  }

  void merge(const accumulator& other) { any_.merge(other.any_); }
  /// For wf::mpi::merge, or another transport.
  void merge_across(const call::all_reduce& exchange) { any_.merge_across(exchange); }
  void clear() { any_.clear(); }

  // Each is rounded once, and takes wf::as; var and std take wf::ddof too. They are for one cell.

  template <class... Options>
  [[nodiscard]] auto result(const Options&... options) const {
    return read<ops::sum>("sum", options...);
  }

  template <class... Options>
  [[nodiscard]] auto mean(const Options&... options) const {
    return read<ops::mean>("mean", options...);
  }

  template <class... Options>
  [[nodiscard]] auto var(const Options&... options) const {
    return read<ops::variance>("var", options...);
  }

  template <class... Options>
  [[nodiscard]] auto std(const Options&... options) const {
    return read<ops::deviation>("std", options...);
  }

  template <class... Options>
  [[nodiscard]] auto norm(const Options&... options) const {
    return read<ops::norm_2>("norm", options...);
  }

  /// Of the values and products that it holds.
  [[nodiscard]] int64 count() const {
    int64 found = 0;
    alone().read("count", 0, call::element::int64, &found);
    return found;
  }

  /// A copy of one cell. They count with the last axis fastest.
  [[nodiscard]] accumulator operator[](int64 cell) const { return accumulator(any_.cell(cell), 0); }
  [[nodiscard]] int64 size() const { return any_.cells(); }
  [[nodiscard]] const std::vector<int64>& shape() const { return any_.shape(); }

  /// The element-wise sum of up to 2^20 accumulators' states is that of their merger.
  [[nodiscard]] std::vector<int64> state() const { return any_.state(); }
  void set_state(const std::vector<int64>& words) { any_.set_state(words.data(), static_cast<int64>(words.size())); }

  /// With its format version, type and shape.
  [[nodiscard]] std::vector<std::byte> serialise() const { return any_.serialise(); }

  /// From any range of bytes.
  template <class Bytes>
  static accumulator deserialise(const Bytes& bytes) {
    static_assert(call::is_byte<std::remove_cv_t<call::element_of<const Bytes>>>,
                  "warpfold: expected a range of bytes");
    return accumulator(call::any_accumulator::deserialise(std::data(bytes), static_cast<int64>(std::size(bytes)), type),
                       0);
  }

 private:
  accumulator(const call::any_accumulator& any, int /*apart from the public ones*/) : any_(any) {}

  [[nodiscard]] const call::any_accumulator& alone() const {
    if (size() != 1)
      throw std::invalid_argument("warpfold::accumulator: it has a shape; read one cell, as in a[i].result()");
    return any_;
  }

  template <class Reducer, class... Options>
  [[nodiscard]] auto read(const char* statistic, const Options&... options) const {
    using wishes = call::asked<Options...>;
    constexpr int known =
        (std::is_void_v<typename wishes::result> ? 0 : 1) + (wishes::ddof && Reducer::takes_ddof ? 1 : 0);
    static_assert(sizeof...(Options) == known, "warpfold: reading takes wf::as, and for var and std wf::ddof");
    using usual = typename call::spelling<ops::usual_result_of<Reducer, value>, T>::type;
    using result = choose<std::is_void_v<typename wishes::result>, usual, typename wishes::result>;
    static_assert(ops::can_give<Reducer, value, call::stored_as<result>>,
                  "warpfold: this operation cannot give this result type");
    int64 ddof = 0;  // NOLINT(misc-const-correctness)
    if constexpr (wishes::ddof) ddof = std::get<call::ddof_option>(std::tuple<Options...>(options...)).value;
    result found{};
    alone().read(statistic, ddof, call::element_for<call::stored_as<result>>(), &found);
    return found;
  }

  call::any_accumulator any_;
};

}  // namespace warpfold
