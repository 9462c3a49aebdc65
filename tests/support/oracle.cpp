// Sums in a precision so high that nothing rounds until the end.
#include "support/oracle.hpp"

#include <mpfr.h>

#include <cmath>
#include <limits>
#include <stdexcept>

namespace oracle {
namespace {

/// Products of doubles span 4196 bits, and the count adds some.
constexpr int exact_bits = 4300;

class number {
 public:
  explicit number(int bits = exact_bits) {
    mpfr_init2(value_, bits);
    mpfr_set_zero(value_, 1);
  }
  ~number() { mpfr_clear(value_); }
  number(const number&) = delete;
  number& operator=(const number&) = delete;

  operator mpfr_ptr() { return value_; }

  number& set(double x) {
    mpfr_set_d(value_, x, MPFR_RNDN);
    return *this;
  }

  template <class T>
  T rounded() {
    if (mpfr_nan_p(value_)) return std::numeric_limits<T>::quiet_NaN();
    if constexpr (sizeof(T) == 4) return mpfr_get_flt(value_, MPFR_RNDN);
    return mpfr_get_d(value_, MPFR_RNDN);
  }

 private:
  mpfr_t value_;
};

void require_exact(int rounding_direction) {
  if (rounding_direction != 0) throw std::logic_error("the oracle rounded");
}

/// `total` starts at +0, so under rounding to nearest an exact zero ends as +0.
template <class T>
void add_products(number& total, const std::vector<T>& a, const std::vector<T>& b) {
  number left(53);
  number right(53);
  number product(106);
  for (std::size_t i = 0; i < a.size(); ++i) {
    require_exact(mpfr_mul(product, left.set(a[i]), right.set(b[i]), MPFR_RNDN));
    require_exact(mpfr_add(total, total, product, MPFR_RNDN));
  }
}

/// MPFR orders −0 below +0, but skips a NaN.
template <class T>
T extreme(const std::vector<T>& x, decltype(&mpfr_min) choose) {
  number best(53);
  number next(53);
  best.set(x.at(0));
  for (const T value : x) {
    if (std::isnan(value)) return std::numeric_limits<T>::quiet_NaN();
    choose(best, best, next.set(value), MPFR_RNDN);
  }
  return best.rounded<T>();
}

}  // namespace

template <class T>
T dot(const std::vector<T>& a, const std::vector<T>& b) {
  number total;
  add_products(total, a, b);
  return total.rounded<T>();
}

template <class T>
T sum(const std::vector<T>& x) {
  return dot(x, std::vector<T>(x.size(), 1));
}

template <class T>
T min(const std::vector<T>& x) {
  return extreme(x, mpfr_min);
}

template <class T>
T max(const std::vector<T>& x) {
  return extreme(x, mpfr_max);
}

template <class T>
std::vector<T> subtract(const std::vector<T>& a, const std::vector<T>& b) {
  number left(53);
  number right(53);
  number difference;
  std::vector<T> out(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    require_exact(mpfr_sub(difference, left.set(a[i]), right.set(b[i]), MPFR_RNDN));
    out[i] = difference.rounded<T>();
  }
  return out;
}

std::optional<long> integer_dot(const std::vector<int>& a, const std::vector<int>& b) {
  number total;
  add_products(total, a, b);
  if (mpfr_cmpabs_ui(total, std::numeric_limits<long>::max()) > 0) return std::nullopt;
  return mpfr_get_si(total, MPFR_RNDN);
}

template float dot(const std::vector<float>&, const std::vector<float>&);
template float sum(const std::vector<float>&);
template float min(const std::vector<float>&);
template float max(const std::vector<float>&);
template std::vector<float> subtract(const std::vector<float>&, const std::vector<float>&);
template double dot(const std::vector<double>&, const std::vector<double>&);
template double sum(const std::vector<double>&);
template double min(const std::vector<double>&);
template double max(const std::vector<double>&);
template std::vector<double> subtract(const std::vector<double>&, const std::vector<double>&);

}  // namespace oracle
