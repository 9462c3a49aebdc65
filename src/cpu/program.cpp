// Walks a call's items over blocks and threads.
#include "cpu/program.hpp"

#include <algorithm>
#include <cstring>
#include <memory>
#include <mutex>

#include "cpu/threads.hpp"
#include "warpfold/ops/sums.hpp"

namespace warpfold::cpu {
namespace {

/// The reduction whose fold has the most to compute, or −1.
int busiest_item(const call::description& what, call::pass items) {
  int busiest = -1;
  int most = 0;
  for (int item = items.begin; item < items.end; ++item) {
    const int work = item == items.borrower ? 0 : what.items[item].sums + (what.items[item].reads_twice ? 1 : 0);
    if (work > most) busiest = item;
    most = std::max(most, work);
  }
  return busiest;
}

/// The first few of a call's contiguous arrays, from an index on.
lookahead arrays_from(const call::description& what, const call::view* operands, int64 index) {
  lookahead found{};
  for (int slot = 0; slot < what.slots() && found.arrays < lookahead::most; ++slot) {
    if (!what.parameters[slot].is_array() || !operands[slot].is_contiguous()) continue;
    const int size = what.parameters[slot].type->size;
    const char* start = static_cast<const char*>(operands[slot].data) + index * size;
    if (std::count(found.starts, found.starts + found.arrays, start) > 0) continue;
    found.sizes[found.arrays] = size;
    found.starts[found.arrays++] = start;
  }
  return found;
}

}  // namespace

/// One thread's buffers, with the invariants of some items in place. Most calls' fit on the stack.
class program::workspace {
 public:
  workspace(const program& owner, const call::checked_call& call, call::pass items, int64 block) {
    const int wanted = owner.invariants_ + owner.spare_buffers_;
    if (wanted > static_cast<int>(std::size(few_)))
      many_.reset(new buffer[wanted]);  // NOLINT(modernize-make-unique): it would zero them
    buffer* first = many_ ? many_.get() : few_;
    frame = {call.operands, first, first + owner.invariants_};
    for (int item = items.begin; item < items.end && owner.invariants_ > 0; ++item) {
      owner.each_expression(item,
                            [&](const expression& part) { part.fill_invariants(frame, std::min(block, call.count)); });
    }
  }

  cpu::frame frame{};

