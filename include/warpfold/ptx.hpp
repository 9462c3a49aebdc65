// All of the library's inline PTX, behind named wrappers.
#pragma once

#include "warpfold/base.hpp"

#ifdef __CUDACC__
// NOLINTBEGIN(readability-non-const-parameter): the check cannot see what the PTX writes
namespace warpfold::ptx {

// Under --use_fast_math the float32 intrinsics flush subnormals, and no macro tells. These never do.

WARPFOLD_DEVICE double widen(float x) {
  double wide;
  asm("cvt.f64.f32 %0, %1;" : "=d"(wide) : "f"(x));
  return wide;
}

WARPFOLD_DEVICE double widen_float16(uint16 bits) {
  double wide;
  asm("cvt.f64.f16 %0, %1;" : "=d"(wide) : "h"(bits));
  return wide;
}

WARPFOLD_DEVICE float float16_to_float(uint16 bits) {
  float wide;
  asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(bits));
  return wide;
}

WARPFOLD_DEVICE float narrow(double x) {
  float rounded;
  asm("cvt.rn.f32.f64 %0, %1;" : "=f"(rounded) : "d"(x));
  return rounded;
}

WARPFOLD_DEVICE uint16 narrow_to_float16(float x) {
  uint16 bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
}

WARPFOLD_DEVICE uint16 narrow_to_float16(double x) {
  uint16 bits;
  asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits) : "d"(x));
  return bits;
}

/// It needs sm_90.
WARPFOLD_DEVICE uint16 narrow_to_bfloat16(double x) {
  uint16 bits;
  asm("cvt.rn.bf16.f64 %0, %1;" : "=h"(bits) : "d"(x));
  return bits;
}

/// It needs sm_80. The form for a pair has four times the throughput of the one for a single value.
WARPFOLD_DEVICE uint16 narrow_to_bfloat16(float x) {
  uint32 pair;
  asm("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(x), "f"(0.0F));
  return static_cast<uint16>(pair);
}

#define WARPFOLD_COMPARISON(name, test)                                                                         \
  WARPFOLD_DEVICE bool name(float a, float b) {                                                                 \
    uint32 holds;                                                                                               \
    asm("{ .reg .pred p; setp." test ".f32 p, %1, %2; selp.u32 %0, 1, 0, p; }" : "=r"(holds) : "f"(a), "f"(b)); \
    return holds != 0;                                                                                          \
  }
WARPFOLD_COMPARISON(at_least, "ge")
WARPFOLD_COMPARISON(below, "lt")
WARPFOLD_COMPARISON(equal, "eq")
#undef WARPFOLD_COMPARISON

#define WARPFOLD_OPERATION(name, parameters, instruction, ...) \
  WARPFOLD_DEVICE float name parameters {                      \
    float result;                                              \
    asm(instruction : "=f"(result) : __VA_ARGS__);             \
    return result;                                             \
  }
WARPFOLD_OPERATION(negate, (float x), "neg.f32 %0, %1;", "f"(x))
WARPFOLD_OPERATION(add, (float a, float b), "add.rn.f32 %0, %1, %2;", "f"(a), "f"(b))
WARPFOLD_OPERATION(subtract, (float a, float b), "sub.rn.f32 %0, %1, %2;", "f"(a), "f"(b))
WARPFOLD_OPERATION(multiply, (float a, float b), "mul.rn.f32 %0, %1, %2;", "f"(a), "f"(b))
WARPFOLD_OPERATION(divide, (float a, float b), "div.rn.f32 %0, %1, %2;", "f"(a), "f"(b))
WARPFOLD_OPERATION(multiply_add, (float a, float b, float c), "fma.rn.f32 %0, %1, %2, %3;", "f"(a), "f"(b), "f"(c))
WARPFOLD_OPERATION(root, (float x), "sqrt.rn.f32 %0, %1;", "f"(x))
// These are good to about 22 bits. The reciprocal is for normal numbers with a normal result.
WARPFOLD_OPERATION(rough_exp2, (float x), "ex2.approx.f32 %0, %1;", "f"(x))
WARPFOLD_OPERATION(rough_log2, (float x), "lg2.approx.f32 %0, %1;", "f"(x))
WARPFOLD_OPERATION(rough_reciprocal, (float x), "rcp.approx.ftz.f32 %0, %1;", "f"(x))
// These need sm_80. A NaN propagates, and −0 < +0.
WARPFOLD_OPERATION(minimum, (float a, float b), "min.NaN.f32 %0, %1, %2;", "f"(a), "f"(b))
WARPFOLD_OPERATION(maximum, (float a, float b), "max.NaN.f32 %0, %1, %2;", "f"(a), "f"(b))
#undef WARPFOLD_OPERATION

/// Good to about 20 bits.
WARPFOLD_DEVICE double rough_reciprocal(double x) {
  double result;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(result) : "d"(x));
  return result;
}

