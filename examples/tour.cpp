// What `make run` shows: the exercises' examples, three large calls, and what a plain loop gets wrong.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <random>
#include <sstream>
#include <string>
#include <vector>
#include <warpfold/warpfold.hpp>

#ifdef WARPFOLD_HAS_PROBLEMS
#include "entry_points.hpp"
#endif

namespace {

using floats = std::vector<float>;
constexpr int block = 256;

/// The exercises on host memory, through the library.
struct on_cpu {
  template <class T>
  using array = std::vector<T>;
  template <class T>
  static std::vector<T> read(const array<T>& values) {
    return values;
  }

  static void dot(const float* a, const float* b, float* out, int n) { *out = wf::dot(wf::span(a, n), wf::span(b, n)); }
  static void min(const float* x, float* out, int n) { *out = wf::min(wf::span(x, n)); }
  static void subtract(const float* a, const float* b, float* c, int n) {
    wf::subtract(wf::span(a, n), wf::span(b, n), wf::span(c, n));
  }
  static void dot_int(const int* a, const int* b, long long* out, int n) {
    *out = wf::dot(wf::span(a, n), wf::span(b, n));
  }
  static void dot_partials(const float* a, const float* b, float* sums, int n, int size) {
    for (int first = 0; first < n; first += size) dot(a + first, b + first, sums++, std::min(size, n - first));
  }
};

#ifdef WARPFOLD_HAS_PROBLEMS
/// The exercises on device memory, through their own entry points.
struct on_gpu {
  template <class T>
  using array = wf::device_array<T>;
  template <class T>
  static std::vector<T> read(const array<T>& values) {
    return values.to_vector();
  }

  static constexpr auto dot = solve_dot;
  static constexpr auto min = solve_min;
  static constexpr auto subtract = solve_subtract;
  static constexpr auto dot_int = solve_dot_int;
  static constexpr auto dot_partials = launch_dot_product;
};
#endif

std::string text(const floats& values) {
  std::ostringstream out;
  for (const float& value : values) out << (&value == values.data() ? "[" : ", ") << value;
  return out.str() + "]";
}

template <class Place>
void show_exercises() {
  using array = typename Place::template array<float>;
  std::puts("\nThe exercises");
  array result(1);
  for (const auto& [a, b] : {std::pair<floats, floats>{{1, 2, 3, 4}, {5, 6, 7, 8}}, {{0.5, -1, 2}, {4, 3, -1}}}) {
    Place::dot(array(a).data(), array(b).data(), result.data(), static_cast<int>(a.size()));
    std::printf("  dot           %s . %s = %g\n", text(a).c_str(), text(b).c_str(), Place::read(result)[0]);
  }
  for (const floats& x : {floats{3, 1, 4, 1, 5, 9, 2, 6}, floats{-3, -1, -4, -5}}) {
    Place::min(array(x).data(), result.data(), static_cast<int>(x.size()));
    std::printf("  min           %s -> %g\n", text(x).c_str(), Place::read(result)[0]);
  }
  for (const auto& [a, b] :
       {std::pair<floats, floats>{{1, 2, 3, 4}, {5, 6, 7, 8}}, {{1.5, 2.5, 3.5}, {0.5, 0.5, 0.5}}}) {
    array c(a.size());
    Place::subtract(array(a).data(), array(b).data(), c.data(), static_cast<int>(a.size()));
    std::printf("  subtract      %s - %s = %s\n", text(a).c_str(), text(b).c_str(), text(Place::read(c)).c_str());
  }

  constexpr int n = 4096;
  array partials(n / block);
  Place::dot_partials(array(floats(n, 1)).data(), array(floats(n, 2)).data(), partials.data(), n, block);
  std::printf("  dot_partials  %d ones . %d twos, in %d blocks = %g\n", n, n, n / block,
              wf::sum(Place::read(partials)));

  std::vector<int> digits(16384);
  std::ranges::generate(digits, [next = 0] mutable { return next++ % 10; });
  const typename Place::template array<int> placed(digits);
  typename Place::template array<long long> total(1);
  Place::dot_int(placed.data(), placed.data(), total.data(), static_cast<int>(digits.size()));
  std::printf("  dot_int       %zu digits, squared = %lld (a host loop: %lld)\n", digits.size(), Place::read(total)[0],
              std::inner_product(digits.begin(), digits.end(), digits.begin(), 0LL));
}

/// Prints the median time of a call that returns a float and moves `bytes`.
template <class Call>
void show_speed(const char* name, double bytes, const Call& call) {
  using clock = std::chrono::steady_clock;
  std::vector<double> seconds(21);
  for (double& taken : seconds) {
    const auto start = clock::now();
    call();
    taken = std::chrono::duration<double>(clock::now() - start).count();
  }
  std::sort(seconds.begin(), seconds.end());
  const double median = seconds[seconds.size() / 2];
  std::printf("  %-9s %9.1f us %7.0f GB/s", name, median * 1e6, bytes / median / 1e9);
}

void show_error(const char* name, float exact, float plain) {
  const float ulp = std::nextafter(std::abs(exact), INFINITY) - std::abs(exact);
  std::printf("  %-32s exact %-14.9g plain loop %-14.9g %.3g ulps off\n", name, exact, plain,
              std::abs(plain - exact) / ulp);
}

template <class Place>
void show_large_calls() {
  using array = typename Place::template array<float>;
  constexpr int n = 10'000'000;
  std::mt19937 engine(1);
  const auto draw = [&] {
    floats values(n);
    for (float& value : values) value = std::generate_canonical<float, 24>(engine);
    return values;
  };
  const array a(draw());
  const array b(draw());
  array c(n);

  std::puts("\n10^7 floats in [0, 1), timed until the host has the result");
  float dot = 0;
  float least = 0;
  show_speed("dot", 8.0 * n, [&] { dot = wf::dot(a, b); });
  std::printf("   %.9g\n", dot);
  show_speed("min", 4.0 * n, [&] { least = wf::min(a); });
  std::printf("   %.9g\n", least);
  show_speed("subtract", 12.0 * n, [&] { wf::subtract(a, b, c); });
  std::printf("   the first is %.9g\n", Place::read(c)[0]);

  std::puts("\nWhat a plain float loop gets wrong");
  const floats host_a = Place::read(a);
  const floats host_b = Place::read(b);
  show_error("that dot", dot, std::inner_product(host_a.begin(), host_a.end(), host_b.begin(), 0.0F));
  for (const floats& x : {floats{1e30F, 1, -1e30F}, floats{3e38F, 3e38F, -3e38F}}) {
    show_error(("sum of " + text(x)).c_str(), wf::sum(array(x)), std::accumulate(x.begin(), x.end(), 0.0F));
  }
  const floats large{1e20F, 1, 1};
  show_error(("norm of " + text(large)).c_str(), wf::norm(array(large)),
             std::sqrt(std::inner_product(large.begin(), large.end(), large.begin(), 0.0F)));
}

template <class Place>
int show(const std::string& device) {
  std::printf("warpfold on %s\n", device.c_str());
  show_exercises<Place>();
  show_large_calls<Place>();
  return 0;
}

}  // namespace

int main() try {
#ifdef WARPFOLD_HAS_PROBLEMS
  if (wf::has_gpu()) return show<on_gpu>(wf::gpu_name());
  return show<on_cpu>("the CPU (no GPU was found)");
#else
  return show<on_cpu>("the CPU (built without CUDA)");
#endif
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
