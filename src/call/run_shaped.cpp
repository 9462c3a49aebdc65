// Calls on arrays with axes that wait: they go to the back end that holds the data.
#include "call/first_use.hpp"
#include "call/shapes.hpp"
#include "cpu/row_program.hpp"
#include "gpu/gpu.hpp"

namespace warpfold::call {

void run_shaped(plan& work, std::optional<stream> after, view* operands, outlet* outlets) {
  shaped_call call;
  check_shaped(work.what, operands, outlets, after, call);
  check_outcomes(work.what, after || call.where.on_gpu() ? gpu::launch_rows(work, after.value_or(stream{}), true, call)
                                                         : at_first_use(work.row_program, work.what).run(call));
}

}  // namespace warpfold::call