/// sum += (low, middle, high), in 192 bits. From C++, the carry into the third word triples the instructions.
WARPFOLD_DEVICE void add_three_words(uint64* sum, uint64 low, uint64 middle, uint64 high) {
  asm("add.cc.u64 %0, %0, %3; addc.cc.u64 %1, %1, %4; addc.u64 %2, %2, %5;"
      : "+l"(sum[0]), "+l"(sum[1]), "+l"(sum[2])
      : "l"(low), "l"(middle), "l"(high));
}

/// A barrier among this many threads, in whole warps, apart from that of __syncthreads().
template <int Threads>
WARPFOLD_DEVICE void sync_some() {
  asm volatile("barrier.sync 1, %0;" ::"n"(Threads) : "memory");
}

// Programmatic dependent launch, from sm_90. The launcher asks for it only where these are compiled in.

WARPFOLD_DEVICE void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

WARPFOLD_DEVICE void wait_for_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// A hint that yields no value. L2 is coherent, so it may come before wait_for_previous_kernel().
WARPFOLD_DEVICE void prefetch_to_l2([[maybe_unused]] const void* address) {
#if __CUDA_ARCH__ >= 900
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

/// The sum over a warp, in every lane, each addition rounded up. It needs sm_80.
/// Two products with a matrix of ones are quicker than five rounds of shuffles.
WARPFOLD_DEVICE double warp_sum_up(double x) {
  double sum;
  asm volatile(
      "{ .reg .f64 one, zero, left, right;"
      "  mov.f64 one, 1.0; mov.f64 zero, 0.0;"
      // Lanes 4c to 4c + 3 hold column c of the right factor. Lane l gets columns 2 (l % 4) and the next.
      "  mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64.rp {left, right}, {one}, {%1}, {zero, zero};"
      "  add.rp.f64 left, left, right;"
      // The same four lanes hold a row of the left factor.
      "  mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64.rp {%0, right}, {left}, {one}, {zero, zero}; }"
      : "=d"(sum)
      : "d"(x));
  return sum;
}

/// Lighter than __threadfence(), which is sequentially consistent.
WARPFOLD_DEVICE void fence() { asm volatile("fence.acq_rel.gpu;" ::: "memory"); }

WARPFOLD_DEVICE uint64 load_relaxed(const uint64* address) {
  uint64 value;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(address) : "memory");
  return value;
}

/// No instruction. It stops the compiler from moving a load down to its first use.
WARPFOLD_DEVICE void keep_loads_above() { asm volatile("" ::: "memory"); }

/// Opaque to the compiler, unlike threadIdx.x.
WARPFOLD_DEVICE uint32 lane() {
  uint32 index;
  asm("mov.u32 %0, %%laneid;" : "=r"(index));
  return index;
}

/// Returns the old value.
WARPFOLD_DEVICE uint64 add_relaxed(uint64* address, uint64 value) {
  uint64 old;
  asm volatile("atom.relaxed.gpu.global.add.u64 %0, [%1], %2;" : "=l"(old) : "l"(address), "l"(value) : "memory");
  return old;
}

WARPFOLD_DEVICE uint64 mask_relaxed(uint64* address, uint64 kept) {
  uint64 old;
  asm volatile("atom.relaxed.gpu.global.and.b64 %0, [%1], %2;" : "=l"(old) : "l"(address), "l"(kept) : "memory");
  return old;
}

WARPFOLD_DEVICE uint64 exchange_relaxed(uint64* address, uint64 value) {
  uint64 old;
  asm volatile("atom.relaxed.gpu.global.exch.b64 %0, [%1], %2;" : "=l"(old) : "l"(address), "l"(value) : "memory");
  return old;
}

WARPFOLD_DEVICE void add_release(uint64* address, uint64 value) {
  asm volatile("red.release.gpu.global.add.u64 [%0], %1;" ::"l"(address), "l"(value) : "memory");
}

