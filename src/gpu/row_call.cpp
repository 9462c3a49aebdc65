// Cuts a call on arrays with axes into launches, and learns its outcome.
#include <algorithm>
#include <optional>

#include "gpu/gpu.hpp"
#include "gpu/loaded_kernel.hpp"
#include "gpu/row_launch.hpp"
#include "warpfold/device.hpp"

namespace warpfold::gpu {
namespace {

/// Runs the stores from `begin` on, as far as one launch can. Returns where it stopped.
int launch_stores(call::plan& work, const call::shaped_call& call, context& current, stream on, int begin) {
  const std::vector<call::item>& items = work.what.items;
  int norm = -1;
  int end = begin;
  for (; end < work.what.size() && !items[end].reduces() && (items[end].axes < 0 || norm < 0); ++end) {
    if (items[end].axes >= 0) norm = end;
  }
  row_launch(work, call, current, on.handle(), norm >= 0 ? norm : end - 1, begin, end).store();
  return end;
}

}  // namespace

call::outcomes launch_rows(call::plan& work, stream on, bool waits, const call::shaped_call& call) {
  const call::description& what = work.what;
  const context_scope scope(call.where);
  if (waits) refuse_capture(what, on);
  call::outcomes found{};
  std::optional<temporary> statuses;
  if (waits && std::any_of(what.items.begin(), what.items.end(), [](const call::item& one) { return one.may_fail; }))
    statuses.emplace(scope.get().temporaries.handle(scope.get().device), on.handle(), sizeof(found));

  for (int i = 0; i < what.size();) {
    const call::item& one = what.items[i];
    if (!one.reduces()) {
      i = launch_stores(work, call, scope.get(), on, i);
      continue;
    }
    status* const given = call.outlets[one.outlet].status;
    status* const own = statuses ? reinterpret_cast<status*>(statuses->data()) + one.outlet : nullptr;
    for (status* each : {given, own}) {
      if (each != nullptr) check(cudaMemsetAsync(each, 0, sizeof(status), on.handle()), "cudaMemsetAsync");
    }
    row_launch(work, call, scope.get(), on.handle(), i, i, i + 1).reduce(own != nullptr ? own : given);
    ++i;
  }
  if (statuses) {
    check(cudaMemcpyAsync(&found, statuses->data(), what.reductions * sizeof(status), cudaMemcpyDefault, on.handle()),
          "cudaMemcpyAsync");
  }
  if (waits) synchronize(on);
  return found;
}

}  // namespace warpfold::gpu
