// Calls without a stream: they go to the back end that holds the data.
#include "call/checks.hpp"
#include "call/first_use.hpp"
#include "cpu/program.hpp"
#include "gpu/gpu.hpp"

namespace warpfold::call {

void run(plan& work, view* operands, outlet* outlets) {
  const checked_call call = check(work.what, operands, outlets, std::nullopt);
  check_outcomes(work.what, call.where.on_gpu() ? gpu::launch_and_wait(work, {}, call)
                                                : at_first_use(work.program, work.what).run(call));
}

}  // namespace warpfold::call
