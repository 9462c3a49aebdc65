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
  along_ = find_fold(reduce.operation, type);
  ending_ = find_ending(reduce.operation, type, reduce.type);
  for (auto value = reduce.arguments.begin() + 1; value != reduce.arguments.end(); ++value) {
    const bool is_as_it_lies = value->kind == call::node::role::operand && value->type->size == value_size_;
    arrays_[values_.size()] = is_as_it_lies ? value->slot : -1;
    values_.emplace_back(part::into_buffer(*value, *type, item.axes));
  }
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
    const int64 row_bytes = length_ * owner_.value_size_;
    const bool is_short =
        owner_.mask_ ? row_bytes < tuning::short_masked_row_bytes : length_ < tuning::short_folded_row;
    side_by_side_ = is_short || rows_.lies_across(rows_.leader);
    const bool has_tiles = side_by_side_ || (!owner_.mask_ && row_bytes <= buffer_bytes);
    has_tiles&& run_ > 1 && length_ > 0 ? by_tiles() : by_rows();
    return outcome_;
  }

 private:
  using grid = row_fold_loops::grid;
  static constexpr int most_rows = row_fold_loops::most_rows;
  static constexpr int buffer_bytes = 16 << 10;

  /// Some neighbouring rows, and one thread's room to fold them.
  struct tile {
    tile() {}  // NOLINT(modernize-use-equals-default): make_unique would then zero it

    int64 first;
    int rows;
    any_state states[most_rows];
    int64 kept[most_rows];
    alignas(64) row_fold_loops::states running;
    unsigned char values[max_arity][buffer_bytes];
    uint8 mask[buffer_bytes / 4];
  };

  void note(status outcome) {
    if (outcome != status::ok) outcome_ = outcome;
  }

  [[nodiscard]] row_views views() const { return {owner_.what_, call_, rows_}; }

  [[nodiscard]] void* result_of(int64 row) const {
    return call::address_in(owner_.what_, call_.operands, owner_.item_.target,
                            rows_.across.offset(owner_.item_.target, row));
  }

  void reduce_row(row_views& along, int64 row) {
    call::outlet to{ddof_, true, {result_of(row), 1}};
    note(owner_.whole_row_->run(along.move_to(row).of(length_, &to)).each[0]);
  }

  void by_rows() {
    each_range(rows_.across.count, are_few_and_long(rows_.across.count, bytes_ / rows_.across.count) ? 0 : bytes_,
               [&](int64 begin, int64 end) {
                 row_views along = views().add(rows_.along);
                 for (int64 row = begin; row < end; ++row) reduce_row(along, row);
               });
  }

  /// A few long tiles take turns, as such rows do.
  void by_tiles() {
    const int64 height =
        side_by_side_ ? most_rows : std::min<int64>(most_rows, divide_up(tuning::direct_block, length_));
    const int64 per_run = divide_up(run_, height);
    const int64 tiles = per_run * (rows_.across.count / run_);
    const bool are_few =
        tiles < int64{4} * team_size(bytes_) && side_by_side_ && length_ >= 2 * tuning::shortest_stretch;
    each_range(tiles, are_few ? 0 : bytes_, [&](int64 begin, int64 end) {
      const auto own = std::make_unique<tile>();
      for (int64 index = begin; index < end; ++index) {
        const int64 in_run = index % per_run * height;
        own->first = index / per_run * run_ + in_run;
        own->rows = static_cast<int>(std::min(height, run_ - in_run));
        side_by_side_ ? fold_tile(*own, are_few ? bytes_ / tiles : 0) : fold_rows(*own);
        finish_tile(*own);
      }
    });
  }

  /// A few long rows would not fill a vector. So several lines go as one, and each row has as many states.
  [[nodiscard]] int weave_for(int rows) const {
    static_assert(std::max(tuning::woven_below_rows, tuning::copied_below_rows) * tuning::woven_lines <= most_rows);
    static_assert(tuning::woven_from_length >= tuning::shortest_stretch);
    if (length_ < tuning::woven_from_length) return 1;
    const std::optional<grid> array = in_place(0, 0);
    const bool needs_no_copy = owner_.values_.size() == 1 && array && array->row_step == 1 && array->line_step == rows;
    return rows < (needs_no_copy ? tuning::woven_below_rows : tuning::copied_below_rows) ? tuning::woven_lines : 1;
  }

  void fold_tile(tile& whole, int64 bytes_to_share) const {
    const int weave = weave_for(whole.rows);
    const int64 lines = length_ / weave;
    const int64 threads = team_size(bytes_to_share);
    const int64 stretches =
        std::min(divide_up(lines, tuning::longest_stretch * threads) * threads, length_ / tuning::shortest_stretch);
    if (stretches <= 1 && weave == 1) {
      fold_lines(whole, 0, length_, 1);
      return;
    }
    std::fill_n(whole.states, whole.rows, any_state{});
    std::fill_n(whole.kept, whole.rows, 0);
    if (lines * weave < length_) fold_lines(whole, lines * weave, length_, 1);
    std::mutex merging;
    const auto start_of = [&](int64 stretch) {
      return static_cast<int64>(int128{lines} * stretch / stretches) * weave;
    };
    each_range(stretches, bytes_to_share, [&](int64 begin, int64 end) {
      const auto own = std::make_unique<tile>();
      own->first = whole.first;
      own->rows = whole.rows;
      for (int64 stretch = begin; stretch < end; ++stretch) {
        fold_lines(*own, start_of(stretch), start_of(stretch + 1), weave);
        const std::scoped_lock lock(merging);
        for (int i = 0; i < whole.rows * weave; ++i) {
          owner_.along_.merge(whole.states[i % whole.rows], own->states[i]);
          whole.kept[i % whole.rows] += own->kept[i];
        }
      }
    });
  }

  /// An argument from a row on, if it is an array that the loops can read where it lies.
  [[nodiscard]] std::optional<grid> in_place(std::size_t argument, int64 row) const {
    const int slot = owner_.arrays_[argument];
    if (slot < 0 || rows_.along.rank > 1) return std::nullopt;
    return grid{call::address_in(owner_.what_, call_.operands, slot, rows_.across.offset(slot, row)),
                rows_.along.axes[0].strides[slot], rows_.across.axes[0].strides[slot]};
  }

  void fill(const part& expression, row_views& from, void* buffer, int size, int64 first, int64 count) const {
    expression->store(from.lend(owner_.item_.axes, buffer, first, size).of(count), first);
  }

  /// Side by side, `weave` lines at a time.
  void fold_lines(tile& own, int64 begin, int64 end, int weave) const {
    row_views all = views().add(rows_.across.axes[0], own.rows).add(rows_.along).move_to(own.first);
    const int size = owner_.value_size_;
    const int width = own.rows * weave;
    std::optional<grid> lying[max_arity];
    bool has_buffers = owner_.mask_.has_value();
    for (std::size_t i = 0; i < owner_.values_.size(); ++i) {
      const std::optional<grid> found = in_place(i, own.first);
      if (found && found->row_step == 1 && (weave == 1 || found->line_step == own.rows)) lying[i] = found;
      if (found && found->row_step == 0 && weave == 1 && owner_.values_.size() > 1) lying[i] = found;
      has_buffers |= !lying[i];
    }
    const int64 at_once = has_buffers ? int64{buffer_bytes / size / width} * weave : end - begin;
    for (int64 line = begin; line < end; line += at_once) {
      const int64 count = std::min(at_once, end - line);
      row_fold_loops::lines some{{},           owner_.mask_ ? own.mask : nullptr, width, weave, line, count / weave,
                                 line == begin};
      for (std::size_t i = 0; i < owner_.values_.size(); ++i) {
        if (const std::optional<grid>& there = lying[i]) {
          some.values[i] = {static_cast<const char*>(there->first) + line * there->line_step * size,
                            there->line_step * weave, there->row_step};
        } else {
          fill(owner_.values_[i], all, own.values[i], size, line * own.rows, count * own.rows);
          some.values[i] = {own.values[i], width, 1};
        }
      }
      if (owner_.mask_) fill(*owner_.mask_, all, own.mask, 1, line * own.rows, count * own.rows);
      owner_.fold_.fold(own.running, some);
    }
    owner_.fold_.close(own.running, width, own.states);
    owner_.mask_ ? std::copy_n(own.running.kept, width, own.kept) : std::fill_n(own.kept, width, (end - begin) / weave);
  }

  /// One after the other, for rows without a mask that a buffer holds.
  void fold_rows(tile& own) const {
    row_views all = views().add(rows_.along).add(rows_.across.axes[0], own.rows).move_to(own.first);
    const int size = owner_.value_size_;
    const auto at_once = static_cast<int>(buffer_bytes / size / length_);
    for (int first = 0; first < own.rows; first += at_once) {
      const int rows = std::min(at_once, own.rows - first);
      any_state* const states = std::next(own.states, first);
      grid values[max_arity] = {};
      for (std::size_t i = 0; i < owner_.values_.size(); ++i) {
        const std::optional<grid> lying = in_place(i, own.first + first);
        const bool is_usable = lying && lying->line_step == 1;
        if (!is_usable) fill(owner_.values_[i], all, own.values[i], size, first * length_, rows * length_);
        values[i] = is_usable ? *lying : grid{own.values[i], 1, length_};
      }
      // Then a sum of floats need not change it for each row.
      const rounding_scope scope(owner_.item_.reads_twice ? rounding::up : rounding::nearest);
      for (int row = 0; row < rows; ++row) {
        block elements{{}, 0, length_, 0};
        for (std::size_t i = 0; i < owner_.values_.size(); ++i)
          elements.values[i] = static_cast<const char*>(values[i].first) + row * values[i].row_step * size;
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): at_once is positive
        owner_.along_.fold(states[row] = {}, elements);
      }
    }
    std::fill_n(own.kept, own.rows, length_);
  }

  /// A row that this does not prove is reduced again by itself.
  void finish_tile(const tile& own) {
    const int size = owner_.item_.root.type->size;
    const int64 step = rows_.across.axes[0].strides[owner_.item_.target] * size;
    ending_loops::verdict verdicts[most_rows];
    const bool have_results = owner_.ending_.finish_rows(
        {own.states, own.kept, ddof_, own.rows, static_cast<char*>(result_of(own.first)), step, verdicts});
    for (int i = 0; i < own.rows && !have_results; ++i) {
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
  bool side_by_side_ = false;
  std::atomic<status> outcome_{status::ok};
};

status row_reduction::run(const call::shaped_call& call, const call::arrangement& rows) const {
  return rows.across.count == 0 ? status::ok : job(*this, call, rows).run();
}

}  // namespace warpfold::cpu
