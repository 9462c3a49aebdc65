// The few types and traits that every layer needs. NVRTC has no standard library, so they live here.
#pragma once

#ifdef __CUDACC__
#define WARPFOLD_INLINE __host__ __device__ __forceinline__
#define WARPFOLD_DEVICE __device__ __forceinline__
#else
#define WARPFOLD_INLINE inline __attribute__((always_inline))
#endif

namespace warpfold {

// The same types as <cstdint> names on 64-bit Linux.
using int32 = int;
using int64 = long;
using uint32 = unsigned;
using uint64 = unsigned long;
using int128 = __int128_t;
static_assert(sizeof(int64) == 8, "warpfold needs a 64-bit Linux target");

/// Reserved: an integer reduction gives this value only when its result does not fit.
inline constexpr int64 overflowed = -0x7fffffffffffffff - 1;

/// What an asynchronous reduction writes to its optional status argument.
enum class status : int32 { ok = 0, overflow = 1 };

template <class... Types>
struct type_list {
  static constexpr int size = sizeof...(Types);
};

template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

template <class T>
inline constexpr bool is_float = is_same<T, float> || is_same<T, double>;

template <bool Condition, class Then, class Else>
struct choice {
  using type = Then;
};
template <class Then, class Else>
struct choice<false, Then, Else> {
  using type = Else;
};
template <bool Condition, class Then, class Else>
using choose = typename choice<Condition, Then, Else>::type;

/// The bytes of `from` as a `To`, cut short or padded with zeros.
template <class To, class From>
WARPFOLD_INLINE To copy_bits(const From& from) {
  To to{};
  constexpr auto bytes = sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From);
#ifdef __CUDA_ARCH__
  memcpy(&to, &from, bytes);
#else
  __builtin_memcpy(static_cast<void*>(&to), &from, bytes);
#endif
  return to;
}

template <class T>
WARPFOLD_INLINE constexpr T divide_up(T count, T divisor) {
  return (count + divisor - 1) / divisor;
}

}  // namespace warpfold
