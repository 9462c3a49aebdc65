// Shares a norm's rows, or the chunks of a long one, among threads.
#include "cpu/row_norm.hpp"

#include "cpu/threads.hpp"

namespace warpfold::cpu {
namespace {

using role = call::node::role;

const call::node* norm_in(const call::node& tree) {
  if (tree.kind == role::normalised) return &tree;
  for (const call::node& argument : tree.arguments) {
    if (const call::node* found = norm_in(argument)) return found;
  }
  return nullptr;
}

call::node with_buffer_for_norm(call::node tree, int slot) {
  if (tree.kind == role::normalised) return {role::operand, tree.type, "", slot, {}};
  for (call::node& argument : tree.arguments) argument = with_buffer_for_norm(argument, slot);
  return tree;
}

}  // namespace

row_norm::row_norm(const call::description& what, const call::item& item) : row_norm(what, item, *norm_in(item.root)) {}

row_norm::row_norm(const call::description& what, const call::item& item, const call::node& norm)
    : what_(what),
      item_(item),
      size_(norm.type->size),
      loops_(find_norm(norm.operation, norm.type)),
      values_(part::into_buffer(norm.arguments[0], *norm.type, item.axes)),
      rest_(with_buffer_for_norm(item.root, item.axes)) {}

/// One thread's buffer. An index counts the elements of all the rows.
class row_norm::worker {
 public:
  worker(const row_norm& owner, const row_views& all) : owner_(owner), views_(all) {}

  void* fill(int64 first, int64 count) {
    owner_.values_->store(views_.lend(owner_.item_.axes, buffer_, first, owner_.size_).of(count), first);
    return buffer_;
  }

  /// Of the elements that were last filled in.
  void store(int64 first, int64 count) const { owner_.rest_->store(views_.of(count), first); }

 private:
  alignas(64) unsigned char buffer_[2 * ops::max_chunk_bytes];  ///< 16-bit values come as floats
  const row_norm& owner_;
  row_views views_;
};

void row_norm::run(const call::shaped_call& call, const call::arrangement& rows) const {
  const int64 length = rows.along.count;
  const int64 count = length * rows.across.count;
  if (count == 0) return;
  const auto epsilon = call::immediate_in<double>(call.operands[item_.epsilon]);
  const row_views all = row_views(what_, call, rows).add(rows.along).add(rows.across);
  const int64 chunk = ops::chunk_length(length, item_.value_size);
  const int64 chunks = divide_up(length, chunk);
  constexpr int64 bytes_per_element = 16;  // as much work as moving so many

  if (chunks == 1) {
    const int64 group = std::max<int64>(1, tuning::norm_group_bytes / size_ / length);
    each_range(rows.across.count, count * bytes_per_element, [&](int64 begin, int64 end) {
      worker own(*this, all);
      for (int64 row = begin; row < end; row += group) {
        const int64 here = std::min(group, end - row);
        loops_.normalise(own.fill(row * length, here * length), here, static_cast<int>(length), epsilon);
        own.store(row * length, here * length);
      }
    });
    return;
  }

  // A few long rows take turns, and each has all the threads. Otherwise a row is read again from its thread's cache.
  const bool are_few = rows.across.count < int64{4} * team_size(length * bytes_per_element);
  each_range(rows.across.count, are_few ? 0 : count * bytes_per_element, [&](int64 first_row, int64 end_row) {
    std::vector<ops::summary> each(chunks);
    for (int64 row = first_row; row < end_row; ++row) {
      const auto each_chunk = [&](const auto& use) {
        each_range(chunks, are_few ? length * bytes_per_element : 0, [&](int64 begin, int64 end) {
          worker own(*this, all);
          for (int64 i = begin; i < end; ++i)
            use(own, i, row * length + i * chunk, static_cast<int>(std::min(chunk, length - i * chunk)));
        });
      };
      each_chunk([&](worker& own, int64 i, int64 first, int here) {
        each[i] = loops_.summarise(own.fill(first, here), here);
      });
      for (int64 gap = 1; gap < chunks; gap *= 2) {
        for (int64 i = 0; i + gap < chunks; i += 2 * gap) each[i] = loops_.merge(each[i], each[i + gap]);
      }
      each_chunk([&](worker& own, int64 /*i*/, int64 first, int here) {
        loops_.rescale(own.fill(first, here), here, each[0], epsilon);
        own.store(first, here);
      });
    }
  });
}

}  // namespace warpfold::cpu
