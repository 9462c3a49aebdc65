// The CPU's contests. Every call reads the same input, so a small one stays in cache.
#include <cblas.h>
#include <hwy/targets.h>
#include <omp.h>

#include <algorithm>
#include <numeric>

#include "data.hpp"
#include "harness.hpp"
#include "operations.hpp"

namespace bench {
namespace {

template <class T>
using call = void (*)(const operands<T>&);

template <operation Kind, class T>
void with_warpfold(const operands<T>& x) {
  if constexpr (Kind == operation::subtract) {
    wf::subtract(wf::span(x.a, x.size), wf::span(x.b, x.size), wf::span(x.out, x.size));
  } else {
    *x.out = with_reduction<Kind>(x, [](const auto& reduce, auto... spans) { return reduce(spans...); });
  }
}

template <operation Kind, class T>
void with_a_loop(const operands<T>& x) {
  using result = result_of<T>;
  const T* end = x.a + x.size;
  if (Kind == operation::dot)
    *x.out = std::inner_product(x.a, end, x.b, result{}, std::plus<>(), std::multiplies<result>());
  if (Kind == operation::sum) *x.out = std::accumulate(x.a, end, result{});
  if (Kind == operation::min) *x.out = *std::min_element(x.a, end);
  if (Kind == operation::max) *x.out = *std::max_element(x.a, end);
  if (Kind == operation::subtract) std::transform(x.a, end, x.b, x.out, std::minus<>());
}

template <operation Kind, class T>
void with_openblas(const operands<T>& x) {
  const auto n = static_cast<int>(x.size);
  if constexpr (std::is_same_v<T, float>) {
    *x.out = Kind == operation::dot ? cblas_sdot(n, x.a, 1, x.b, 1) : cblas_ssum(n, x.a, 1);
  } else {
    *x.out = Kind == operation::dot ? cblas_ddot(n, x.a, 1, x.b, 1) : cblas_dsum(n, x.a, 1);
  }
}

/// OpenBLAS runs a float32 dot on one thread. Split by hand, it shows what the memory can deliver.
template <operation Kind, class T>
void with_openblas_on_each_thread(const operands<T>& x) {
  T total = 0;
#pragma omp parallel reduction(+ : total)
  {
    const long first = x.size * omp_get_thread_num() / omp_get_num_threads();
    const long last = x.size * (omp_get_thread_num() + 1) / omp_get_num_threads();
    with_openblas<Kind, T>({x.a + first, x.b + first, &total, last - first});
  }
  *x.out = total;
}

template <class T>
double time_batch(call<T> run, const operands<T>& x) {
  // Idle threads spin for a while, OpenBLAS's longest. Outlast the previous contestant's.
  const double warm_up = x.size < 10'000 ? 1e3 : sizeof(T) == 8 ? 150e3 : 40e3;
  for (double spent = 0; spent < warm_up;) spent += time_of([&] { run(x); });
  const long calls = std::max(2L, 20'000'000 / x.size);
  const auto batch = [&] {
    for (long i = 0; i < calls; ++i) run(x);
  };
  return time_of(batch) / static_cast<double>(calls);
}

template <operation Kind, class T>
void contest(session& session, long size, bool cancelling) {
  const job job = job_for<Kind, T>("cpu", cancelling ? "cancelling" : "normal", size);
  if (!session.wants(job)) return;
  std::vector<T> a(size);
  std::vector<T> b(size);
#pragma omp parallel for
  for (long i = 0; i < size; ++i) {
    a[i] = element<T>(0, i, cancelling);
    b[i] = element<T>(1, i, cancelling);
  }
  std::vector<result_of<T>> out(Kind == operation::subtract ? size : 1);
  const operands<T> x{a.data(), b.data(), out.data(), size};
  const bool checked = size <= most_for_oracle;
  const result_of<T> exact = checked ? right_answer<Kind>(a, b) : 0;

  std::vector<contestant> contestants;
  const auto enter = [&](const char* name, call<T> run) {
    run(x);
    const auto batch = [=] { return time_batch(run, x); };
    contestants.push_back({name, batch, checked ? std::optional(ulps_from(exact, out[0])) : std::nullopt});
  };
  enter("warpfold", with_warpfold<Kind, T>);
  if constexpr (!std::is_integral_v<T> && (Kind == operation::dot || Kind == operation::sum))
    enter("OpenBLAS", with_openblas<Kind, T>);
  if constexpr (std::is_same_v<T, float> && Kind == operation::dot) {
    enter("OpenBLAS, split among threads by hand", with_openblas_on_each_thread<Kind, T>);
  }
  enter("plain loop", with_a_loop<Kind, T>);
  session.run(job, contestants, 11);
}

}  // namespace

void run_cpu(session& session) {
  session.note("CPU", std::to_string(omp_get_max_threads()) + " threads, " +
                          hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()));
  session.note("OpenBLAS", openblas_get_config());
  for_each_operation([&](auto kind, auto type) {
    using T = decltype(type);
    for (const long size : ladder) contest<kind(), T>(session, size, false);
    if (kind() == operation::dot) contest<kind(), T>(session, 100'000'000, false);
    if (!std::is_integral_v<T> && (kind() == operation::dot || kind() == operation::sum))
      contest<kind(), T>(session, 1'000'000, true);
  });
}

}  // namespace bench
