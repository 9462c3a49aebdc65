// Broadcasts a call's arrays, and holds its axes and outputs against the shape that comes of it.
#include "call/shapes.hpp"

#include <algorithm>
#include <cmath>

#include "gpu/gpu.hpp"
#include "warpfold/ops/norms.hpp"

namespace warpfold::call {
namespace {

[[noreturn]] void refuse_pair(const std::string& title, const view& a, const view& b, const char* expected) {
  throw std::invalid_argument("warpfold::" + title + ": a has shape " + extents::of(a).text() + " and b " +
                              extents::of(b).text() + "; expected " + expected);
}

class checker {
 public:
  checker(const description& what, view* operands, shape_rules rules)
      : what_(what), operands_(operands), fate_(rules.results) {
    uint32 others = 0;
    for (const item& one : what.items) others |= one.reads | (one.reduces() ? 0 : uint32{1} << one.target);
    for (const item& one : what.items) {
      if (!one.reduces()) continue;
      if (((others | results_) >> one.target & 1) != 0)
        refuse(what, name(one.target) + " receives a reduction along axes; expected no other use of it in the call");
      results_ |= uint32{1} << one.target;
    }
    if (rules.lengths == fit::equal_lengths) common_length(what, operands, results_);
    if (rules.lengths == fit::matvec) check_matvec(operands[0], operands[1]);
    for (int slot = 0; slot < what.slots(); ++slot) arrays_ |= what.parameters[slot].is_array() ? 1U << slot : 0;
    each_bit(arrays_, [&](int slot) { check_own_shape(slot); });
    whole_ = broadcast(arrays_ & ~results_);
    int128 count = 1;
    for (int axis = 0; axis < whole_.rank; ++axis) {
      is_empty_ |= whole_.each[axis] == 0;
      count = std::min<int128>(count * std::max<int64>(whole_.each[axis], 1), max_length + 1);
    }
    if (count > max_length) refuse(what, "the shape " + whole_.text() + " has more than 2^46 elements");
  }

  /// Returns the axes that lie along its rows.
  uint32 check_item(const item& one, const outlet* outlets) {
    if (!one.reduces()) expect_whole(uint32{1} << one.target, name(one.target));
    if (one.axes < 0) return 0;
    const uint32 reduced = whole_.bits_of(what_.name, immediate_in<axis_list>(operands_[one.axes]));
    expect_whole(one.value_reads & arrays_, one.reduces() ? "the operand of a reduction" : "the operand of a norm");
    if (one.reduces()) {
      if (fate_ != results::none) check_result(one, reduced, outlets[one.outlet]);
    } else if (const auto epsilon = immediate_in<double>(operands_[one.epsilon]);
               std::isnan(epsilon) || epsilon < 0 || epsilon > ops::max_epsilon) {
      refuse(what_, "eps is negative, NaN or huge; expected 0 to 1e30");
    }
    return reduced;
  }

  /// Gives each array the call's own axes. One of which nothing is touched becomes an empty vector.
  void spread(shaped_call& made) const {
    int kept[view::max_rank];
    made.shape.rank = 0;
    for (int axis = 0; axis < whole_.rank; ++axis) {
      if (whole_.each[axis] == 1) continue;
      kept[made.shape.rank] = axis;
      made.shape.each[made.shape.rank++] = whole_.each[axis];
    }
    for (int i = 0; i < what_.size(); ++i) {
      const uint32 given = std::exchange(made.reduced[i], 0);
      for (int axis = 0; axis < made.shape.rank; ++axis) made.reduced[i] |= (given >> kept[axis] & 1) << axis;
    }
    each_bit(arrays_, [&](int slot) {
      view& array = operands_[slot];
      const bool is_result = (results_ >> slot & 1) != 0;
      bool untouched = is_empty_ && !is_result;
      for (int axis = 0; axis < made.shape.rank; ++axis) {
        const int64 own = kept[axis] < array.rank ? array.shape[kept[axis]] : 1;
        untouched |= own == 0;
        array.strides[axis] = made.strides[slot][axis] = own == 1 ? 0 : array.strides[kept[axis]];
        array.shape[axis] = is_result ? own : made.shape.each[axis];
      }
      array.rank = made.shape.rank;
      if (untouched || array.rank == 0) array = {array.data, untouched ? 0 : 1, array.where};
    });
  }

  /// The slots that the back end never sees.
  [[nodiscard]] uint32 apart() const {
    return fate_ == results::pooled_on_host || fate_ == results::none ? results_ : 0;
  }

 private:
  [[nodiscard]] const std::string& name(int slot) const { return what_.parameters[slot].name; }

  void check_own_shape(int slot) const {
    const view& array = operands_[slot];
    if (array.rank == 0) refuse(what_, name(slot) + " must be a vector of evenly spaced elements");
    if (*std::min_element(array.shape, array.shape + array.rank) < 0)
      refuse(what_, name(slot) + " has the impossible shape " + extents::of(array).text());
  }

