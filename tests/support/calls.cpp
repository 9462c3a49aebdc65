// Each call by each route.
#include "support/calls.hpp"

#include "warpfold/warpfold.hpp"

namespace support {
namespace {

template <class Operation, class... Inputs>
auto reduce(route via, const Operation& operation, const Inputs&... inputs) {
  using result = decltype(operation(inputs...));
  if (via != route::gpu_queued) return operation(inputs...);
  wf::device_array<result> out{result{77}};
  operation(wf::stream{}, inputs..., out.data());
  return result{out.to_vector()[0]};
}

}  // namespace

template <class T>
T calls<T>::sum(route via, input<T> x) {
  return reduce(via, wf::sum, x);
}

template <class T>
T calls<T>::dot(route via, input<T> a, input<T> b) {
  return reduce(via, wf::dot, a, b);
}

template <class T>
T calls<T>::min(route via, input<T> x) {
  return reduce(via, wf::min, x);
}

template <class T>
T calls<T>::max(route via, input<T> x) {
  return reduce(via, wf::max, x);
}

template <class T>
void calls<T>::subtract(route via, input<T> a, input<T> b, wf::span<T> out) {
  if (via == route::gpu_queued) return wf::subtract(wf::stream{}, a, b, out);
  wf::subtract(a, b, out);
}

template struct calls<float>;
template struct calls<double>;

long integer_dot(route via, input<int> a, input<int> b) {
  if (via == route::gpu_queued) {
    wf::device_array<long> out{77};
    wf::device_array<wf::status> status{wf::status{77}};
    wf::dot(wf::stream{}, a, b, out.data(), status.data());
    const long result = out.to_vector()[0];
    const wf::status expected = result == wf::overflowed ? wf::status::overflow : wf::status::ok;
    if (status.to_vector()[0] != expected) throw std::logic_error("the status does not match the result");
    return result;
  }
  try {
    const long result = wf::dot(a, b);
    if (result == wf::overflowed) throw std::logic_error("the reserved value was returned");
    return result;
  } catch (const std::overflow_error&) {
    return wf::overflowed;
  }
}

}  // namespace support
