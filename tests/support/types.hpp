// Element types and reductions as run-time values, so that one test covers them all.
#pragma once

#include <cmath>
#include <limits>
#include <string>
#include <type_traits>
#include <vector>

namespace support {

/// It holds every value of every element type.
using real = long double;
#ifndef __CUDA_ARCH__
static_assert(std::numeric_limits<real>::digits >= 64);
#endif
using reals = std::vector<real>;

struct type {
  const char* name;
  int size;
  int precision;  ///< 0 for an integer
  int highest;    ///< the exponent of the greatest finite value

  [[nodiscard]] constexpr bool is_float() const { return precision > 0; }
  /// The exponent of the least positive value.
  [[nodiscard]] constexpr int lowest() const { return is_float() ? 2 - highest - precision : 0; }
  constexpr bool operator==(const type& other) const { return size == other.size && precision == other.precision; }
  constexpr bool operator!=(const type& other) const { return !(*this == other); }

  /// The bits of a value that the type holds. A NaN's are those of the positive quiet one.
  [[nodiscard]] unsigned long encode(real x) const {
    const unsigned long sign = 1UL << (8 * size - 1);
    if (!is_float()) return static_cast<unsigned long>(static_cast<long>(x)) & (2 * sign - 1);
    const unsigned long leading = 1UL << (precision - 1);
    if (std::isnan(x)) return sign - leading / 2;
    const unsigned long negative = std::signbit(x) ? sign : 0;
    if (std::isinf(x)) return negative + sign - leading;
    const int unit = unit_at(x);
    return negative + static_cast<unsigned long>(unit - lowest()) * leading +
           static_cast<unsigned long>(std::ldexp(std::abs(x), -unit));
  }

  [[nodiscard]] real decode(unsigned long bits) const {
    const unsigned long sign = 1UL << (8 * size - 1);
    const unsigned long rest = bits & (sign - 1);
    if (!is_float()) return static_cast<real>(rest) - static_cast<real>(bits & sign);
    const unsigned long leading = 1UL << (precision - 1);
    const unsigned long steps = rest < leading ? 0 : (rest >> (precision - 1)) - 1;
    const real finite = std::ldexp(static_cast<real>(rest - steps * leading), lowest() + static_cast<int>(steps));
    const real magnitude = rest < sign - leading ? finite : rest == sign - leading ? HUGE_VALL : NAN;
    return (bits & sign) != 0 ? -magnitude : magnitude;
  }

  /// The exponent of the last place of a finite float.
  [[nodiscard]] int unit_at(real x) const {
    return x == 0 || std::ilogb(x) - precision < lowest() ? lowest() : std::ilogb(x) - precision + 1;
  }

  /// A finite float without the bits that the type cannot hold.
  [[nodiscard]] real truncate(real x) const { return std::ldexp(std::trunc(std::ldexp(x, -unit_at(x))), unit_at(x)); }
};

inline constexpr type float16{"float16", 2, 11, 15};
inline constexpr type bfloat16{"bfloat16", 2, 8, 127};
inline constexpr type float32{"float32", 4, 24, 127};
inline constexpr type float64{"float64", 8, 53, 1023};
inline constexpr type int32{"int32", 4, 0, 30};
inline constexpr type int64{"int64", 8, 0, 62};
inline constexpr type byte{"byte", 1, 0, 6};
inline constexpr type float_types[] = {float16, bfloat16, float32, float64};
inline constexpr type all_types[] = {float16, bfloat16, float32, float64, int32, int64};

/// For the built-in types.
template <class T>
inline constexpr type type_of =
    std::is_integral_v<T> ? (sizeof(T) == 4 ? int32 : int64) : (sizeof(T) == 4 ? float32 : float64);

enum class reduction { sum, dot, mean, var, std, norm_1, norm_2, norm_inf, cosine, min, max, argmin, argmax };
inline constexpr const char* reduction_names[] = {"sum",      "dot",    "mean", "var", "std",    "norm_1", "norm_2",
                                                  "norm_inf", "cosine", "min",  "max", "argmin", "argmax"};

constexpr bool is_binary(reduction kind) { return kind == reduction::dot || kind == reduction::cosine; }

constexpr type usual_result(reduction kind, const type& of) {
  if (kind >= reduction::argmin) return int64;
  if (of.is_float() || kind >= reduction::min) return of;
  return kind <= reduction::dot ? int64 : float64;
}

struct request {
  constexpr request(reduction which, const type& element)
      : kind(which), of(element), result(usual_result(which, element)) {}

  reduction kind;
  type of;
  type result;
  long ddof = 0;
  bool skips_nans = false;

  [[nodiscard]] std::string name() const {
    return std::string(skips_nans ? "nan" : "") + reduction_names[static_cast<int>(kind)] + " of " + of.name + " as " +
           result.name + ", ddof " + std::to_string(ddof);
  }
};

/// Every reduction that takes the type, with no options.
inline std::vector<request> requests_for(const type& of) {
  std::vector<request> made;
  for (int kind = 0; kind < static_cast<int>(std::size(reduction_names)); ++kind) {
    if (of.is_float() || reduction{kind} != reduction::cosine) made.emplace_back(reduction{kind}, of);
  }
  return made;
}

/// What a reduction gives. The value of a failure is the one that a queued call writes.
struct answer {
  enum class failure { none, overflow, empty };
  unsigned long bits;
  failure failed = failure::none;
};

}  // namespace support
