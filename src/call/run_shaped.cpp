// Calls on arrays with axes: they go to the back end that holds the data.
#include "call/first_use.hpp"
#include "call/shapes.hpp"
#include "cpu/row_program.hpp"
#include "gpu/gpu.hpp"

namespace warpfold::call {

void run_shaped(plan& work, std::optional<stream> on, bool waits, view* operands, outlet* outlets) {
  shaped_call call;
  check_shaped(work.what, operands, outlets, on, call);
  check_outcomes(work.what, on || call.where.on_gpu() ? gpu::launch_rows(work, on.value_or(stream{}), waits, call)
                                                      : at_first_use(work.row_program, work.what).run(call));
}

}  // namespace warpfold::call
