// Seeded inputs, from ordinary to as hard as we can make them.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>
#include <vector>

#include "support/types.hpp"

namespace support {

template <class T>
struct vectors {
  std::vector<T> a;
  std::vector<T> b;
};

/// Values of a float type, held in T.
template <class T>
class generator {
 public:
  explicit generator(unsigned long seed, const type& of = type_of<T>)
      : lowest(of.lowest()), highest(of.highest), digits(of.precision), of_(of), engine_(seed) {}

  const int lowest;  ///< the least subnormal's exponent
  const int highest;
  const int digits;

  int between(int least, int most) { return std::uniform_int_distribution<int>(least, most)(engine_); }

  /// Either sign, every bit of the significand random, and the exponent uniform in [least, most].
  T value(int least, int most) {
    const auto significand = static_cast<real>((engine_() | 1UL << 63) >> (64 - digits));
    const int exponent = between(std::clamp(least, lowest, highest), std::clamp(most, lowest, highest));
    return sign() * static_cast<T>(of_.truncate(std::ldexp(significand, exponent - digits + 1)));
  }

  vectors<T> spread(std::size_t n, int least, int most) {
    vectors<T> made;
    while (made.a.size() < n) append(made, value(least, most), value(least, most));
    return made;
  }

  vectors<T> ordinary(std::size_t n) { return spread(n, -6, 2); }

  /// Small integers, of which many are zero: exact zeros and exact ties are common.
  vectors<T> integers(std::size_t n) {
    vectors<T> made;
    while (made.a.size() < n) append(made, between(-3, 3) * 1000, between(0, 1) * between(-4097, 4097));
    for (auto* each : {&made.a, &made.b}) {
      for (T& x : *each) x = static_cast<T>(of_.truncate(x));
    }
    return made;
  }

  /// `core`, shuffled among pairs that cancel in both the sum of a and the dot, to make n elements.
  vectors<T> hidden(vectors<T> core, std::size_t n, int least, int most) {
    while (core.a.size() + 2 <= n) {
      const T a = value(least, most);
      const T b = value(least, most);
      append(core, a, b);
      append(core, -a, b);
    }
    core.a.resize(n);
    core.b.resize(n);
    auto twin = engine_;
    std::shuffle(core.a.begin(), core.a.end(), twin);
    std::shuffle(core.b.begin(), core.b.end(), engine_);
    return core;
  }

  /// The terms that cancel are up to 2^200 times those that do not, so the first pass cannot decide.
  vectors<T> cancelling(std::size_t n) { return hidden(spread(std::min<std::size_t>(n, 3), -90, -80), n, 20, 120); }

  /// The sum of a, and the dot, lie on the midpoint of two floats or a hair to one side of it.
  vectors<T> near_tie(std::size_t n) {
    const int exponent = between(lowest + digits, highest);
    vectors<T> core;
    append(core, value(exponent, exponent), 1);
    append(core, sign() * std::ldexp(T{1}, exponent - digits), 1);
    if (between(0, 3) != 0) {
      const int hair = std::max(lowest, exponent - digits - between(1, 200));
      append(core, sign() * std::ldexp(T{1}, hair), between(0, 1) == 0 ? 1 : std::abs(value(lowest, -1)));
    }
    const int top = between(0, 1) == 0 ? std::max(lowest, exponent - 30) : highest;
    return hidden(core, std::max<std::size_t>(n, 3), std::max(lowest, top - 60), top);
  }

  /// A mean far above the spread, down to none at all. Sometimes a few elements lie anywhere.
  vectors<T> clustered(std::size_t n) {
    const T centre = value(lowest, highest - 1);
    const int width = std::ilogb(centre) - between(2, digits + 2);
    vectors<T> made = spread(n, width - 2, width);
    for (T& x : made.a) x = static_cast<T>(of_.truncate(centre + (width < lowest ? 0 : real{x})));
    for (int left = n == 0 ? 0 : between(-2, 2); left > 0; --left) {
      made.a[between(0, static_cast<int>(n) - 1)] = value(width - 60, width + digits);
    }
    return made;
  }

  /// The dot is zero, or that of one last pair.
  vectors<T> orthogonal(std::size_t n) { return hidden(spread(n % 2, -12, 0), n, -8, 2); }

  /// Zeros of both signs.
  vectors<T> mostly_zeros(std::size_t n) {
    vectors<T> made = ordinary(n);
    const int odds = between(0, 1) == 0 ? 20 : 1'000'000;
    for (auto* each : {&made.a, &made.b}) {
      for (T& x : *each) x *= between(0, odds) == 0 ? 1 : 0;
    }
    return made;
  }

  /// A few zeros, infinities, NaNs and extremes among ordinary values.
  vectors<T> with_specials(std::size_t n) {
    using limits = std::numeric_limits<T>;
    const T largest = std::ldexp(2 - std::ldexp(T{1}, 1 - digits), highest);
    const T specials[] = {0,       limits::infinity(),      limits::quiet_NaN(), limits::signaling_NaN(),
                          largest, std::ldexp(T{1}, lowest)};
    vectors<T> made = ordinary(n);
    for (int left = n == 0 ? 0 : between(1, 3); left > 0; --left) {
      const T special = specials[between(0, 5)];
      (between(0, 1) == 0 ? made.a : made.b)[between(0, static_cast<int>(n) - 1)] = sign() < 0 ? -special : special;
    }
    return made;
  }

  /// One of the above, or terms from some part or all of the exponent range.
  vectors<T> any(std::size_t n) {
    const int centre = between(lowest, highest);
    switch (between(0, 12)) {
      case 0: return ordinary(n);
      case 1: return integers(n);
      case 2: return cancelling(n);
      case 3: return near_tie(n);
      case 4: return with_specials(n);
      case 5: return spread(n, centre - 20, centre + 20);
      case 6: return spread(n, lowest / 2 - 8, lowest / 2 + 8);  // products round to subnormals
      case 7: return spread(n, lowest, highest / 2 - 12);
      case 8: return spread(n, lowest, highest);
      case 9: return clustered(n);
      case 10: return orthogonal(n);
      case 11: return mostly_zeros(n);
      default: return hidden(spread(std::min<std::size_t>(n, 2), centre - 20, centre), n, lowest, highest);
    }
  }

 private:
  T sign() { return between(0, 1) == 0 ? -1 : 1; }

  static void append(vectors<T>& to, T a, T b) {
    to.a.push_back(a);
    to.b.push_back(b);
  }

  type of_;
  std::mt19937_64 engine_;
};

}  // namespace support
