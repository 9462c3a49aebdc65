// Conjugate gradients under MPI, with the residual history of one process at any number of ranks, bit for bit.
#include <warpfold/mpi.hpp>

#include "poisson.hpp"

namespace {

using poisson::pitch;

/// The strips are uneven on purpose. With more ranks than rows, the last ones have none.
long first_row(long rank, long ranks) {
  if (rank >= std::min(ranks, poisson::side)) return poisson::side;
  return rank + std::max(0L, poisson::side - ranks) * rank * rank / (ranks * ranks);
}

std::vector<double> solve(MPI_Comm world, int rank, int ranks) {
  const long rows = first_row(rank + 1, ranks) - first_row(rank, ranks);
  poisson::strip<std::vector> grid(rows);
  const wf::span p = grid.p();
  const wf::span r = grid.r();

  const int above = rank > 0 && rows > 0 ? rank - 1 : MPI_PROC_NULL;
  const int below = first_row(rank + 1, ranks) < poisson::side ? rank + 1 : MPI_PROC_NULL;
  const auto pass_row = [&](long row, int to, long into, int from) {
    MPI_Sendrecv(p.data() + row * pitch, pitch, MPI_DOUBLE, to, 0, p.data() + into * pitch, pitch, MPI_DOUBLE, from, 0,
                 world, MPI_STATUS_IGNORE);
  };

  wf::assign(p, r);
  std::vector<double> rho{wf::mpi::dot(world, r, r)};
  for (int step = 0; step < poisson::steps; ++step) {
    pass_row(0, above, rows, below);
    pass_row(rows - 1, below, -1, above);
    wf::assign(grid.q, grid.laplacian());
    const double alpha = rho[step] / wf::mpi::dot(world, p, grid.q);
    wf::fuse(wf::store(grid.x, grid.x + alpha * p), wf::store(r, r - alpha * wf::span(grid.q.data(), grid.q.size())));
    rho.push_back(wf::mpi::dot(world, r, r));
    wf::assign(p, r + rho[step + 1] / rho[step] * p);
  }
  return rho;
}

}  // namespace

int main(int argc, char** argv) try {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);  // warpfold's own threads never call MPI
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const std::vector<double> together = solve(MPI_COMM_WORLD, rank, ranks);
  MPI_Finalize();
  const std::string whose = "on " + std::to_string(ranks) + " ranks";
  return rank > 0 || poisson::compare(poisson::solve<std::vector>(), together, whose.c_str()) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return MPI_Abort(MPI_COMM_WORLD, 1);
}
