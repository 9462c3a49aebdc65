// The instruction sets that Highway compiles the loops for.
#pragma once

// A state holds vectors, and the scalable ones cannot be members of a struct. A CPU with nothing newer than
// SSSE3 gets the portable loops.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | HWY_SSSE3)

// Those are then scalar. Highway's emulated vectors take several times as long to compile, above all under sanitizers.
#define HWY_BROKEN_EMU128 1
