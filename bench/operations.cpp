// The list of operations, their jobs and their errors.
#include "operations.hpp"

#include <cstring>

#include "support/oracle.hpp"

namespace bench {
namespace {

using form = operation::form;

support::reals read(const type& of, const void* first, long size, long stride = 1) {
  support::reals made(size);
  for (long i = 0; i < size; ++i) {
    unsigned long bits = 0;
    std::memcpy(&bits, static_cast<const char*>(first) + i * stride * of.size, of.size);
    made[i] = of.decode(bits);
  }
  return made;
}

}  // namespace

std::vector<operation> operations_on(const type& of) {
  std::vector<operation> made;
  for (const support::request& each : requests_for(of)) made.push_back({each.kind, of});
  if (!of.is_float()) return made;
  made.push_back({reduction::var, of, form::masked});
  made.push_back({reduction::mean, of, form::skipping_nans});
  made.push_back({reduction::argmax, of, form::skipping_nans});
  if (of.size > 2) made.push_back({reduction::dot, of, form::subtract});
  return made;
}

job job_for(const operation& what, const std::string& mode, const data_kind& data, long size) {
  const char* prefixes[] = {"", "masked_", "nan"};
  const std::string name = what.subtracts() ? "subtract"
                                            : std::string(prefixes[static_cast<int>(what.how)]) +
                                                  support::reduction_names[static_cast<int>(what.kind)];
  const int bytes = what.of.size * (what.inputs() + (what.subtracts() ? 1 : 0)) + (what.how == form::masked ? 1 : 0);
  return {name, what.of.name, mode, data.name, size, static_cast<double>(size * bytes)};
}

bool error_gauge::covers(const operation& what, long size) {
  const bool headline = what.is(reduction::dot) && what.of == support::float32;
  return (what.subtracts() || what.how == form::plain) && size <= (headline ? 10'000'000 : 200'000);
}

error_gauge::error_gauge(const operation& what, const operands& x) : result_(what.result()) {
  const support::reals a = read(what.of, x.a, x.size, x.stride);
  const support::reals b = read(what.of, x.b, x.size, x.stride);
  oracle::elements known =
      what.subtracts() ? oracle::elements(what.of, {a[0], b[0]}, {1, -1}) : oracle::elements(what.of, a, b);
  exact_ = result_.decode(known.reduce({what.subtracts() ? reduction::dot : what.kind, what.of}).bits);
}

double error_gauge::ulps(const void* result) const {
  const support::real given = read(result_, result, 1)[0];
  if (result_.encode(given) == result_.encode(exact_)) return 0;
  const int unit = result_.is_float() && std::isfinite(exact_) ? result_.unit_at(exact_) : 0;
  return static_cast<double>(std::ldexp(std::abs(given - exact_), -unit));
}

call call_from_gxx(const operation& what, wf::stream on, bool queued) {
  return queued ? warpfold_call<true>(what, on) : warpfold_call<false>(what, on);
}

}  // namespace bench
