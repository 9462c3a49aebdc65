// An accumulator's state: a header, and for each cell two counts, a sum, and a sum of squares.
#pragma once

#include <format>
#include <stdexcept>
#include <string>
#include <vector>

#include "tally/words.hpp"
#include "warpfold/call/element.hpp"

namespace warpfold::tally {

/// Of the state, and of the bytes that hold one.
inline constexpr int64 format_version = 1;

template <class Error = std::invalid_argument, class... Values>
[[noreturn]] void refuse(std::format_string<Values...> reason, Values&&... values) {
  throw Error("warpfold::accumulator: " + std::format(reason, std::forward<Values>(values)...));
}

/// Such as "float32 of shape (3,)".
std::string kind_text(call::element type, const std::vector<int64>& shape);

class cells {
 public:
  /// Throws unless an accumulator can have this type and shape.
  cells(call::element type, const std::vector<int64>& shape);

  [[nodiscard]] int64 count() const { return count_; }
  [[nodiscard]] int64 signature() const { return signature_; }
  [[nodiscard]] int64 words_in(int64 some) const { return some * pitch_; }
  /// Of the whole state.
  [[nodiscard]] int64 size() const { return header_size + words_in(count_); }
  [[nodiscard]] std::vector<int64> empty_state() const;

  [[nodiscard]] exact::tally values(int64* state) const { return tally_with(state, value_count); }
  /// They share the values' sum.
  [[nodiscard]] exact::tally products(int64* state) const { return tally_with(state, product_count); }

  /// Adds the cells of one state to those of another.
  void add(int64* state, const int64* other) const;

  /// Gives a state its one form: a header of its own, the carries taken, and no digits beside a non-finite term.
  /// Throws std::overflow_error past max_count.
  void settle(int64* state) const;

  /// A settled copy of words from elsewhere. Throws unless they can be a sum of such states.
  [[nodiscard]] std::vector<int64> adopt(const int64* words, int64 count) const;

 private:
  enum header { parts, signatures, header_size };
  enum cell { value_count, product_count, first_sum };

  [[nodiscard]] exact::tally tally_with(int64* state, cell counter) const {
    return {state + header_size + counter, state + header_size + first_sum, nullptr, pitch_, layout_};
  }
  [[nodiscard]] bool is_possible(const int64* own) const;

  std::string kind_;
  sum_layout layout_{};
  int64 pitch_ = 0;
  int64 count_ = 1;
  int64 signature_ = 0;
};

}  // namespace warpfold::tally
