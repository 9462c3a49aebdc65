// An accumulator as bytes that describe themselves.
#include <bit>
#include <cstring>
#include <span>
#include <utility>

#include "dispatch/operation.hpp"
#include "tally/cells.hpp"
#include "warpfold/call/tallies.hpp"

namespace warpfold::call {
namespace {

static_assert(std::endian::native == std::endian::little, "the words are stored as they lie in memory");

/// The words that come before the shape and the state.
struct preamble {
  char magic[8];
  int64 version;
  int64 type;
  int64 rank;
};

constexpr std::string_view magic = "warpfold";
constexpr int64 word = sizeof(int64);

int64 bytes_for(int64 rank, int64 state_size) { return int64{sizeof(preamble)} + (rank + state_size) * word; }

}  // namespace

int64 any_accumulator::serialised_size() const { return bytes_for(std::ssize(shape_), state_size()); }

std::vector<std::byte> any_accumulator::serialise() const {
  std::vector<int64> words{0, tally::format_version, static_cast<int64>(type_), std::ssize(shape_)};
  std::memcpy(words.data(), magic.data(), word);
  words.append_range(shape_);
  words.append_range(state());
  return {std::from_range, std::as_bytes(std::span(words))};
}

any_accumulator any_accumulator::deserialise(const void* bytes, int64 count, element expected) {
  const auto* next = static_cast<const char*>(bytes);
  const auto take = [&](void* to, int64 size) {
    const int64 end = next - static_cast<const char*>(bytes) + size;
    if (count < end) tally::refuse("there are {} bytes; expected at least {}, so they are cut short", count, end);
    std::copy_n(std::exchange(next, next + size), size, static_cast<char*>(to));
  };
  if (bytes == nullptr && count > 0) tally::refuse("the bytes are a null pointer");
  if (count > 0 && !magic.starts_with(std::string_view(next, std::min(count, word))))
    tally::refuse("these bytes are not a serialised accumulator");

  preamble head{};
  take(&head, sizeof(head));
  if (head.version != tally::format_version) {
    tally::refuse("the bytes have format version {}; expected {}. A later warpfold may have written them", head.version,
                  tally::format_version);
  }
  const bool is_known = head.type == static_cast<int64>(element::int32) ||
                        (head.type >= static_cast<int64>(element::int64) && head.type < element_count);
  if (!is_known || head.rank < 0 || head.rank > view::max_rank)
    tally::refuse("the bytes are damaged: they name no type and shape");
  const auto type = static_cast<element>(head.type);
  std::vector<int64> shape(head.rank);
  take(shape.data(), head.rank * word);
  if (expected != element::none && type != expected)
    tally::refuse("the bytes are for {}; expected {}", tally::kind_text(type, shape), dispatch::name_of(expected));

  // Before anything is allocated for them.
  const int64 size = tally::cells(type, shape).size();
  const int64 whole = bytes_for(head.rank, size);
  if (count != whole) {
    tally::refuse("there are {} bytes; expected {} for {}{}", count, whole, tally::kind_text(type, shape),
                  count < whole ? ", so they are cut short" : "");
  }
  std::vector<int64> words(size);
  take(words.data(), size * word);
  any_accumulator made(type, shape);
  made.set_state(words.data(), size);
  return made;
}

}  // namespace warpfold::call
