// Sorting and merging axes.
#include "call/arrangement.hpp"

#include <algorithm>
#include <cstdlib>

#include "warpfold/exact/format.hpp"

namespace warpfold::call {
namespace {

/// A stride's place in the order of memory. An axis without one says nothing of that, and goes last.
uint64 rank_of(int64 stride) { return exact::absolute(stride) - 1; }

/// The array that has the most elements of its own.
int largest_array(const shaped_call& call, uint32 slots) {
  int largest = -1;
  int64 most = -1;
  each_bit(slots, [&](int slot) {
    int64 own = 1;
    for (int axis = 0; axis < call.shape.rank; ++axis) own *= call.strides[slot][axis] != 0 ? call.shape.each[axis] : 1;
    if (own > most) largest = slot;
    most = std::max(most, own);
  });
  return largest;
}

void add_axis(walk& to, const shaped_call& call, uint32 arrays, int axis) {
  const int64 extent = call.shape.each[axis];
  to.count *= extent;
  bool merges = to.rank > 0;
  each_bit(merges ? arrays : 0, [&](int slot) {
    const walk::axis& last = to.axes[to.rank - 1];
    merges &= int128{last.extent} * last.strides[slot] == call.strides[slot][axis];
  });
  if (merges) {
    to.axes[to.rank - 1].extent *= extent;
    return;
  }
  walk::axis& made = to.axes[to.rank++];
  made.extent = extent;
  each_bit(arrays, [&](int slot) { made.strides[slot] = call.strides[slot][axis]; });
}

/// A walk of one element or none has one axis, which goes nowhere.
void close(walk& one, uint32 arrays) {
  if (one.count > 1) return;
  one.rank = 1;
  one.axes[0].extent = one.count;
  each_bit(arrays, [&](int slot) { one.axes[0].strides[slot] = 0; });
}

/// The `chosen` axes, in the order of a leader's memory, or without one the last fastest.
void fill(walk& made, const shaped_call& call, uint32 arrays, uint32 chosen, int leader) {
  made.rank = 0;
  made.count = 1;
  while (chosen != 0) {
    int next = __builtin_ctz(chosen);
    each_bit(leader < 0 ? 0 : chosen, [&](int axis) {
      if (rank_of(call.strides[leader][axis]) < rank_of(call.strides[leader][next])) next = axis;
    });
    add_axis(made, call, arrays, next);
    chosen &= ~(uint32{1} << next);
  }
  close(made, arrays);
}

}  // namespace

int64 walk::offset(int slot, int64 index) const {
  int64 found = 0;
  for (int i = 0; i + 1 < rank; index /= axes[i++].extent) found += index % axes[i].extent * axes[i].strides[slot];
  return found + index * axes[rank - 1].strides[slot];
}

arrangement::arrangement(const description& what, const shaped_call& call, int item, uint32 slots) {
  const call::item& one = what.items[item];
  each_bit(slots, [&](int slot) { arrays |= what.parameters[slot].is_array() ? uint32{1} << slot : 0; });
  leader = one.reduces() ? largest_array(call, one.row_reads & arrays) : one.target;
  const uint32 all = (uint32{1} << call.shape.rank) - 1;
  if (one.axes >= 0) {
    // An index counts in the order of the axes, and so do a norm's chunks.
    fill(along, call, arrays, call.reduced[item], one.reduces() && !one.ordered ? leader : -1);
    fill(across, call, arrays, all & ~call.reduced[item], leader);
    return;
  }
  fill(along, call, arrays, all, leader);
  across.rank = along.rank - 1;
  std::copy_n(along.axes + 1, across.rank, across.axes);
  across.count = across.rank == 0 ? 1 : along.count / along.axes[0].extent;
  along.rank = 1;
  along.count = along.axes[0].extent;
  close(across, arrays);
}

arrangement arrangement::in_order(const description& what, const shaped_call& call, int item) {
  arrangement made(what, call, item, what.items[item].reads | uint32{1} << what.items[item].target);
  fill(made.across, call, made.arrays, ((uint32{1} << call.shape.rank) - 1) & ~call.reduced[item], -1);
  return made;
}

bool arrangement::lies_across(int slot) const {
  return along.axes[0].strides[slot] != 0 &&
         rank_of(across.axes[0].strides[slot]) < rank_of(along.axes[0].strides[slot]);
}

bool arrangement::find_transposed() {
  for (uint32 left = arrays; left != 0; left &= left - 1) {
    const int slot = __builtin_ctz(left);
    walk::axis* fastest = std::min_element(across.axes, across.axes + across.rank, [&](const auto& a, const auto& b) {
      return rank_of(a.strides[slot]) < rank_of(b.strides[slot]);
    });
    if (std::abs(along.axes[0].strides[slot]) <= 1 || std::abs(fastest->strides[slot]) != 1) continue;
    std::swap(across.axes[0], *fastest);
    return true;
  }
  return false;
}

}  // namespace warpfold::call
