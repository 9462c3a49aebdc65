// Finding the overlaps, and refusing those that have no meaning.
#include "call/overlap.hpp"

#include <cstdlib>
#include <numeric>

#include "call/checks.hpp"

namespace warpfold::call {
namespace {

/// An array as pieces of `width` bytes, whose starts are some multiples of `period` bytes apart.
struct comb {
  /// A piece spans the first `inner` axes.
  comb(const view& array, int size, int inner) : width(size) {
    for (int axis = 0; axis < array.rank; ++axis) {
      const int64 step = array.shape[axis] == 1 ? 0 : std::abs(array.strides[axis]) * size;
      if (axis < inner) width += (array.shape[axis] - 1) * step;
      if (axis >= inner) period = std::gcd(period, step);
    }
  }

  int64 width;
  int64 period = 0;
};

/// Whether two operands may share a byte. Two columns of a matrix do not, nor do its left and right halves.
bool shares(const view& a, int a_size, const view& b, int b_size) {
  const byte_range left(a, a_size);
  const byte_range right(b, b_size);
  if (!left.meets(right)) return false;
  for (int a_inner = 0; a_inner < a.rank; ++a_inner) {
    for (int b_inner = 0; b_inner < b.rank; ++b_inner) {
      const comb ours(a, a_size, a_inner);
      const comb theirs(b, b_size, b_inner);
      const int64 period = std::gcd(ours.period, theirs.period);
      if (period == 0) continue;
      const int128 gap = ((right.begin - left.begin) % period + period) % period;
      if (gap >= ours.width && period - gap >= theirs.width) return false;
    }
  }
  return true;
}

/// Whether each axis steps over all the axes of shorter stride, so that no two elements are one.
bool is_nested(const view& array) {
  for (int axis = 0; axis < array.rank; ++axis) {
    const int64 step = std::abs(array.strides[axis]);
    int64 reach = 0;
    for (int other = 0; other < array.rank; ++other) {
      const int64 shorter = std::abs(array.strides[other]);
      if (other != axis && shorter <= step) reach += (array.shape[other] - 1) * shorter;
    }
    if (step <= reach && array.shape[axis] > 1) return false;
  }
  return true;
}

/// A result or a status.
struct written_place {
  int item;
  const char* part;
  const void* data;
  int size;
};

/// The slots whose scalar a reduction writes.
uint32 scalars_at(const description& what, const view* operands, const written_place& place, int64 count) {
  const view out(place.data, 1, {});
  uint32 found = 0;
  for (int slot = 0; slot < what.slots(); ++slot) {
    const parameter& other = what.parameters[slot];
    if (!other.is_in_memory() || (other.is_array() && count == 0)) continue;
    if (!shares(operands[slot], other.type->size, out, place.size)) continue;
    if (other.is_array()) {
      refuse(what, outlet_name(what, place.item, place.part) + " lies in " + other.name +
                       "; expected a place apart from the arrays");
    }
    found |= uint32{1} << slot;
  }
  return found;
}

void check_results(const description& what, const view* operands, const outlet* outlets, int64 count, hazards& found) {
  written_place places[2 * max_sums];
  int known = 0;
  for (int i = 0; i < what.size(); ++i) {
    if (!what.items[i].reduces()) continue;
    const outlet& to = outlets[what.items[i].outlet];
    if (to.has_out) places[known++] = {i, "out", to.out.data(), what.items[i].root.type->size};
    if (to.status != nullptr) places[known++] = {i, "status", to.status, sizeof(status)};
  }
  for (const written_place* place = places; place != places + known; ++place) {
    for (const written_place* other = places; other != place; ++other) {
      if (!byte_range(place->data, place->size).meets({other->data, other->size})) continue;
      refuse(what, outlet_name(what, place->item, place->part) + " overlaps " +
                       outlet_name(what, other->item, other->part) + "; expected a place of its own");
    }
    const uint32 scalars = scalars_at(what, operands, *place, count);
    for (int later = place->item + 1; later < what.size(); ++later) {
      if ((what.items[later].reads & scalars) != 0) found.awaits[later] |= 1 << place->item;
    }
  }
}

}  // namespace

uint32 aliases_of(const description& what, const view* operands, int target) {
  const parameter& written = what.parameters[target];
  const view& out = operands[target];
  if (!is_nested(out)) {
    refuse(what, written.name + (out.rank == 1 ? " has stride 0" : " overlaps itself") +
                     "; expected a place for each element");
  }
  uint32 found = 0;
  for (int slot = 0; slot < what.slots(); ++slot) {
    const parameter& other = what.parameters[slot];
    const view& in = operands[slot];
    if (!other.is_in_memory() || in.shape[0] == 0) continue;
    if (other.is_array() && other.type->size == written.type->size && in.is_same_as(out)) {
      found |= uint32{1} << slot;
    } else if (shares(in, other.type->size, out, written.type->size)) {
      refuse(what, written.name + (other.is_array() ? " partly overlaps " + other.name +
                                                          "; expected the same array or a separate one"
                                                    : " holds " + other.name + "; expected a scalar apart from it"));
    }
  }
  return found;
}

hazards check_overlap(const description& what, const view* operands, const outlet* outlets, int64 count) {
  hazards found{};
  for (int i = 0; i < what.size() && count > 0; ++i) {
    if (what.items[i].reduces()) continue;
    const uint32 aliases = aliases_of(what, operands, what.items[i].target);
    for (int earlier = 0; earlier < i; ++earlier) {
      if (what.items[earlier].reads_twice && (what.items[earlier].reads & aliases) != 0)
        found.overwrites[i] |= 1 << earlier;
    }
  }
  // A lone reduction writes only when it has read everything.
  if (what.size() > 1) check_results(what, operands, outlets, count, found);
  return found;
}

}  // namespace warpfold::call
