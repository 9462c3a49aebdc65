// Calls without a stream: they go to the back end that holds the data.
#include "call/checks.hpp"
#include "call/first_use.hpp"
#include "cpu/program.hpp"
#include "gpu/gpu.hpp"

namespace warpfold::call {

void run(plan& work, view* operands, void* result) {
  const extent data = check_operands(work.what, operands);
  if (data.where.on_gpu()) {
    gpu::launch_and_wait(work, {}, operands, data, result);
  } else {
    at_first_use(work.program, [&] { return cpu::program(work.what); }).run(operands, data.count, result);
  }
  check_result(work.what, result);
}

}  // namespace warpfold::call
