// Shares rows, or tiles of them, among threads.
#include "cpu/row_reduction.hpp"

#include <memory>
#include <mutex>

#include "cpu/threads.hpp"

namespace warpfold::cpu {

row_reduction::row_reduction(const call::description& what, const call::item& item)
    : what_(what), item_(item), whole_row_(item.root.arguments[1]) {
  const call::node& reduce = item.root.arguments[1];
  const call::dtype* type = reduce.arguments[1].type;
  if (type->size == 2) type = &call::dtype_of<float>;
  if (find_ending(reduce.operation, type, reduce.type).reads_doubles) type = &call::dtype_of<double>;
  value_size_ = type->size;
  fold_ = find_row_fold(reduce.operation, type);
  merging_ = find_fold(reduce.operation, type);
  ending_ = find_ending(reduce.operation, type, reduce.type);
  for (auto value = reduce.arguments.begin() + 1; value != reduce.arguments.end(); ++value)
    values_.emplace_back(part::into_buffer(*value, *type, item.axes));
  if (reduce.arguments[0].kind != call::node::role::everything)
    mask_.emplace(part::into_buffer(reduce.arguments[0], call::dtype_of<uint8>, item.axes));
}

/// One call.
class row_reduction::job {
 public:
  job(const row_reduction& owner, const call::shaped_call& call, const call::arrangement& rows)
      : owner_(owner),
        call_(call),
        rows_(rows),
        length_(rows.along.count),
        run_(rows.across.axes[0].extent),
        bytes_(rows.across.count * (length_ + 1) * owner.what_.widest_of(owner.item_.row_reads)),
        ddof_(call.outlets[owner.item_.outlet].ddof) {}

  status run() {
    const bool is_short = length_ * owner_.value_size_ < tuning::short_row_bytes;
    const bool side_by_side = run_ >= tuning::least_side_by_side && (is_short || rows_.lies_across(rows_.leader));
    side_by_side&& length_ > 0 ? by_tiles() : by_rows();
    return outcome_;
  }

 private:
  static constexpr int most_rows = row_fold_loops::most_rows;

  /// Some neighbouring rows.
  struct tile {
    int64 first;
    int rows;
    any_state states[most_rows];
    int64 kept[most_rows];
  };

  void note(status outcome) {
    if (outcome != status::ok) outcome_ = outcome;
  }

  [[nodiscard]] row_views views() const { return {owner_.what_, call_, rows_}; }

  [[nodiscard]] void* result_of(int64 row) const {
    return call::element_at(owner_.what_, call_.operands, owner_.item_.target,
                            rows_.across.offset(owner_.item_.target, row));
  }

  void reduce_row(row_views& along, int64 row) {
    call::outlet to{ddof_, true, {result_of(row), 1}};
    note(owner_.whole_row_->run(along.move_to(row).of(length_, &to)).each[0]);
  }

  /// A few long rows take turns, and each has all the threads.
  void by_rows() {
    const bool are_few = rows_.across.count < int64{4} * team_size(bytes_ / rows_.across.count);
    each_range(rows_.across.count, are_few && team_size(bytes_ / rows_.across.count) > 1 ? 0 : bytes_,
               [&](int64 begin, int64 end) {
                 row_views along = views().add(rows_.along);
                 for (int64 row = begin; row < end; ++row) reduce_row(along, row);
               });
  }

  /// The same for a few tiles.
  void by_tiles() {
    const int64 per_run = divide_up<int64>(run_, most_rows);
    const int64 tiles = per_run * (rows_.across.count / run_);
    const bool are_few = tiles < int64{4} * team_size(bytes_) && length_ > tuning::lines_at_once;
    each_range(tiles, are_few ? 0 : bytes_, [&](int64 begin, int64 end) {
      const auto own = std::make_unique<tile>();
      for (int64 index = begin; index < end; ++index) {
        const int64 in_run = index % per_run * most_rows;
        own->first = index / per_run * run_ + in_run;
        own->rows = static_cast<int>(std::min<int64>(most_rows, run_ - in_run));
        fold_tile(*own, are_few ? bytes_ / tiles : 0);
        finish_tile(*own);
      }
    });
  }

