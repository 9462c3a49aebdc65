// The operations under test: what a job is made of, warpfold's call, and the oracle's answer.
#pragma once

#include <vector>

#include "data.hpp"
#include "harness.hpp"
#include "support/dispatch.hpp"

namespace bench {

using support::reduction;
using support::type;

struct operation {
  enum class form { plain, masked, skipping_nans, subtract };
  reduction kind;  ///< unless it subtracts
  type of;
  form how = form::plain;

  [[nodiscard]] bool subtracts() const { return how == form::subtract; }
  [[nodiscard]] bool is(reduction which) const { return how == form::plain && kind == which; }
  [[nodiscard]] type result() const { return subtracts() ? of : usual_result(kind, of); }
  [[nodiscard]] int inputs() const { return subtracts() || is_binary(kind) ? 2 : 1; }
};

/// Every reduction of a type, a few with masks, and subtract.
std::vector<operation> operations_on(const type& of);

/// The values, and where they lie.
struct data_kind {
  const char* name;
  bench::values values;
  int offset_a = 0;  ///< in elements; the output has the same
  int offset_b = 0;
  int stride = 1;
};

inline constexpr data_kind normal{"normal", values::normal};
inline constexpr data_kind cancelling{"cancelling", values::cancelling};
inline constexpr data_kind awkward_kinds[] = {{"far-mean", values::far_mean},
                                              {"integers", values::integers},
                                              {"sparse", values::sparse},
                                              {"orthogonal", values::orthogonal},
                                              {"nans", values::nans}};

job job_for(const operation& what, const std::string& mode, const data_kind& data, long size);

/// One call's arguments. A reduction's result goes to `out`.
struct operands {
  const void* a;
  const void* b;
  const bool* mask;
  void* out;
  long size;
  long stride;
};

using call = std::function<void(const operands&)>;

/// Tells a result's error in ulps, or that of the first difference. Operands and results are in host memory.
class error_gauge {
 public:
  /// The oracle takes seconds for a large job, so most of those report no error.
  static bool covers(const operation& what, long size);

  error_gauge(const operation& what, const operands& x);
  [[nodiscard]] double ulps(const void* result) const;

 private:
  type result_;
  support::real exact_;
};

inline namespace WARPFOLD_ROUTE {

/// Calls `use(call)`, where `call()`, `call(stream)` and `call(stream, out, status)` are the public forms.
template <class T, class Use>
void with_warpfold(const operation& what, const operands& x, const Use& use) {
  const wf::strided a(static_cast<const T*>(x.a), x.size, x.stride);
  const wf::strided b(static_cast<const T*>(x.b), x.size, x.stride);
  if (what.how == operation::form::plain) return support::with_call(what.kind, a, b, 0, use);
  if constexpr (wf::is_float<T>) {
    const auto mask = wf::where(wf::span(x.mask, x.size));
    if (what.how == operation::form::masked) return use(support::bound_call(wf::var, std::tuple(a), std::tuple(mask)));
    if (what.kind == reduction::mean) return use(support::bound_call(wf::nanmean, std::tuple(a)));
    return use(support::bound_call(wf::nanargmax, std::tuple(a)));
  }
}

/// With `Stream` before its operands. It is queued if `Queued`, and otherwise a reduction's `out` is in host memory.
template <bool Queued, class T, class... Stream>
void call_warpfold(const operation& what, const operands& x, Stream... on) {
  if constexpr (wf::ops::subtract::accepts<T>) {
    if (what.subtracts()) {
      return wf::subtract(on..., wf::strided(static_cast<const T*>(x.a), x.size, x.stride),
                          wf::strided(static_cast<const T*>(x.b), x.size, x.stride),
                          wf::span(static_cast<T*>(x.out), x.size));
    }
  }
  with_warpfold<T>(what, x, [&](const auto& reduce) {
    auto* out = static_cast<decltype(reduce())*>(x.out);
    if constexpr (Queued) {
      reduce(on..., out, static_cast<wf::status*>(nullptr));
    } else {
      *out = reduce(on...);
    }
  });
}

template <bool Queued, class... Stream>
call warpfold_call(const operation& what, Stream... on) {
  const auto typed =
      support::with_type(what.of, [](auto element) { return &call_warpfold<Queued, decltype(element), Stream...>; });
  return [=](const operands& x) { typed(what, x, on...); };
}

}  // namespace WARPFOLD_ROUTE

// The same from a file that g++ built, with kernels from NVRTC.
call call_from_gxx(const operation& what, wf::stream on, bool queued);

}  // namespace bench