WARPFOLD_DEVICE uint64 load_acquire(const uint64* address) {
  uint64 value;
  asm volatile("ld.acquire.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(address) : "memory");
  return value;
}

WARPFOLD_DEVICE void raise_relaxed(uint64* address, uint64 floor) {
  asm volatile("red.relaxed.gpu.global.max.u64 [%0], %1;" ::"l"(address), "l"(floor) : "memory");
}

// A .b128 access is one atomic access, which a two-element vector is not.

WARPFOLD_DEVICE void store_pair(void* address, uint64 first, uint64 second) {
  asm volatile("{ .reg .b128 pair; mov.b128 pair, {%1, %2}; st.relaxed.gpu.global.b128 [%0], pair; }" ::"l"(address),
               "l"(first), "l"(second)
               : "memory");
}

// NOLINTNEXTLINE(misc-const-correctness): the instruction writes them
WARPFOLD_DEVICE void load_pair(const void* address, uint64& first, uint64& second) {
  asm volatile("{ .reg .b128 pair; ld.relaxed.gpu.global.b128 pair, [%2]; mov.b128 {%0, %1}, pair; }"
               : "=l"(first), "=l"(second)
               : "l"(address)
               : "memory");
}

/// Two words to mapped host memory. Each arrives whole, in either order.
WARPFOLD_DEVICE void store_to_host(void* address, uint64 first, uint64 second) {
  asm volatile("st.relaxed.sys.global.v2.u64 [%0], {%1, %2};" ::"l"(address), "l"(first), "l"(second) : "memory");
}

// Thread block clusters, from sm_90. A `barrier` is a word of shared memory that counts incoming bytes.
#if __CUDA_ARCH__ >= 900

WARPFOLD_DEVICE uint32 shared_address(const void* local) {
  return static_cast<uint32>(__cvta_generic_to_shared(local));
}

/// Where block `rank` of the cluster keeps the shared variable that this block keeps at `local`.
WARPFOLD_DEVICE uint32 peer_address(const void* local, uint32 rank) {
  uint32 address;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(shared_address(local)), "r"(rank));
  return address;
}

/// Peers may use the barrier after the next cluster_arrive() and cluster_wait().
WARPFOLD_DEVICE void open_barrier(uint64* barrier) {
  asm volatile(
      "mbarrier.init.shared::cta.b64 [%0], 1; fence.mbarrier_init.release.cluster;" ::"r"(shared_address(barrier))
      : "memory");
}

/// Once, in one thread.
WARPFOLD_DEVICE void expect_bytes(uint64* barrier, uint32 bytes) {
  asm volatile("mbarrier.arrive.expect_tx.relaxed.cta.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(barrier)),
               "r"(bytes)
               : "memory");
}

WARPFOLD_DEVICE bool bytes_arrived(uint64* barrier) {
  uint32 arrived;
  asm volatile(
      "{ .reg .pred done; mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 done, [%1], 0; selp.u32 %0, 1, 0, "
      "done; }"
      : "=r"(arrived)
      : "r"(shared_address(barrier))
      : "memory");
  return arrived != 0;
}

WARPFOLD_DEVICE void send_to_peer(uint32 rank, uint64* to, uint64 word, uint64* barrier) {
  asm volatile(
      "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u64 [%0], %1, [%2];" ::"r"(peer_address(to, rank)),
      "l"(word), "r"(peer_address(barrier, rank))
      : "memory");
}

WARPFOLD_DEVICE int64 load_from_peer(uint32 rank, const int64* from) {
  int64 value;
  asm volatile("ld.shared::cluster.s64 %0, [%1];" : "=l"(value) : "r"(peer_address(from, rank)) : "memory");
  return value;
}

WARPFOLD_DEVICE void cluster_arrive() { asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory"); }
WARPFOLD_DEVICE void cluster_wait() { asm volatile("barrier.cluster.wait;" ::: "memory"); }

/// A barrier across the cluster, after which peers see what a block wrote to its own shared memory. Ordering
/// all memory would take half a microsecond more.
WARPFOLD_DEVICE void cluster_sync() {
  asm volatile(
      "fence.release.sync_restrict::shared::cta.cluster; barrier.cluster.arrive.relaxed;"
      "barrier.cluster.wait; fence.acquire.sync_restrict::shared::cluster.cluster;" ::
          : "memory");
}

#endif

}  // namespace warpfold::ptx
// NOLINTEND(readability-non-const-parameter)
#endif
