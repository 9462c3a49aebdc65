// Where each reduction of a distributed call has its words, in the one message that the ranks add up.
#pragma once

#include "tally/words.hpp"
#include "warpfold/call/tallies.hpp"

namespace warpfold::tally {

/// The header, then a count and sums for each row of each item, then the peaks.
class message {
 public:
  /// Summed over the ranks, these tell whether all made the same call, and could.
  enum header { ranks, signatures, failures, header_size };

  /// It reads only the targets' shapes, which all ranks share. If it `may_enclose`, an item whose result rises with its
  /// one sum has two instead: a lower bound and an upper.
  message(const call::description& what, const call::view* operands, const call::outlet* outlets, bool may_enclose);

  /// Throws unless the call can have a message.
  void check(const call::description& what) const;

  [[nodiscard]] int64 size() const { return word_count_ + peak_count_; }
  [[nodiscard]] int64 signature() const { return signature_; }
  [[nodiscard]] call::message_parts parts(int64* words) const {
    return {words, word_count_, words + word_count_, peak_count_};
  }

  [[nodiscard]] int64 rows(int item) const { return items_[item].rows; }
  [[nodiscard]] bool encloses(int item) const { return items_[item].encloses; }
  [[nodiscard]] exact::tally tally_of(int item, int64* words) const;

 private:
  struct entry {
    int64 rows;
    int64 first;
    int64 first_peak;  ///< or −1
    int64 pitch;
    sum_layout layout;
    bool encloses;
  };

  entry items_[max_items] = {};
  int64 word_count_ = header_size;
  int64 peak_count_ = 0;
  int64 signature_ = 0;
};

}  // namespace warpfold::tally
