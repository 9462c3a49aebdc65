// The entry points for reductions that go on in other calls, or on other ranks.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "warpfold/call/axes.hpp"
#include "warpfold/call/element.hpp"
#include "warpfold/call/plan.hpp"

namespace warpfold::call {

/// A message to all-reduce in place: words by their sum, and peaks by their maximum. Either may be empty.
struct message_parts {
  int64* words;
  int64 word_count;
  int64* peaks;  ///< signed in host memory, and unsigned in device memory
  int64 peak_count;
};

using all_reduce = std::function<void(const message_parts&)>;

/// An accumulator of any type. Its cells count in the order of its shape, the last axis fastest.
class any_accumulator {
 public:
  /// `shape` has the outermost axis first.
  any_accumulator(element type, std::vector<int64> shape);
  any_accumulator(const any_accumulator& other);
  any_accumulator& operator=(const any_accumulator& other);
  ~any_accumulator();

  [[nodiscard]] element type() const { return type_; }
  [[nodiscard]] const std::vector<int64>& shape() const { return shape_; }
  [[nodiscard]] int64 cells() const;

  /// The axes along which it adds unless it is told: all, or the last if it has a shape.
  [[nodiscard]] axis_list usual_axes() const;

  /// The plan is one variance along axes, for values, or one dot. Its target is not used.
  void add(plan& work, std::optional<stream> on, bool waits, view* operands, fit lengths);
  void merge(const any_accumulator& other);
  /// Makes it the merger of every rank's. If that fails on one rank, it throws on all.
  void merge_across(const all_reduce& exchange);
  void clear();

  [[nodiscard]] any_accumulator cell(int64 index) const;
  /// A statistic is "count", "sum", "mean", "var", "std" or "norm".
  [[nodiscard]] element usual_result(std::string_view statistic) const;
  /// Writes a result for each cell, to host memory.
  void read(std::string_view statistic, int64 ddof, element result, void* out) const;

  /// docs/accumulators.md has both formats.
  [[nodiscard]] int64 state_size() const;
  [[nodiscard]] std::vector<int64> state() const;
  void set_state(const int64* words, int64 count);
  [[nodiscard]] int64 serialised_size() const;
  [[nodiscard]] std::vector<std::byte> serialise() const;
  /// They must be for the `expected` type, if there is one.
  static any_accumulator deserialise(const void* bytes, int64 count, element expected = element::none);

 private:
  class contents;

  element type_;
  std::vector<int64> shape_;
  std::unique_ptr<contents> contents_;
};

// The plan's items are reductions along axes, which every rank calls alike. The results are of all the ranks' elements.

/// The message is in host memory, and the call waits. If it fails on one rank, it throws on all. Unless the
/// lengths must be equal, the results may have a shape, and so the ranks first compare their calls.
void run_across(plan& work, std::optional<stream> on, view* operands, outlet* outlets, fit lengths,
                const all_reduce& exchange);

/// The message is in device memory, and `exchange` queues its work on the stream.
void enqueue_across(plan& work, stream on, view* operands, outlet* outlets, fit lengths, const all_reduce& exchange);

}  // namespace warpfold::call
