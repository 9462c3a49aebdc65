// A call over several ranks: each tallies its own elements, one message adds the tallies up, and each rounds them.
#include "call/arrangement.hpp"
#include "call/first_use.hpp"
#include "cpu/row_program.hpp"
#include "gpu/gpu.hpp"
#include "tally/agreement.hpp"
#include "tally/ending.hpp"
#include "tally/message.hpp"

namespace warpfold::call {
namespace {

using tally::message;

/// One call whose message is in host memory.
class host_call {
 public:
  host_call(plan& work, std::optional<stream> on, view* operands, outlet* outlets)
      : work_(work), what_(work.what), on_(on), operands_(operands), outlets_(outlets) {}

  /// The ranks round the same integers, so all agree on whether bounds were enough.
  void run(fit lengths, const all_reduce& exchange) {
    for (const bool is_first : {true, false}) {
      const message layout(what_, operands_, outlets_, is_first);
      // A call that is refused still has a message of the usual size, unless its results have a shape.
      const bool may_differ = is_first && lengths != fit::equal_lengths;
      std::vector<int64> words;
      const std::exception_ptr failure = tally::failure_of([&] {
        layout.check(what_);
        words.resize(layout.size());
        if (is_first) check_shaped(what_, operands_, outlets_, on_, call_, {results::pooled_on_host, lengths});
        fill(layout, words.data());
      });
      if (may_differ) tally::agree(exchange, failure, layout.signature(), layout.size());
      words.resize(layout.size());
      trade(layout, words.data(), failure, exchange);
      if (finish(layout, words.data())) break;
    }
    for (int i = 0; i < what_.reductions; ++i) {
      status* wanted = outlets_[i].status;
      if (wanted != nullptr) write(wanted, gpu::locate(wanted, on_), &found_.each[i], sizeof(status));
    }
    check_outcomes(what_, found_);
    for (int i = 0; i < what_.size(); ++i) deliver(i);
  }

 private:
  void fill(const message& layout, int64* words) const {
    if (!on_ && !call_.where.on_gpu()) {
      for (int i = 0; i < what_.size(); ++i)
        at_first_use(work_.row_program, what_).add_to(layout.tally_of(i, words), call_, i, layout.encloses(i));
      return;
    }
    const stream on = on_.value_or(stream{});
    gpu::refuse_capture(what_, on, call_.where);
    gpu::with_zeros(call_.where, on, layout.size(), [&](int64* there) {
      for (int i = 0; i < what_.size(); ++i) gpu::launch_tally(work_, on, call_, i, layout.tally_of(i, there));
      gpu::copy_and_wait(call_.where, on, words, there, layout.size() * int64{sizeof(int64)});
    });
    // An exact sum is both of its bounds.
    for (int i = 0; i < what_.size(); ++i) {
      for (int64 row = 0; row < layout.rows(i) && layout.encloses(i); ++row) {
        const exact::tally own = layout.tally_of(i, words).of_row(row);
        std::copy(own.sum(0), own.sum(1), own.sum(1));
      }
    }
  }

  static void trade(const message& layout, int64* words, const std::exception_ptr& failure,
                    const all_reduce& exchange) {
    words[message::ranks] = 1;
    words[message::signatures] = layout.signature();
    words[message::failures] = failure ? 1 : 0;
    // Not every transport compares unsigned words.
    const message_parts parts = layout.parts(words);
    const auto flip_peaks = [&] {
      for (int64 i = 0; i < parts.peak_count; ++i) parts.peaks[i] ^= INT64_MIN;
    };
    flip_peaks();
    exchange(parts);
    flip_peaks();
    tally::expect_accord(failure, words[message::failures] != 0,
                         words[message::signatures] == words[message::ranks] * layout.signature());
  }

  /// False if some bounds round to two results.
  bool finish(const message& layout, int64* words) {
    for (int i = 0; i < what_.size(); ++i) {
      const item& one = what_.items[i];
      const node& reduce = one.root.arguments[1];
      const tally::ending ending(reduce.operation, one.picks ? 0 : one.sums, reduce.arguments[1].type, reduce.type);
      const int size = reduce.type->size;
      results_[i].resize(layout.rows(i) * size);
      for (int64 row = 0; row < layout.rows(i); ++row) {
        const exact::tally own = layout.tally_of(i, words).of_row(row);
        uint64 bits = 0;
        const status outcome = ending.finish(own, outlets_[one.outlet].ddof, &bits);
        if (outcome != status::ok) found_.each[one.outlet] = outcome;
        if (layout.encloses(i) && !upper_bound_agrees(ending, own, bits)) return false;
        std::memcpy(&results_[i][row * size], &bits, size);
      }
    }
    return true;
  }

  /// Bounds on both sides of zero prove nothing, and one of them may have no root.
  static bool upper_bound_agrees(const tally::ending& ending, exact::tally own, uint64 lower_bits) {
    const auto is_negative = [&](int64* sum) { return tally::carry(sum, own.layout), sum[own.layout.digits - 1] < 0; };
    if (is_negative(own.sum(0)) != is_negative(own.sum(1))) return false;
    uint64 bits = 0;
    own.sums = own.sum(1);
    ending.finish(own, 0, &bits);
    return bits == lower_bits;
  }

  /// A run of neighbours at a time.
  void deliver(int index) const {
    const int target = what_.items[index].target;
    const int size = what_.parameters[target].type->size;
    const walk rows = arrangement::in_order(what_, call_, index).across;
    const int64 run = rows.axes[0].strides[target] == 1 ? rows.axes[0].extent : 1;
    for (int64 row = 0; row < rows.count; row += run) {
      write(address_in(what_, operands_, target, rows.offset(target, row)), operands_[target].where,
            &results_[index][row * size], run * size);
    }
  }

  void write(void* to, location where, const void* from, int64 bytes) const {
    if (where.on_gpu()) {
      gpu::copy_and_wait(where, on_.value_or(stream{}), to, from, bytes);
    } else {
      std::memcpy(to, from, bytes);
    }
  }

  plan& work_;
  const description& what_;
  std::optional<stream> on_;
  view* operands_;
  outlet* outlets_;
  shaped_call call_;
  outcomes found_{};
  std::vector<std::byte> results_[max_items];
};

}  // namespace

void run_across(plan& work, std::optional<stream> on, view* operands, outlet* outlets, fit lengths,
                const all_reduce& exchange) {
  host_call(work, on, operands, outlets).run(lengths, exchange);
}

void enqueue_across(plan& work, stream on, view* operands, outlet* outlets, fit lengths, const all_reduce& exchange) {
  const message layout(work.what, operands, outlets, false);
  layout.check(work.what);
  shaped_call call;
  check_shaped(work.what, operands, outlets, on, call, {results::pooled, lengths});
  // Loading a kernel may wait for the all-reduce, and hold up another thread whose rank that is waiting for.
  for (int i = 0; i < work.what.size(); ++i) gpu::load_ending(work, call.where, i);
  gpu::with_zeros(call.where, on, layout.size(), [&](int64* words) {
    for (int i = 0; i < work.what.size(); ++i) gpu::launch_tally(work, on, call, i, layout.tally_of(i, words));
    exchange(layout.parts(words));
    for (int i = 0; i < work.what.size(); ++i) gpu::launch_ending(work, on, call, i, layout.tally_of(i, words));
  });
}

}  // namespace warpfold::call
