// The right answers, from MPFR. It shares no code with the library.
#pragma once

#include <optional>
#include <vector>

namespace oracle {

template <class T>
T dot(const std::vector<T>& a, const std::vector<T>& b);
template <class T>
T sum(const std::vector<T>& x);
template <class T>
T min(const std::vector<T>& x);
template <class T>
T max(const std::vector<T>& x);
template <class T>
std::vector<T> subtract(const std::vector<T>& a, const std::vector<T>& b);

/// Nothing if the result is outside (−2^63, 2^63).
std::optional<long> integer_dot(const std::vector<int>& a, const std::vector<int>& b);

}  // namespace oracle
