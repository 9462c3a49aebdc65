// Broadcasting, and merging axes.
#include "dispatch/layout.hpp"

#include <algorithm>
#include <numeric>

#include "call/shapes.hpp"
#include "warpfold/exact/format.hpp"

namespace warpfold::dispatch {

std::string shape_text(const argument& array) { return call::shape_text(array.shape, array.rank); }

bool layout::include(const argument& array) {
  return call::widen_shape(rank_, extents_, array.rank, [&](int axis) { return array.extent(axis); });
}

bool layout::count_elements() {
  for (int axis = 0; axis < rank_; ++axis)
    count_ = static_cast<int64>(std::min<int128>(int128{count_} * extents_[axis], max_length + 1));
  return count_ <= max_length;
}

void layout::follow(const argument* leader) {
  std::iota(order_, order_ + rank_, uint8{0});
  if (leader == nullptr || rank_ < 2) return;
  // An axis without a stride says nothing of the order, and goes outermost.
  const auto key = [&](int axis) { return std::pair(exact::absolute(leader->stride(axis)) - 1, axis); };
  for (uint8* next = order_; next != order_ + rank_; ++next)
    std::iter_swap(next, std::min_element(next, order_ + rank_, [&](int a, int b) { return key(a) < key(b); }));
}

uint64 layout::covered_by(const argument& array) const {
  uint64 axes = 0;
  for (int axis = 0; axis < array.rank; ++axis) axes |= uint64{array.extent(axis) == extents_[axis] ? 1U : 0U} << axis;
  return axes;
}

bool layout::lay(const argument& array, call::view& made) const {
  made.data = array.data;
  made.where = array.where;
  made.shape[0] = count_;
  made.strides[0] = 1;
  int last = -1;
  for (int i = 0; i < rank_ && count_ > 0; ++i) {
    const int64 extent = extents_[order_[i]];
    const int64 stride = array.stride(order_[i]);
    if (extent == 1) continue;
    if (last >= 0 && int128{made.shape[last]} * made.strides[last] == stride) {
      made.shape[last] *= extent;
      continue;
    }
    if (++last == call::view::max_rank) return false;
    made.shape[last] = extent;
    made.strides[last] = stride;
  }
  made.rank = std::max(last + 1, 1);
  return true;
}

std::string layout::text() const {
  int64 shape[max_axes];
  std::reverse_copy(extents_, extents_ + rank_, shape);
  return call::shape_text(shape, rank_);
}

void layout::describe(int64* shape, int64* strides) const {
  int64 stride = 1;
  for (int i = 0; i < rank_; ++i) {
    const int outer_first = rank_ - 1 - order_[i];
    shape[outer_first] = extents_[order_[i]];
    strides[outer_first] = stride;
    if (count_ > 0) stride *= shape[outer_first];
  }
}

}  // namespace warpfold::dispatch
