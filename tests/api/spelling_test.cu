// The same spellings, with kernels built by nvcc, and CUDA's own 16-bit types.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "api/spelling_test.cpp"  // NOLINT(bugprone-suspicious-include)

namespace support {
namespace {

TEST_P(spelling, cudas_16_bit_types) {
  const operand_of<__half> halves{__half(600.0F), __half(800.0F)};
  const operand_of<__nv_bfloat16> brains{__nv_bfloat16(3.0F), __nv_bfloat16(4.0F)};
  const __half norm = wf::norm(halves);
  EXPECT_EQ(__half2float(norm), 1000);
  EXPECT_EQ(__bfloat162float(wf::norm(halves, wf::as<__nv_bfloat16>)), 1000);
  EXPECT_EQ(wf::dot(halves, brains), 5000);
}

}  // namespace
}  // namespace support
