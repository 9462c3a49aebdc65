// Each call by each route.
#include "support/calls.hpp"

#include "support/answering.hpp"
#include "support/dispatch.hpp"

namespace support {

answer reduce(route via, const request& what, operand a, operand b) {
  return with_type(what.of, [&](auto element) {
    const auto typed = [](operand x) {
      return wf::strided(static_cast<const decltype(element)*>(x.data()), x.size(), x.stride());
    };
    return with_call(what.kind, typed(a), typed(b), what.ddof, [&](const auto& call) {
      using result = decltype(call());
      if (type_of<result> != what.result) throw std::logic_error("the result is of another type");
      return answer_by(
          via, what, a.size(), [&] { return wf::copy_bits<unsigned long>(call()); },
          [&](void* out, wf::status* status) { call(wf::stream{}, static_cast<result*>(out), status); });
    });
  });
}

template <class T>
void calls<T>::subtract(route via, wf::strided<const T> a, wf::strided<const T> b, wf::strided<T> out) {
  if (via == route::gpu_queued) return wf::subtract(wf::stream{}, a, b, out);
  wf::subtract(a, b, out);
}

template struct calls<float>;
template struct calls<double>;

}  // namespace support
