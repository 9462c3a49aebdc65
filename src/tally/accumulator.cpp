// An accumulator: a state in host memory, and one in each CUDA context that has added to it.
#include <map>
#include <mutex>
#include <ranges>

#include "call/arrangement.hpp"
#include "call/first_use.hpp"
#include "cpu/row_program.hpp"
#include "dispatch/conversion.hpp"
#include "gpu/gpu.hpp"
#include "tally/agreement.hpp"
#include "tally/cells.hpp"
#include "tally/ending.hpp"
#include "warpfold/call/tallies.hpp"
#include "warpfold/ops/reducers.hpp"

namespace warpfold::call {
namespace {

struct reading {
  std::string_view statistic;
  const char* reducer;
  int first_sum;
  int sums;
};

const reading& reading_named(std::string_view statistic) {
  static constexpr reading all[] = {
      {"count", nullptr, 0, 0},           {"sum", ops::sum::name, 0, 1},       {"mean", ops::mean::name, 0, 1},
      {"var", ops::variance::name, 0, 2}, {"std", ops::deviation::name, 0, 2}, {"norm", ops::norm_2::name, 1, 1}};
  for (const reading& one : all) {
    if (one.statistic == statistic) return one;
  }
  tally::refuse("there is no statistic {}; expected count, sum, mean, var, std or norm", statistic);
}

/// An accumulator's digits span those of a narrower type, and a float32's span the integers'.
void check_type(const description& what, element kept, const dtype* given) {
  for (const element own :
       {element::int32, element::int64, element::float16, element::bfloat16, element::float32, element::float64}) {
    if (std::string_view(dispatch::carrier_of(own).name) != given->name) continue;
    if (promoted(kept, own) == kept || (is_whole(own) && kept == element::float32)) return;
    throw dispatch::type_error(
        std::format("warpfold::{}: the values are {}, which an accumulator for {} does not hold; cast them, or make it "
                    "for a wider type",
                    what.name, dispatch::name_of(own), dispatch::name_of(kept)));
  }
}

/// Axes of one element do not count.
void check_rows(const description& what, const shaped_call& call, const std::vector<int64>& shape) {
  std::vector<int64> left;
  for (int axis = call.shape.rank - 1; axis >= 0; --axis) {
    if ((call.reduced[0] >> axis & 1) == 0) left.push_back(call.shape.each[axis]);
  }
  if (std::ranges::equal(left, shape | std::views::filter([](int64 extent) { return extent != 1; }))) return;
  refuse(what, "those axes leave the shape " + shape_text(left.data(), static_cast<int>(left.size())) + "; expected " +
                   shape_text(shape.data(), static_cast<int>(shape.size())) + ", the accumulator's");
}

}  // namespace

/// The whole is the sum of the states. A GPU's stays where it is, since a graph may hold its address.
class any_accumulator::contents {
 public:
  contents(element type, const std::vector<int64>& shape) : cells(type, shape), on_host(cells.empty_state()) {}

  /// The caller holds the lock, as for the next two.
  [[nodiscard]] int64* on_gpu(location data) {
    gpu::device_memory& memory = on_gpus_[gpu::context_for(data)];
    if (!memory) memory = gpu::allocate_zeros(data, bytes_of(cells));
    return static_cast<int64*>(memory.get());
  }

  /// The cells from `first` on, as a state of those in `wanted`.
  [[nodiscard]] std::vector<int64> total(const tally::cells& wanted, int64 first = 0) const {
    const int64 skipped = cells.words_in(first);
    std::vector<int64> sum(on_host.begin() + skipped, on_host.begin() + skipped + wanted.size());
    for (const auto& [context, memory] : on_gpus_) {
      if (!memory) continue;
      std::vector<int64> part(sum.size());
      gpu::copy_when_idle(context, part.data(), static_cast<const int64*>(memory.get()) + skipped, bytes_of(wanted));
      wanted.add(sum.data(), part.data());
    }
    wanted.settle(sum.data());
    return sum;
  }

  void replace(std::vector<int64> state) {
    for (const auto& [context, memory] : on_gpus_) {
      if (memory) gpu::copy_when_idle(context, memory.get(), cells.empty_state().data(), bytes_of(cells));
    }
    on_host = std::move(state);
  }

  const tally::cells cells;
  std::vector<int64> on_host;
  std::mutex mutex;

 private:
  static int64 bytes_of(const tally::cells& some) { return some.size() * int64{sizeof(int64)}; }

