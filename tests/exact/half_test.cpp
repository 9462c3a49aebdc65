// The conversions of the 16-bit types, on every value.
#include "warpfold/exact/half.hpp"

#include "support/bits.hpp"
#include "support/oracle.hpp"

namespace support {
namespace {

template <class T>
void expect_exact_conversions(const type& of) {
  for (unsigned pattern = 0; pattern < 1 << 16; ++pattern) {
    const real value = of.decode(pattern);
    ASSERT_EQ(bits(float{warpfold::copy_bits<T>(pattern)}), float32.encode(value)) << pattern;
    // The value, the midpoint above it, and a double to each side of that.
    const auto midpoint = static_cast<double>(value + (std::isfinite(value) ? std::ldexp(0.5L, of.unit_at(value)) : 0));
    for (const double x :
         {static_cast<double>(value), midpoint, std::nextafter(midpoint, 0), midpoint * (1 + 0x1p-52)}) {
      ASSERT_EQ(T(x).bits, of.encode(oracle::rounded(x, of))) << std::hexfloat << x;
    }
  }
}

struct reading {
  operator float() const { return 2.5F; }
};

TEST(half, conversions_round_once) {
  expect_exact_conversions<warpfold::float16>(float16);
  expect_exact_conversions<warpfold::bfloat16>(bfloat16);
  EXPECT_EQ(warpfold::bfloat16((1L << 62) + (1L << 54) + 1), 0x1.02p62F);
#ifdef __FLT16_MAX__
  EXPECT_EQ(warpfold::bfloat16(static_cast<_Float16>(-0.75)), -0.75F);
#endif
  EXPECT_EQ(warpfold::float16(reading{}), 2.5F);
  EXPECT_EQ(warpfold::bfloat16(~0ULL), 0x1p64F);
  EXPECT_EQ(warpfold::float16(-70'000), -HUGE_VALF);
  EXPECT_EQ(warpfold::float16(warpfold::bfloat16(3.5F)), 3.5F);
}

}  // namespace
}  // namespace support
