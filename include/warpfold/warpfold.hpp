// warpfold: exact reductions and element-wise kernels, with the same bits on every GPU and CPU.
//
// An operand is any range with data() and size(), a strided view or a tensor, in host or device memory.
//
//   float d = wf::dot(a, b);           // runs where the data lives
//   float e = wf::dot(stream, a, b);   // after the work on a stream
//   wf::dot(stream, a, b, out);        // asynchronous; `out` points to device memory
//   double v = wf::var(x, wf::ddof(1), wf::where(mask), wf::as<double>);
//   wf::assign(z, wf::gelu(x - y));    // an expression is one pass, with no temporary
//   wf::fuse(stream, wf::store(r, r - alpha * q), wf::dot_of(r, r).into(rho));
//   wf::mean(wf::matrix(p, rows, columns), means, wf::axis(1));
#pragma once

#include "warpfold/accumulator.hpp"
#include "warpfold/call/function.hpp"
#include "warpfold/call/matrix.hpp"
#include "warpfold/call/norm.hpp"
#include "warpfold/call/reduction.hpp"
#include "warpfold/device.hpp"
#include "warpfold/error.hpp"
#include "warpfold/expressions.hpp"
#include "warpfold/options.hpp"
#include "warpfold/span.hpp"
#include "warpfold/stream.hpp"
#include "warpfold/tensor.hpp"

