// The CPU's element-wise and fused contests, against loops that only move the same operands.
#include <hwy/aligned_allocator.h>

#include "cpu_timing.hpp"
#include "fused.hpp"

namespace bench {
namespace {

using word = unsigned long;

/// The first `Read` arrays are read, the next `Updated` rewritten as they were, and any last one written.
template <int Read, int Updated, int Written>
WARPFOLD_INLINE word move_words(word* const* given, long count, word zero) {
  word* arrays[Read + Updated + Written];
  std::copy_n(given, Read + Updated + Written, arrays);
#pragma omp simd
  for (long i = 0; i < count; ++i) {
    word all = 0;
    for (int k = 0; k < Read; ++k) all |= arrays[k][i];
    for (int k = Read; k < Read + Updated; ++k) arrays[k][i] |= all & zero;
    if constexpr (Written > 0) arrays[Read + Updated][i] = all;
  }
  return 0;
}

BENCH_WIDEST_VECTORS word move_words(const std::string& uses, word* const* arrays, long count) {
  const volatile word zero = 0;  // a compiler that knew it would drop the updates
  if (uses == "r") return read_both(arrays[0], arrays[0] + count / 2, count / 2);
  if (uses == "rr") return read_both(arrays[0], arrays[1], count);
  if (uses == "ru") return move_words<1, 1, 0>(arrays, count, zero);
  if (uses == "rruu") return move_words<2, 2, 0>(arrays, count, zero);
  if (uses == "rw") return move_words<1, 0, 1>(arrays, count, zero);
  return uses == "rrw" ? move_words<2, 0, 1>(arrays, count, zero) : move_words<3, 0, 1>(arrays, count, zero);
}

template <class T>
void just_move(const std::string& pass, const workload_arrays<T>& x) {
  T* const all[] = {x.a, x.b, x.c, x.d};
  T* used[] = {x.a, x.a, x.a, x.a};
  std::string uses;
  for (const char use : {'r', 'u', 'w'}) {
    for (std::size_t i = 0; i < pass.size(); ++i) {
      if (pass[i] != use) continue;
      used[uses.size()] = all[i];
      uses += use;
    }
  }
  x.scalars->results[0] = split_among_threads(x.size, [&](long first, long count) {
    const auto at = [&](int i) { return reinterpret_cast<word*>(used[i] + first); };
    word* const arrays[] = {at(0), at(1), at(2), at(3)};
    return static_cast<double>(move_words(uses, arrays, count * sizeof(T) / sizeof(word)));
  });
}

template <class T>
void contests(session& session, long size) {
  hwy::AlignedFreeUniquePtr<T[]> arrays[4];
  cells<T> scalars;
  bool fresh = false;
  for (const workload_entry& what : workloads()) {
    const job job = what.job_for(support::type_of<T>, "cpu", "normal", size);
    if (!what.takes(support::type_of<T>) || !session.wants(job)) continue;
    for (int array = 0; array < 4 && !fresh; ++array) {
      if (!arrays[array]) arrays[array] = hwy::AllocateAligned<T>(size);
      // Repeating a million values is quicker than making them all.
      constexpr long period = 1'000'000;
      T* x = arrays[array].get();
      for (long i = 0; i < size; ++i) x[i] = i < period ? workload_element<T>(array, i) : x[i - period];
    }
    fresh = !what.reduces() || what.kind < workload::jacobi;  // the others change their inputs
    const workload_arrays<T> x{arrays[0].get(), arrays[1].get(), arrays[2].get(), arrays[3].get(), &scalars, size};
    const auto ours = [&] { run_workload(what.kind, x); };
    const auto moving = [&] {
      for (const std::string& pass : what.passes) just_move(pass, x);
    };
    session.run(job,
                {{"warpfold", [&] { return time_batch(ours, size, 2e3); }, {}},
                 {"just moving the operands", [&] { return time_batch(moving, size, 2e3); }, {}}},
                size < 50'000'000 ? 7 : 3);
  }
}

}  // namespace

void run_cpu_fused(session& session) {
  for (const long size : {4096, 1'000'000, 10'000'000, 100'000'000}) {
    contests<float>(session, size);
    contests<double>(session, size);
    contests<wf::bfloat16>(session, size);
    contests<wf::float16>(session, size);
  }
}

}  // namespace bench
