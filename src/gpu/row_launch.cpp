// Fills the arguments of the kernels for arrays with axes, and starts them.
#include "gpu/row_launch.hpp"

#include "gpu/kernel_launch.hpp"
#include "gpu/loaded_kernel.hpp"

namespace warpfold::gpu {
namespace {

uint32 slots_of(const call::description& what, int begin, int end) {
  uint32 slots = 0;
  for (int i = begin; i < end; ++i) slots |= what.items[i].reads | uint32{1} << what.items[i].target;
  return slots;
}

}  // namespace

row_launch::row_launch(call::plan& work, const call::shaped_call& call, context& current, cudaStream_t stream, int item,
                       int begin, int end)
    : work_(work),
      call_(call),
      context_(current),
      stream_(stream),
      item_(item),
      is_alone_(end - begin == 1),
      rows_(work.what, call, item, slots_of(work.what, begin, end)) {
  static_cast<row_header&>(args_) = {};
  args_.skipped = static_cast<uint16>(~((1U << end) - (1U << begin)));
}

row_launch::row_launch(call::plan& work, const call::shaped_call& call, context& current, cudaStream_t stream, int item,
                       const exact::tally& tally)
    : row_launch(work, call, current, stream, item, item, item + 1) {
  rows_ = call::arrangement::in_order(work.what, call, item);
  tally_ = tally;
}

void row_launch::fill_slots() {
  const call::description& what = work_.what;
  args_.rows = rows_.across.count;
  args_.length = rows_.along.count;
  args_.run = rows_.across.axes[0].extent;
  args_.further_along = static_cast<uint8>(rows_.along.rank - 1);
  args_.further_across = static_cast<uint8>(rows_.across.rank - 1);

  auto* next = reinterpret_cast<char*>(&args_.operands[what.slots()]);
  const auto append = [&](const auto& value) {
    std::memcpy(next, &value, sizeof(value));
    next += sizeof(value);
  };
  const auto stride = [&](const call::walk& axes, int axis, int slot) {
    return (rows_.arrays >> slot & 1) != 0 ? axes.axes[axis].strides[slot] : 0;
  };
  for (int slot = 0; slot < what.slots(); ++slot) {
    fill_slot(args_.operands[slot], what.parameters[slot], call_.operands[slot], stride(rows_.along, 0, slot));
    append(stride(rows_.across, 0, slot));
  }
  for (const call::walk* axes : {&rows_.along, &rows_.across}) {
    int64 period = 1;
    for (int axis = 1; axis < axes->rank; ++axis) {
      const int64 inner = axes->axes[axis - 1].extent;
      append(jump::every(period *= inner, 1));
      for (int slot = 0; slot < what.slots(); ++slot)
        append(stride(*axes, axis, slot) - inner * stride(*axes, axis - 1, slot));
    }
  }
}

row_problem row_launch::problem() const {
  // As the kernel counts it. One for stores also has the code of those that it skips.
  const call::description& what = work_.what;
  const call::item& own = what.items[item_];
  uint32 slots = own.reduces() ? own.row_reads : slots_of(what, item_, item_ + 1);
  for (int i = 0; i < what.size() && !own.reduces(); ++i)
    slots |= what.items[i].axes < 0 ? slots_of(what, i, i + 1) : 0;
  const bool has_neighbours = rows_.along.rank == 1 && rows_.along.axes[0].strides[rows_.leader] == 1;
  row_problem job{rows_.across.count,
                  rows_.along.count,
                  rows_.across.axes[0].extent,
                  std::max(what.widest_of(slots), own.value_size),
                  has_neighbours,
                  context_.multiprocessors};
  job.layout = layout_along(job);
  return job;
}

/// The arrays that are read or written element by element.
uint32 row_launch::walked() const {
  const call::item& own = work_.what.items[item_];
  return own.reduces() ? rows_.arrays & own.row_reads : rows_.arrays;
}

/// A number that a power of two divides only if it divides where each run on the first axis of a walk starts.
uint64 row_launch::grain_of(int slot, const call::walk& on) const {
  uint64 grain = reinterpret_cast<uint64>(call_.operands[slot].data) / work_.what.parameters[slot].type->size;
  for (const call::walk* axes : {&rows_.along, &rows_.across}) {
    for (int axis = axes == &on ? 1 : 0; axis < axes->rank; ++axis) grain |= axes->axes[axis].strides[slot];
  }
  return grain;
}

/// Whether each array that is contiguous on that axis is whole, aligned packets there.
bool row_launch::has_vectors(const call::walk& on, int width) const {
  auto grain = static_cast<uint64>(on.axes[0].extent);
  call::each_bit(walked(), [&](int slot) { grain |= on.axes[0].strides[slot] == 1 ? grain_of(slot, on) : 0; });
  return grain % width == 0 && on.axes[0].strides[rows_.leader] == 1;
}

row_layout row_launch::layout_along(const row_problem& job) const {
  const bool may_repeat = work_.what.items[item_].axes < 0;
  bool contiguous = job.has_neighbours;
  call::each_bit(walked(), [&](int slot) {
    const int64 stride = rows_.along.axes[0].strides[slot];
    contiguous &= stride == 1 || (stride == 0 && may_repeat);
  });
  if (contiguous && has_vectors(rows_.along, packet_width(job.widest))) return row_layout::dense;
  const bool is_even = rows_.along.rank == 1 && rows_.across.rank == 1;
  return is_even && job.length >= 1 && job.length <= max_thin ? row_layout::thin : row_layout::any;
}

/// Given that the call is packed.
bool row_launch::is_dense_across() const {
  const int first = work_.what.items[item_].first_array;
  bool dense = true;
  call::each_bit(walked(), [&](int slot) { dense &= rows_.across.axes[0].strides[slot] == (slot == first ? 1 : 0); });
  return dense;
}

int row_launch::skew() const {
  const int sector = sector_bytes / work_.what.parameters[rows_.leader].type->size;
  const bool is_worth_it = rows_.along.axes[0].strides[rows_.leader] == 1 && rows_.along.count >= int64{8} * sector;
  return is_worth_it && grain_of(rows_.leader, rows_.along) % sector != 0 ? sector : 0;
}

void row_launch::start(const row_shape& grid, row_phase phase, int shared_bytes, int64 helpers, int64 cluster) {
  if (grid.blocks > INT32_MAX) call::refuse(work_.what, "the call has too many rows for one launch; split it");
  const loaded_kernel& kernel = kernel_for(work_, context_, {grid.loop, item_, layout_});
  args_.phase = phase;
  args_.team_shift = static_cast<uint8>(grid.team_shift);
  args_.chunk = grid.chunk;
  args_.chunks = static_cast<uint32>(grid.chunks);
  args_.tiles = static_cast<uint32>(grid.tiles);
  args_.rounds = static_cast<uint8>(grid.rounds);

  CUlaunchAttribute attributes[] = {early_start(), cluster_size(static_cast<unsigned>(cluster)), cluster_policy()};
  const unsigned wanted = !kernel.has_hopper_features ? 0 : cluster > 1 ? 3 : 1;
  const CUlaunchConfig config{static_cast<unsigned>(grid.blocks),
                              static_cast<unsigned>(helpers),
                              1,
                              row_threads,
                              1,
                              1,
                              static_cast<unsigned>(shared_bytes),
                              stream_,
                              attributes,
                              wanted};
  void* parameters[] = {&args_, &tally_};  // the driver reads as many as the kernel has
  check(WARPFOLD_DRIVER(cuLaunchKernelEx)(&config, kernel.function, parameters, nullptr), "the kernel launch");
}

void row_launch::reduce(status* outcome) {
  if (rows_.across.count == 0) return;
  fill_slots();
  const call::item& own = work_.what.items[item_];
  args_.status = outcome;
  args_.ddof = call_.outlets[own.outlet].ddof;
  row_problem job = problem();
  args_.packed = job.is_packed();
  const bool across = rows_.lies_across(rows_.leader) && job.run * job.length >= tuning::least_tile;
  if (across) {
    const auto has_packets = [&](row_layout layout) {
      return has_vectors(rows_.across, column_width(layout, job.widest, own.state_bytes));
    };
    job.layout = has_packets(row_layout::dense) && is_dense_across() ? row_layout::dense : row_layout::any;
    args_.packed_across = has_packets(job.layout);
  }
  layout_ = job.layout;
  const row_shape grid = across ? shape_for_columns(job, own.state_bytes) : shape_for_rows(job, own.limbs > 0);
  grid.chunks == 1 ? start(grid, row_phase::whole) : reduce_in_chunks(job, grid);
}

void row_launch::reduce_in_chunks(const row_problem& job, const row_shape& grid) {
  const call::item& own = work_.what.items[item_];
  // Several blocks share a hard row only if its ledger is small beside it.
  const int64 words = own.limbs > 0 ? ledger_words(own.sums, own.limbs) : 0;
  const int64 row_bytes = job.length * job.widest;
  const int64 wanted = words > 0 && row_bytes >= 4096 * words ? row_bytes / tuning::least_chunk_bytes : 1;
  const row_shape last = shape_to_finish(job, grid.chunks, wanted);
  const int64 helpers =
      std::max<int64>(1, std::min(wanted, tuning::split_to_blocks * job.multiprocessors / last.blocks));
  args_.ledger_words = helpers > 1 ? job.rows * words : 0;
  const int64 ledger_bytes = args_.ledger_words * 8;
  const temporary memory(context_.temporaries.handle(context_.device), stream_,
                         ledger_bytes + job.rows * grid.chunks * own.state_bytes);
  args_.ledgers = reinterpret_cast<uint64*>(memory.data());
  args_.partials = args_.combined = memory.data() + ledger_bytes;
  args_.written = static_cast<uint32>(grid.chunks);
  start(grid, row_phase::partial);
  if (grid.loop != last.loop) layout_ = row_layout::any;
  start(last, row_phase::finish, 0, helpers);
}

void row_launch::add_to_tally() {
  if (rows_.across.count == 0 || rows_.along.count == 0) return;
  fill_slots();
  row_problem job = problem();
  layout_ = job.layout = job.layout == row_layout::thin ? row_layout::any : job.layout;
  args_.packed = job.is_packed();
  start(shape_for_tally(job), row_phase::whole);
}

void row_launch::end_tally(status* outcome) {
  if (rows_.across.count == 0) return;
  fill_slots();
  args_.status = outcome;
  args_.ddof = call_.outlets[work_.what.items[item_].outlet].ddof;
  start({kernel_choice::loop::end_tally, block_shift, max_chunk, 1, rows_.across.count}, row_phase::finish);
}

void row_launch::store() {
  if (rows_.across.count == 0 || rows_.along.count == 0) return;
  work_.what.items[item_].axes >= 0 ? normalise() : store_plainly();
}

void row_launch::store_plainly() {
  const bool turns = is_alone_ && rows_.find_transposed() &&
                     std::min(rows_.along.count, rows_.across.axes[0].extent) >= tuning::least_tile_side;
  fill_slots();
  row_problem job = problem();
  if (turns) {
    job.widest = work_.what.widest_of(rows_.arrays);
    args_.skew = static_cast<uint8>(skew());
  }
  args_.packed = job.is_packed();
  layout_ = turns ? row_layout::any : job.layout;
  start(turns ? shape_for_tiles(job, args_.skew) : shape_for_stores(job), row_phase::whole);
}

void row_launch::normalise() {
  fill_slots();
  const row_problem job = problem();
  layout_ = job.layout;
  args_.packed = job.is_packed();
  const int size = work_.what.items[item_].value_size;
  const row_shape grid = shape_for_norm(job, size);
  const int width = packet_width(job.widest);
  const auto count = static_cast<int>(std::min<int64>(job.length, grid.chunk));
  const int team = 1 << grid.team_shift;
  args_.held_turns = static_cast<uint8>(args_.packed ? divide_up(count / width, team) : 0);
  const int loose_turns = layout_ == row_layout::dense ? 0
                          : args_.packed               ? 2 * divide_up(width - 1, team)
                                                       : divide_up(count, team);
  const int shared_bytes = (args_.held_turns * width + loose_turns) * row_threads * size;
  if (grid.chunks == 1 || (grid.chunks <= tuning::most_in_cluster &&
                           kernel_for(work_, context_, {grid.loop, item_, layout_}).has_hopper_features)) {
    start(grid, row_phase::whole, shared_bytes, 1, grid.chunks);
  } else {
    normalise_in_chunks(job, grid, shared_bytes);
  }
}

void row_launch::normalise_in_chunks(const row_problem& job, const row_shape& grid, int shared_bytes) {
  // Each round of merging writes to the half that the last did not.
  const int64 first_half = job.rows * grid.chunks;
  const temporary memory(
      context_.temporaries.handle(context_.device), stream_,
      (first_half + job.rows * divide_up<int64>(grid.chunks, warp_size)) * int64{sizeof(ops::summary)});
  args_.combined = memory.data();
  args_.partials = memory.data() + first_half * sizeof(ops::summary);
  start(grid, row_phase::partial, shared_bytes);
  for (int64 written = grid.chunks;; written = divide_up<int64>(written, warp_size)) {
    std::swap(args_.partials, args_.combined);
    args_.written = static_cast<uint32>(written);
    if (written <= warp_size) break;
    row_shape warps = grid;
    warps.blocks = divide_up<int64>(job.rows * divide_up<int64>(written, warp_size), row_warps);
    start(warps, row_phase::combine);
  }
  start(grid, row_phase::finish, shared_bytes);
}

}  // namespace warpfold::gpu