  std::map<CUctx_st*, gpu::device_memory> on_gpus_;
};

any_accumulator::any_accumulator(element type, std::vector<int64> shape)
    : type_(type), shape_(std::move(shape)), contents_(std::make_unique<contents>(type, shape_)) {}

any_accumulator::any_accumulator(const any_accumulator& other) : any_accumulator(other.type_, other.shape_) {
  contents_->on_host = other.state();
}

any_accumulator& any_accumulator::operator=(const any_accumulator& other) {
  any_accumulator copy(other);
  type_ = copy.type_;
  shape_.swap(copy.shape_);
  contents_.swap(copy.contents_);
  return *this;
}

any_accumulator::~any_accumulator() = default;

int64 any_accumulator::cells() const { return contents_->cells.count(); }
int64 any_accumulator::state_size() const { return contents_->cells.size(); }
axis_list any_accumulator::usual_axes() const { return shape_.empty() ? axis_list::all() : axis_list::last(); }

void any_accumulator::add(plan& work, std::optional<stream> on, bool waits, view* operands, fit lengths) {
  const description& what = work.what;
  const node& reduce = what.items[0].root.arguments[1];
  check_type(what, type_, reduce.arguments[1].type);
  operands[what.items[0].target] = {nullptr, 1, {}};
  outlet unused;
  shaped_call call;
  check_shaped(what, operands, &unused, on, call, {results::none, lengths});
  check_rows(what, call, shape_);

  const auto tally_in = [&](int64* state) {
    return reduce.operation == ops::dot::name ? contents_->cells.products(state) : contents_->cells.values(state);
  };
  const std::scoped_lock lock(contents_->mutex);
  if (!call.where.on_gpu()) {
    at_first_use(work.row_program, what).add_to(tally_in(contents_->on_host.data()), call, 0, false);
    return;
  }
  const stream queue = on.value_or(stream{});
  if (waits) gpu::refuse_capture(what, queue, call.where);
  gpu::launch_tally(work, queue, call, 0, tally_in(contents_->on_gpu(call.where)), waits);
}

std::vector<int64> any_accumulator::state() const {
  const std::scoped_lock lock(contents_->mutex);
  return contents_->total(contents_->cells);
}

void any_accumulator::set_state(const int64* words, int64 count) {
  std::vector<int64> adopted = contents_->cells.adopt(words, count);
  const std::scoped_lock lock(contents_->mutex);
  contents_->replace(std::move(adopted));
}

void any_accumulator::clear() {
  const std::scoped_lock lock(contents_->mutex);
  contents_->replace(contents_->cells.empty_state());
}

void any_accumulator::merge(const any_accumulator& other) {
  if (other.type_ != type_ || other.shape_ != shape_) {
    tally::refuse("the other accumulator is for {}; expected {}", tally::kind_text(other.type_, other.shape_),
                  tally::kind_text(type_, shape_));
  }
  std::vector<int64> sum = other.state();
  const std::scoped_lock lock(contents_->mutex);
  contents_->cells.add(sum.data(), contents_->on_host.data());
  contents_->cells.settle(sum.data());
  contents_->on_host = std::move(sum);
}

void any_accumulator::merge_across(const all_reduce& exchange) {
  const std::scoped_lock lock(contents_->mutex);
  const tally::cells& all = contents_->cells;
  std::vector<int64> words;
  tally::agree(exchange, tally::failure_of([&] { words = contents_->total(all); }), all.signature(), all.size());
  exchange({words.data(), all.size(), nullptr, 0});
  contents_->replace(all.adopt(words.data(), all.size()));
}

any_accumulator any_accumulator::cell(int64 index) const {
  if (index < 0 || index >= cells()) tally::refuse("there is no cell {}; expected one below {}", index, cells());
  any_accumulator made(type_, {});
  const std::scoped_lock lock(contents_->mutex);
  made.contents_->on_host = contents_->total(made.contents_->cells, index);
  return made;
}

element any_accumulator::usual_result(std::string_view statistic) const {
  return statistic == "count" ? element::int64
         : is_real(type_)     ? type_
         : statistic == "sum" ? element::int64
                              : element::float64;
}

void any_accumulator::read(std::string_view statistic, int64 ddof, element result, void* out) const {
  const reading& wanted = reading_named(statistic);
  const element usual = usual_result(statistic);
  if (result != usual && (!is_real(result) || wanted.reducer == nullptr)) {
    tally::refuse<dispatch::type_error>("the result cannot be {}; expected {}{}", dispatch::name_of(result),
                                        dispatch::name_of(usual), wanted.reducer != nullptr ? " or a float type" : "");
  }
  if (ddof != 0 && wanted.sums < 2) tally::refuse("only var and std take ddof");
  if (ddof < -max_length) tally::refuse("ddof is {}; expected at least -2^46", ddof);

  std::vector<int64> words = state();
  exact::tally values = contents_->cells.values(words.data());
  const exact::tally products = contents_->cells.products(words.data());
  const auto place = [&](int64 cell) { return static_cast<char*>(out) + cell * size_of(result); };
  if (wanted.reducer == nullptr) {
    for (int64 i = 0; i < cells(); ++i) {
      const int64 count = *values.of_row(i).count + *products.of_row(i).count;
      std::memcpy(place(i), &count, sizeof(count));
    }
    return;
  }
  const tally::ending ending(wanted.reducer, wanted.sums, &dispatch::carrier_of(type_), &dispatch::carrier_of(result));
  values.sums = values.sum(wanted.first_sum);
  for (int64 i = 0; i < cells(); ++i) {
    if (statistic != "sum" && *products.of_row(i).count != 0)
      tally::refuse("it holds products, whose squares it does not keep; only its sum and count can be read");
    if (ending.finish(values.of_row(i), ddof, place(i)) == status::overflow)
      tally::refuse<std::overflow_error>("the exact result does not fit in int64");
  }
}

}  // namespace warpfold::call
