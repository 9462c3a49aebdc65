// Hands each item to its loop, and runs the plain stores.
#include "cpu/row_program.hpp"

#include "cpu/threads.hpp"

namespace warpfold::cpu {

row_program::row_program(const call::description& what) : what_(what) {
  for (const call::item& one : what.items) {
    if (one.reduces()) {
      items_.emplace_back(std::in_place_type<row_reduction>, what, one);
    } else if (one.axes >= 0) {
      items_.emplace_back(std::in_place_type<row_norm>, what, one);
    } else {
      items_.emplace_back(std::in_place_type<part>, one.root);
    }
  }
}

/// A transposed input is taken in tiles, whose lines stay in the cache until all their elements are used.
void row_program::store(const part& plain, const call::shaped_call& call, call::arrangement& rows) const {
  const int64 count = rows.along.count * rows.across.count;
  if (count == 0) return;
  if (rows.along.count < tuning::tile_length || !rows.find_transposed()) {
    static_cast<void>(plain->run(row_views(what_, call, rows).add(rows.along).add(rows.across).of(count)));
    return;
  }
  const int64 run = rows.across.axes[0].extent;
  const int64 wanted = std::max(tuning::tile_length, tuning::tile_elements / run);
  const int64 length = rows.along.count < 2 * wanted ? rows.along.count : wanted;
  const int64 height = divide_up(tuning::tile_elements, length);
  const int64 per_row = divide_up(rows.along.count, length);
  const int64 per_run = divide_up(run, height);
  each_index(per_row * per_run * (rows.across.count / run), count * what_.widest_of(rows.arrays), [&](int64 tile) {
    const int64 element = tile / per_run % per_row * length;
    const int64 row = tile % per_run * height;
    const int64 extents[] = {std::min(length, rows.along.count - element), std::min(height, run - row)};
    row_views views(what_, call, rows);
    views.add(rows.along.axes[0], extents[0]).add(rows.across.axes[0], extents[1]);
    plain->store(views.move_to(tile / per_run / per_row * run + row, element).of(extents[0] * extents[1]), 0);
  });
}

call::outcomes row_program::run(const call::shaped_call& call) const {
  const rounding_scope scope(rounding::nearest);
  call::outcomes found{};
  for (int i = 0; i < what_.size(); ++i) {
    const call::item& one = what_.items[i];
    call::arrangement rows(what_, call, i, one.reads | uint32{1} << one.target);
    if (const auto* plain = std::get_if<part>(&items_[i])) store(*plain, call, rows);
    if (const auto* norm = std::get_if<row_norm>(&items_[i])) norm->run(call, rows);
    if (const auto* reduction = std::get_if<row_reduction>(&items_[i])) {
      found.each[one.outlet] = reduction->run(call, rows);
      if (status* wanted = call.outlets[one.outlet].status) *wanted = found.each[one.outlet];
    }
  }
  return found;
}

void row_program::add_to(const exact::tally& to, const call::shaped_call& call, int item, bool encloses) const {
  const auto rows = call::arrangement::in_order(what_, call, item);
  const int64 length = rows.along.count;
  if (length == 0 || rows.across.count == 0) return;
  const rounding_scope scope(rounding::nearest);
  const part& whole_row = std::get<row_reduction>(items_[item]).whole_row();
  const int64 row_bytes = length * what_.widest_of(what_.items[item].row_reads);
  const bool are_few = are_few_and_long(rows.across.count, row_bytes);
  const bool has_stretches = !are_few && rows.along.rank == 1 && rows.lies_across(rows.leader);
  const int64 stretch = has_stretches ? tuning::tally_stretch : length;
  each_range(rows.across.count, are_few ? 0 : rows.across.count * row_bytes, [&](int64 begin, int64 end) {
    for (int64 first = 0; first < length; first += stretch) {
      const int64 count = std::min(stretch, length - first);
      row_views views(what_, call, rows);
      has_stretches ? views.add(rows.along.axes[0], count) : views.add(rows.along);
      for (int64 row = begin; row < end; ++row) {
        const call::checked_call elements = views.move_to(row, first).of(count);
        encloses ? whole_row->add_bounds_to(to.of_row(row), elements) : whole_row->add_to(to.of_row(row), elements);
      }
    }
  });
}

}  // namespace warpfold::cpu
