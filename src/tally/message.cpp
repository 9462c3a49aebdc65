// Laying out a message.
#include "tally/message.hpp"

#include "call/shapes.hpp"

namespace warpfold::tally {
namespace {

/// Past this many rows, a second sum for each would cost more than it saves.
constexpr int64 most_enclosed_rows = 256;
/// MPI counts in an int.
constexpr int64 most_words = INT32_MAX;

}  // namespace

message::message(const call::description& what, const call::view* operands, const call::outlet* outlets,
                 bool may_enclose) {
  uint32 hash = 0;
  for (int i = 0; i < what.size(); ++i) {
    const call::item& one = what.items[i];
    if (!one.reduces()) continue;
    const call::node& reduce = one.root.arguments[1];
    const call::view& target = operands[one.target];
    entry& made =
        items_[i] = {1, word_count_, one.picks ? peak_count_ : -1, 1, layout_of(reduce.arguments[1].type), false};
    for (int axis = 0; axis < target.rank; ++axis) {
      made.rows = static_cast<int64>(std::clamp<int128>(int128{made.rows} * target.shape[axis], 0, most_words));
      if (target.shape[axis] != 1) hash = mixed(hash, target.shape[axis]);
    }
    made.encloses = may_enclose && one.reads_twice && one.sums == 1 && made.rows <= most_enclosed_rows;
    if (!one.picks) made.pitch += int64{made.encloses ? 2 : one.sums} * made.layout.size();
    word_count_ += made.rows * made.pitch;
    if (one.picks) peak_count_ += made.rows;
    for (const char letter : reduce.operation + reduce.type->name + reduce.arguments[1].type->name)
      hash = mixed(hash, letter);
    hash = mixed(hash, outlets[one.outlet].ddof);
  }
  signature_ = hash;
}

void message::check(const call::description& what) const {
  if (what.stores() || what.ordered)
    call::refuse(what, "a call over several ranks takes only reductions, and neither argmin nor argmax");
  if (size() > most_words) call::refuse(what, "the results need a message of more than 16 GiB; expected fewer rows");
}

exact::tally message::tally_of(int item, int64* words) const {
  const entry& one = items_[item];
  uint64* peaks = one.first_peak < 0 ? nullptr : reinterpret_cast<uint64*>(words + word_count_ + one.first_peak);
  return {words + one.first, words + one.first + 1, peaks, one.pitch, one.layout};
}

}  // namespace warpfold::tally