namespace warpfold {
inline namespace WARPFOLD_ROUTE {

// Each of these is the exact real number, rounded once.

/// Integers give an int64, which never wraps.
inline constexpr call::unary_reduction<ops::sum> sum{};
/// The sum of the exact products, by the rules of sum.
inline constexpr call::binary_reduction<ops::dot> dot{};
/// NaN for no elements.
inline constexpr call::unary_reduction<ops::mean> mean{};
/// The sum of the squared distances from the mean, over n − ddof. NaN if that is not positive.
inline constexpr call::unary_reduction<ops::variance> var{};
/// The square root of the exact variance.
inline constexpr call::unary_reduction<ops::deviation> std{};
/// The Euclidean norm, unless `ord` says otherwise.
inline constexpr call::unary_reduction<ops::norm_2> norm{};
/// dot(a, b) / (norm(a) × norm(b)): never outside [−1, 1], and NaN with a zero vector.
inline constexpr call::binary_reduction<ops::cosine> cosine{};

// For these, having no elements is an error.

/// The least element, or NaN if there is one. −0 is less than +0.
inline constexpr call::unary_reduction<ops::min> min{};
inline constexpr call::unary_reduction<ops::max> max{};
/// The index of the first NaN, or else of the first least element. The zeros are equal.
inline constexpr call::unary_reduction<ops::argmin> argmin{};
inline constexpr call::unary_reduction<ops::argmax> argmax{};

// The same, over the elements that are not NaN.

inline constexpr call::unary_reduction<ops::sum, true> nansum{};
inline constexpr call::unary_reduction<ops::mean, true> nanmean{};
inline constexpr call::unary_reduction<ops::variance, true> nanvar{};
inline constexpr call::unary_reduction<ops::deviation, true> nanstd{};
inline constexpr call::unary_reduction<ops::min, true> nanmin{};
inline constexpr call::unary_reduction<ops::max, true> nanmax{};
inline constexpr call::unary_reduction<ops::argmin, true> nanargmin{};
inline constexpr call::unary_reduction<ops::argmax, true> nanargmax{};

/// Runs stores and reductions in one pass, as if in order.
inline constexpr call::fusion fuse{};

// Each reduction as an item.

inline constexpr call::unary_item<ops::sum> sum_of{};
inline constexpr call::binary_item<ops::dot> dot_of{};
inline constexpr call::unary_item<ops::mean> mean_of{};
inline constexpr call::unary_item<ops::variance> var_of{};
inline constexpr call::unary_item<ops::deviation> std_of{};
inline constexpr call::unary_item<ops::norm_2> norm_of{};
inline constexpr call::binary_item<ops::cosine> cosine_of{};
inline constexpr call::unary_item<ops::min> min_of{};
inline constexpr call::unary_item<ops::max> max_of{};
inline constexpr call::unary_item<ops::argmin> argmin_of{};
inline constexpr call::unary_item<ops::argmax> argmax_of{};
inline constexpr call::unary_item<ops::sum, true> nansum_of{};
inline constexpr call::unary_item<ops::mean, true> nanmean_of{};
inline constexpr call::unary_item<ops::variance, true> nanvar_of{};
inline constexpr call::unary_item<ops::deviation, true> nanstd_of{};
inline constexpr call::unary_item<ops::min, true> nanmin_of{};
inline constexpr call::unary_item<ops::max, true> nanmax_of{};
inline constexpr call::unary_item<ops::argmin, true> nanargmin_of{};
inline constexpr call::unary_item<ops::argmax, true> nanargmax_of{};

// Norms: f(x, options...) is an expression, f(x, out, options...) runs it, and f(stream, x, out, options...) queues it.
// Their rows lie along the last axis, unless wf::axis says otherwise. A row's bits never depend on the other rows.

/// x / √(mean(x²) + eps) × weight + bias
inline constexpr call::norm_function<ops::rms_norm> rms_norm{};
/// (x − mean(x)) / √(var(x) + eps) × weight + bias
inline constexpr call::norm_function<ops::layer_norm> layer_norm{};
/// x / norm(x), with wf::ord<1> or the usual 2.
inline constexpr call::norm_function<ops::normalize> normalize{};
inline constexpr call::norm_function<ops::softmax> softmax{};
inline constexpr call::norm_function<ops::log_softmax> log_softmax{};

// Matrices: the last argument is `out`, and the first may be a stream.

/// The exact dot of each row of a with the vector b.
inline constexpr call::matrix_function<call::matvec_item, 3> matvec{};
/// out[i][j] = a[i] × b[j]
inline constexpr call::matrix_function<call::outer_item, 3> outer{};
inline constexpr call::matrix_function<call::transpose_item, 2> transpose{};

/// out = value, which is an expression, a range or a number.
inline constexpr call::assignment assign{};

// Element functions: f(x) is an expression, f(x, out) runs it, and f(stream, x, out) queues it.

inline constexpr call::element_function<ops::add> add{};
inline constexpr call::element_function<ops::subtract> subtract{};
inline constexpr call::element_function<ops::multiply> multiply{};
inline constexpr call::element_function<ops::divide> divide{};
inline constexpr call::element_function<ops::negate> negate{};
/// A NaN propagates, and −0 is less than +0.
inline constexpr call::element_function<ops::minimum> minimum{};
inline constexpr call::element_function<ops::maximum> maximum{};
inline constexpr call::element_function<ops::relu> relu{};
/// Of x and a slope.
inline constexpr call::element_function<ops::leaky_relu> leaky_relu{};
inline constexpr call::element_function<ops::sigmoid> sigmoid{};
/// x × sigmoid(x), by both its names.
inline constexpr call::element_function<ops::swish> swish{};
inline constexpr call::element_function<ops::swish> silu{};
/// x Φ(x), by the error function.
inline constexpr call::element_function<ops::gelu> gelu{};

// These share their names with other functions, so they must be overloads rather than objects.
#define WARPFOLD_OVERLOADS(name)                                    \
  template <class... X, class = call::if_operands<ops::name, X...>> \
  [[nodiscard]] auto name(X&&... x) {                               \
    return call::element_function<ops::name>{}(x...);               \
  }                                                                 \
  template <class... X, class = call::if_operands<ops::name, X...>> \
  void name(stream on, X&&... x) {                                  \
    call::element_function<ops::name>{}(on, x...);                  \
  }

// As for `makers`, argument-dependent lookup stops here.
namespace overloads {

/// The item that writes an expression to a range.
template <class Out, class Value>
[[nodiscard]] auto store(Out&& out, const Value& value) {
  return call::store_of(out, value);
}

WARPFOLD_OVERLOADS(fma)
WARPFOLD_OVERLOADS(abs)
WARPFOLD_OVERLOADS(sqrt)
WARPFOLD_OVERLOADS(exp)
WARPFOLD_OVERLOADS(log)
WARPFOLD_OVERLOADS(tanh)
WARPFOLD_OVERLOADS(erf)
WARPFOLD_OVERLOADS(isnan)

}  // namespace overloads

using namespace overloads;
WARPFOLD_OVERLOADS(where)
#undef WARPFOLD_OVERLOADS

}  // namespace WARPFOLD_ROUTE
}  // namespace warpfold

namespace wf = warpfold;