 private:
  buffer few_[8];
  std::unique_ptr<buffer[]> many_;
};

template <class Use>
void program::each_expression(int item, const Use& use) const {
  what_.items[item].reduces() ? reductions_[places_[item]].each_expression(use) : use(stores_[places_[item]].value);
}

program::program(const call::description& what) : what_(what) {
  int widest = 1;
  for (int i = 0; i < what.size(); ++i) {
    const call::node& root = what.items[i].root;
    if (what.items[i].reduces()) {
      places_.push_back(what.items[i].outlet);
      direct_ &= reductions_.emplace_back(root, invariants_).is_direct();
    } else {
      places_.push_back(static_cast<int>(stores_.size()));
      stores_.push_back(
          {expression::of(root.arguments[0], invariants_), expression::of(root.arguments[1], invariants_)});
      direct_ &= stores_.back().value.is_direct();
    }
    each_expression(i, [&](const expression& part) {
      widest = std::max(widest, part.widest());
      spare_buffers_ = std::max(spare_buffers_, reduction::own_buffers + part.buffers());
    });
  }
  buffered_block_ = tuning::buffer_bytes / widest;
  for (const call::parameter& parameter : what.parameters)
    bytes_per_element_ += parameter.is_array() ? parameter.type->size : 0;
}

int64 program::block_size(const call::checked_call& call, call::pass items) const {
  bool direct = direct_;
  for (int slot = 0; slot < what_.slots(); ++slot) direct &= call.operands[slot].is_contiguous();
  return !direct ? buffered_block_ : items.end - items.begin == 1 ? tuning::direct_block : tuning::shared_block;
}

/// Calls `visit(total, frame, first, count)` for each block. Each thread starts from a copy of `total`.
template <class Total, class Visit, class Merge>
void program::sweep(const call::checked_call& call, call::pass items, Total& total, const Visit& visit,
                    const Merge& merge) const {
  const int64 size = block_size(call, items);
  const auto on_pieces = [&](Total& into, const auto& each_piece) {
    const workspace own(*this, call, items, size);
    each_piece([&](int64 begin, int64 end) {
      for (int64 first = begin; first < end; first += size) visit(into, own.frame, first, std::min(size, end - first));
    });
  };
  const int64 bytes = call.count * bytes_per_element_;
  const int threads = team_size(bytes);
  if (threads == 1) return on_pieces(total, [&](const auto& use) { use(0, call.count); });

  const Total start = total;
  std::mutex merging;
  share_out(threads, call.count, bytes, [&](const auto& each_piece) {
    Total part = start;
    on_pieces(part, each_piece);
    const std::scoped_lock lock(merging);
    merge(total, part);
  });
}

/// Values from before a store would make a poor centre.
void program::start(const call::checked_call& call, call::pass items, totals& all) const {
  bool stored = false;
  for (int item = items.begin; item < items.end; ++item) {
    stored |= !what_.items[item].reduces();
    if (!what_.items[item].reduces()) continue;
    const reduction& one = reductions_[places_[item]];
    running& own = all[places_[item]] = {{}, 0, 0, call.count < one.fold.rough_limit};
    if (one.fold.choose_centre == nullptr || stored || call.count == 0) continue;
    const workspace samples(*this, call, {item, item + 1}, ops::max_samples);
    own.centre = one.choose_centre(what_, samples.frame, call.count);
  }
}

void program::run_item(int item, totals& into, const frame& in, block elements) const {
  const int place = places_[item];
  if (!what_.items[item].reduces()) {
    stores_[place].value.store(stores_[place].target, in, elements.first, elements.count);
    return;
  }
  const reduction& one = reductions_[place];
  running& own = into[place];
  elements.centre = own.centre;
  const int64 kept = one.gather_kept(in, elements);
  if (kept > 0) (own.rough ? one.fold.fold_roughly : one.fold.fold)(own.state, elements);
  own.kept += kept;
}

void program::first_pass(const call::checked_call& call, call::pass items, totals& all) const {
  const bool from_memory =
      call.count * bytes_per_element_ >= tuning::prefetch_from_bytes && block_size(call, items) < tuning::split_from;
  const int busiest = from_memory ? busiest_item(what_, items) : -1;
  const auto visit = [&](totals& into, const frame& in, int64 first, int64 count) {
    for (int item = items.begin; item < items.end; ++item) {
      if (item == busiest) {
        const lookahead ahead = arrays_from(what_, call.operands, first + count);
        run_item(item, into, in, {{}, first, count, 0, &ahead});
      } else if (item != items.borrower) {
        run_item(item, into, in, {{}, first, count, 0});
      }
    }
  };
  sweep(call, items, all, visit, [&](totals& into, const totals& part) {
    for (int item = items.begin; item < items.end; ++item) {
      const int place = what_.items[item].outlet;
      if (place < 0) continue;
      reductions_[place].fold.merge(into[place].state, part[place].state);
      into[place].kept += part[place].kept;
    }
  });
  if (items.lender < 0) return;
  const running& lender = all[places_[items.lender]];
  running& borrower = all[places_[items.borrower]];
  borrower = {reductions_[places_[items.lender]].fold.plain_sum(lender.state, lender.centre, lender.kept), lender.kept,
              0, lender.rough};
}

program::exact_sums program::sum_exactly(const call::checked_call& call, int item, int first, int end) const {
  const reduction& one = reductions_[places_[item]];
  const auto add = [&](exact_sums& sums, const frame& in, int64 begin, int64 count) {
    block elements{{}, begin, count, 0};
    const int64 kept = one.gather_kept(in, elements);
    if (kept > 0) one.fold.add_exactly(sums.each, first, end, elements);
    sums.kept += kept;
  };
  exact_sums found{};
  sweep(call, {item, item + 1}, found, add, [&](exact_sums& sums, const exact_sums& part) {
    for (int term = first; term < end; ++term) sums.each[term].merge(part.each[term]);
    sums.kept += part.kept;
  });
  return found;
}

/// Reads the elements again for as long as the result is not proved.
status program::finish(const call::checked_call& call, int item, totals& all) const {
  const call::pass alone{item, item + 1};
  const reduction& one = reductions_[places_[item]];
  running& own = all[places_[item]];
  call::outlet& to = call.outlets[places_[item]];
  const ops::setting setting{own.kept, to.ddof};
  ending_loops::verdict verdict = one.ending.finish(own.state, setting, &to.bits);
  if (!verdict.proved && own.rough) {
    own = {{}, 0, own.centre, false};
    first_pass(call, alone, all);
    verdict = one.ending.finish(own.state, setting, &to.bits);
  }

  exact_sum sums[ops::max_terms];
  for (int term = 0; !verdict.proved; ++term) {
    sums[term] = sum_exactly(call, item, term, term + 1).each[term];
    verdict = one.ending.from_exact_sums(term + 1, sums, own.state, setting, &to.bits);
  }
  return verdict.status;
}

void program::store(const call::checked_call& call, int64 first) const {
  const int64 size = block_size(call, {0, 1});
  const workspace own(*this, call, {0, 1}, size);
  for (const int64 end = first + call.count; first < end; first += size)
    stores_[0].value.store(stores_[0].target, own.frame, first, std::min(size, end - first));
}

/// A second pass is quicker here than an exact sum, so no pass has a keeper.
call::outcomes program::run(const call::checked_call& call) const {
  const rounding_scope scope(rounding::nearest);
  call::outcomes found{};
  for (call::pass items{}; items.end < what_.size();) {
    items = next_pass(what_, call, items.end, false);
    totals all;
    start(call, items, all);
    first_pass(call, items, all);
    for (int item = items.begin; item < items.end; ++item) {
      if (what_.items[item].reduces()) found.each[places_[item]] = finish(call, item, all);
    }
    // Only now, since a result may land on a scalar that another reduction reads again.
    for (int item = items.begin; item < items.end; ++item) {
      if (!what_.items[item].reduces()) continue;
      const call::outlet& to = call.outlets[places_[item]];
      if (to.has_out) std::memcpy(to.out.data(), &to.bits, what_.items[item].root.type->size);
      if (to.status != nullptr) *to.status = found.each[places_[item]];
    }
  }
  return found;
}

}  // namespace warpfold::cpu
