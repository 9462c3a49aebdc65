// bench_ranks [FILTER [JSON]], under mpirun: a distributed dot, beside OpenBLAS and MPI_Allreduce. A rank has one
// thread.
#include <cblas.h>

#include <cstdio>

#include "cpu_timing.hpp"
#include "data.hpp"
#include "support/types.hpp"
#include "warpfold/mpi.hpp"

namespace bench {
namespace {

template <class T>
T plain_dot(const std::vector<T>& a, const std::vector<T>& b) {
  T own = 0;
  if constexpr (sizeof(T) == 4) {
    own = cblas_sdot(static_cast<int>(a.size()), a.data(), 1, b.data(), 1);
  } else {
    own = cblas_ddot(static_cast<int>(a.size()), a.data(), 1, b.data(), 1);
  }
  MPI_Allreduce(MPI_IN_PLACE, &own, 1, sizeof(T) == 4 ? MPI_FLOAT : MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return own;
}

template <class T>
void contest(session& session, int rank, const char* data, values kind, long size) {
  const job job{
      "distributed_dot", support::type_of<T>.name, "cpu", data, size, 2.0 * sizeof(T) * static_cast<double>(size)};
  if (!session.wants(job)) return;
  std::vector<T> a(size);
  std::vector<T> b(size);
  for (long i = 0; i < size; ++i) {
    a[i] = element<T>(0, rank * size + i, kind);
    b[i] = element<T>(1, rank * size + i, kind);
  }
  // Every rank must make as many calls, so none warms up by the clock.
  const auto entry = [&](const char* name, const std::function<T()>& call) {
    return contestant{name, [=] { return time_batch(call, size, 0); }, {}};
  };
  session.run(job,
              {entry("warpfold", [&] { return wf::mpi::dot(MPI_COMM_WORLD, a, b); }),
               entry("OpenBLAS and MPI_Allreduce", [&] { return plain_dot(a, b); })},
              21);
}

void run(session& session, int rank) {
  for (const long size : {1000, 131072, 1'000'000, 10'000'000}) {
    contest<float>(session, rank, "normal", values::normal, size);
    contest<double>(session, rank, "normal", values::normal, size);
  }
  contest<float>(session, rank, "orthogonal", values::orthogonal, 1'000'000);
  contest<double>(session, rank, "orthogonal", values::orthogonal, 1'000'000);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  omp_set_num_threads(1);
  openblas_set_num_threads(1);
  if (rank > 0 && std::freopen("/dev/null", "w", stdout) == nullptr) throw std::runtime_error("cannot open /dev/null");

  bench::session session(argc > 1 ? argv[1] : "");
  session.note("Ranks", std::to_string(ranks));
  session.note("OpenBLAS kernel", openblas_get_corename());
  bench::run(session, rank);
  if (rank == 0 && argc > 2) session.write_json(argv[2]);
  MPI_Finalize();
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_ranks: %s\n", error.what());
  return MPI_Abort(MPI_COMM_WORLD, 1);
}