  [[nodiscard]] extents broadcast(uint32 slots) const {
    extents made;
    each_bit(slots, [&](int slot) {
      const view& array = operands_[slot];
      if (widen_shape(made.rank, made.each, array.rank, [&](int axis) { return array.shape[axis]; })) return;
      refuse(what_,
             name(slot) + " has shape " + extents::of(array).text() + ", which does not broadcast with " + made.text());
    });
    return made;
  }

  void expect_whole(uint32 slots, std::string_view subject) const {
    const extents own = broadcast(slots);
    if (std::equal(own.each, own.each + own.rank, whole_.each, whole_.each + whole_.rank)) return;
    refuse(what_, std::string(subject) + " has shape " + own.text() + "; expected " + whole_.text() +
                      ", the shape of the whole call");
  }

  /// Axes of one element do not count, so the reduced ones may be kept or dropped. Afterwards they are kept.
  void check_result(const item& one, uint32 reduced, const outlet& to) {
    check_ddof(what_, to);
    view& out = operands_[one.target];
    view kept = out;
    kept.rank = whole_.rank;
    extents wanted;
    int own = 0;
    bool fits = true;
    const auto skip_ones = [&] {
      while (own < out.rank && out.shape[own] == 1) ++own;
    };
    for (int axis = 0; axis < whole_.rank; ++axis) {
      const bool is_along = (reduced >> axis & 1) != 0;
      if (is_along && whole_.each[axis] == 0 && one.needs_elements && fate_ == results::own)
        refuse(what_, "the shape is " + whole_.text() + ", so the rows are empty; expected at least one element");
      kept.shape[axis] = is_along ? 1 : wanted.each[wanted.rank++] = whole_.each[axis];
      if (kept.shape[axis] == 1) continue;
      skip_ones();
      fits &= own < out.rank && out.shape[own] == kept.shape[axis];
      if (fits) kept.strides[axis] = out.strides[own++];
    }
    skip_ones();
    if (!fits || own < out.rank) {
      refuse(what_, name(one.target) + " has shape " + extents::of(out).text() + "; expected " + wanted.text() +
                        ", which is what those axes leave of " + whole_.text());
    }
    out = kept;
  }

  const description& what_;
  view* operands_;
  results fate_;
  uint32 arrays_ = 0;
  uint32 results_ = 0;  ///< the arrays that have an element for each row
  extents whole_;
  bool is_empty_ = false;
};

}  // namespace

extents extents::of(const view& array) {
  extents made;
  made.rank = array.rank;
  std::copy_n(array.shape, array.rank, made.each);
  return made;
}

std::string extents::text() const {
  int64 outermost_first[view::max_rank];
  std::reverse_copy(each, each + rank, outermost_first);
  return shape_text(outermost_first, rank);
}

uint32 extents::bits_of(const std::string& title, axis_list axes) const {
  if (axes.is_all()) return (uint32{1} << rank) - 1;
  uint32 bits = 0;
  for (int i = 0; i < axes.size(); ++i) {
    const int inner = axes[i] < 0 ? -1 - axes[i] : rank - 1 - axes[i];
    const bool exists = inner >= 0 && inner < rank;
    if (!exists || (bits >> inner & 1) != 0) {
      throw std::invalid_argument("warpfold::" + title + ": axis " + std::to_string(axes[i]) +
                                  (exists ? " is given twice" : " is out of range") + " for the shape " + text());
    }
    bits |= uint32{1} << inner;
  }
  return bits;
}

void check_matvec(const view& a, const view& b) {
  if (a.rank < 2 || b.rank != 1 || a.shape[0] != b.shape[0]) refuse_pair("matvec", a, b, "(m, n) and (n,)");
}

void check_outer(const view& a, const view& b) {
  if (a.rank != 1 || b.rank != 1) refuse_pair("outer", a, b, "two vectors");
}

void check_shaped(const description& what, view* operands, outlet* outlets, std::optional<stream> on, shaped_call& made,
                  shape_rules rules) {
  checker shapes(what, operands, rules);
  for (int i = 0; i < what.size(); ++i) made.reduced[i] = shapes.check_item(what.items[i], outlets);
  shapes.spread(made);
  made.operands = operands;
  made.outlets = outlets;
  for (int slot = 0; slot < what.slots(); ++slot) {
    const bool is_apart = (shapes.apart() >> slot & 1) != 0;
    if (!what.parameters[slot].is_in_memory() || (is_apart && rules.results == results::none)) continue;
    view& operand = operands[slot];
    check_memory(what, what.parameters[slot], operand);
    if (is_apart && operand.where.kind == location::memory::unknown) operand.where = gpu::locate(operand.data, on);
  }
  made.where = common_location(what, operands, on, shapes.apart());
  if (rules.results == results::none) return;
  for (int i = 0; i < what.size(); ++i) {
    const item& one = what.items[i];
    if (operands[one.target].shape[0] > 0) aliases_of(what, operands, one.target);
    if (one.reduces()) check_status(what, i, outlets[one.outlet], made.where, on);
  }
}

}  // namespace warpfold::call