  /// Each stretch of lines starts its sums afresh, which keeps their enclosures tight.
  void fold_tile(tile& whole, int64 bytes_to_share) const {
    if (length_ <= tuning::lines_at_once) return fold_lines(whole, 0, length_);
    std::fill_n(whole.states, whole.rows, any_state{});
    std::fill_n(whole.kept, whole.rows, 0);
    std::mutex merging;
    each_range(divide_up(length_, tuning::lines_at_once), bytes_to_share, [&](int64 begin, int64 end) {
      const auto own = std::make_unique<tile>();
      own->first = whole.first;
      own->rows = whole.rows;
      for (int64 line = begin * tuning::lines_at_once; line < end * tuning::lines_at_once;
           line += tuning::lines_at_once) {
        fold_lines(*own, line, std::min(length_, line + tuning::lines_at_once));
        const std::scoped_lock lock(merging);
        for (int i = 0; i < whole.rows; ++i) {
          owner_.merging_.merge(whole.states[i], own->states[i]);
          whole.kept[i] += own->kept[i];
        }
      }
    });
  }

  /// A line is an element of each of the tile's rows.
  void fold_lines(tile& own, int64 begin, int64 end) const {
    constexpr int bytes = 8 * most_rows * row_fold_loops::lines_in_registers;
    struct alignas(64) {
      unsigned char values[max_arity][bytes];
      uint8 mask[bytes / 4];
      row_fold_loops::lanes running;
    } held;
    row_views lines = views().add(rows_.across.axes[0], own.rows).add(rows_.along).move_to(own.first);
    const auto fill = [&](const part& expression, void* buffer, int size, const row_fold_loops::block& some) {
      const int64 first = some.first * own.rows;
      expression->store(lines.lend(owner_.item_.axes, buffer, first, size).of(some.lines * own.rows), first);
    };
    const int64 at_once = bytes / owner_.value_size_ / own.rows;
    for (int64 line = begin; line < end; line += at_once) {
      const row_fold_loops::block some{{held.values[0], held.values[1]},
                                       owner_.mask_ ? held.mask : nullptr,
                                       own.rows,
                                       line,
                                       std::min(at_once, end - line),
                                       line == begin};
      for (std::size_t i = 0; i < owner_.values_.size(); ++i)
        fill(owner_.values_[i], held.values[i], owner_.value_size_, some);
      if (owner_.mask_) fill(*owner_.mask_, held.mask, 1, some);
      owner_.fold_.fold(held.running, some);
    }
    owner_.fold_.close(held.running, own.rows, own.states);
    for (int i = 0; i < own.rows; ++i) own.kept[i] = owner_.mask_ ? held.running.kept[i] : end - begin;
  }

  /// A row that this does not prove is reduced again by itself.
  void finish_tile(const tile& own) {
    const int size = owner_.item_.root.type->size;
    const int64 step = rows_.across.axes[0].strides[owner_.item_.target] * size;
    ending_loops::verdict verdicts[most_rows];
    owner_.ending_.finish_rows(
        {own.states, own.kept, ddof_, own.rows, static_cast<char*>(result_of(own.first)), step, verdicts});
    for (int i = 0; i < own.rows; ++i) {
      verdicts[i].proved ? note(verdicts[i].status) : reduce_row(views().add(rows_.along), own.first + i);
    }
  }

  const row_reduction& owner_;
  const call::shaped_call& call_;
  const call::arrangement& rows_;
  int64 length_;
  int64 run_;
  int64 bytes_;
  int64 ddof_;
  std::atomic<status> outcome_{status::ok};
};

status row_reduction::run(const call::shaped_call& call, const call::arrangement& rows) const {
  return rows.across.count == 0 ? status::ok : job(*this, call, rows).run();
}

}  // namespace warpfold::cpu
