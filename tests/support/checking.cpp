// Comparing answers.
#include "support/checking.hpp"

#include <deque>
#include <set>

#include "support/function_calls.hpp"

namespace support {
namespace {

/// Text that differs whenever the answers do.
std::string text_of(const answer& given, const type& of, bool with_stand_in) {
  const char* failures[] = {"", "overflow ", "empty "};
  std::ostringstream text;
  text << failures[static_cast<unsigned>(given.failed) % 3];
  if (given.failed == answer::failure::none || with_stand_in) {
    text << std::hexfloat << static_cast<double>(of.decode(given.bits)) << " (0x" << std::hex << given.bits << ") "
         << static_cast<int>(given.failed);
  }
  return text.str();
}

}  // namespace

reals every_value(const type& of) {
  reals made(1 << 16);
  for (unsigned long bits = 0; bits < made.size(); ++bits) made[bits] = of.decode(bits);
  return made;
}

reals values_of(route via, const std::string& name, const type& of, const std::vector<reals>& inputs) {
  const spacing layout{static_cast<int>(inputs[0].size() % 7)};
  std::deque<stored_array> stored;
  std::vector<operand> views;
  for (const reals& values : inputs) {
    const type& its = name == "where" && stored.empty() ? byte : of;
    views.push_back(stored.emplace_back(via, its, values, layout).view());
  }
  const bool is_condition = std::set<std::string>{"<", "<=", "==", "!=", "isnan"}.count(name) != 0;
  const stored_array out(via, is_condition ? byte : of, reals(inputs[0].size(), 77), layout);
  call_function(via, name, of, views, out.view());
  return out.read();
}

reals values_as(route via, const type& from, const type& to, const reals& x) {
  const stored_array in(via, from, x);
  const stored_array out(via, to, reals(x.size(), 77));
  call_cast(via, from, to, in.view(), out.view());
  return out.read();
}

trial::trial(route via, const type& of, const vectors<real>& data, const std::optional<reals>& mask, spacings layout)
    : via_(via),
      of_(of),
      data_(data),
      mask_(mask),
      a_(via, of, data.a, layout.a),
      b_(via, of, data.b, layout.b),
      stored_mask_(mask ? via : route::cpu, byte, mask.value_or(reals{}), layout.mask),
      oracle_(of, data.a, data.b, mask.value_or(reals{})) {}

answer trial::expect_exact(const request& what) {
  if (what.skips_nans && !oracle_without_nans_) {
    reals kept = mask_.value_or(reals(data_.a.size(), 1));
    for (std::size_t i = 0; i < kept.size(); ++i) kept[i] = std::isnan(data_.a[i]) ? 0 : kept[i];
    oracle_without_nans_.emplace(of_, data_.a, data_.b, kept);
  }
  const answer expected = (what.skips_nans && oracle_without_nans_ ? *oracle_without_nans_ : oracle_).reduce(what);
  const operand mask = stored_mask_.view();
  const auto call = [&] {
    const bool plain = !mask_ && !what.skips_nans && what.result == usual_result(what.kind, of_);
    return plain ? reduce(via_, what, a_.view(), b_.view())
                 : reduce_described(via_, what, a_.view(), b_.view(), mask_ ? &mask : nullptr);
  };
  if (data_.a.empty() && expected.failed == answer::failure::empty) {
    EXPECT_THROW(call(), std::invalid_argument) << what.name();
    return expected;
  }
  const bool queued = via_ == route::gpu_queued;
  EXPECT_EQ(text_of(call(), what.result, queued), text_of(expected, what.result, queued))
      << what.name() << (mask_ ? ", masked, " : ", ") << data_.a.size() << " elements at stride " << a_.view().stride()
      << ": " << testing::PrintToString(data_.a);
  return expected;
}

void trial::expect_all_exact() {
  for (request what : requests_for(of_)) {
    if (what.kind == reduction::var || what.kind == reduction::std)
      what.ddof = static_cast<long>(data_.a.size() % 4) - 1;
    expect_exact(what);
  }
}

}  // namespace support
