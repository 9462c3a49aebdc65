// A Poisson problem, −Δx = 1 on a square, and conjugate gradients for it in one process.
#pragma once

#include <cmath>
#include <cstdio>
#include <vector>
#include <warpfold/warpfold.hpp>

namespace poisson {

// The grid's rows lie end to end, inside a frame of zeros that is the boundary.
inline constexpr long side = 200;
inline constexpr long pitch = side + 2;
inline constexpr int steps = 700;

/// The solver's vectors on some of the grid's rows.
template <template <class...> class Array>
class strip {
 public:
  explicit strip(long rows) : strip(source(rows * pitch)) {}

  /// The search direction, which has a row of the frame before it and one after.
  wf::span<double> p(long offset = 0) { return {framed_.data() + pitch + offset, x.size()}; }
  wf::span<double> r() { return {residual_.data(), residual_.size()}; }
  auto laplacian() { return wf::where(inside_, 4 * p() - p(-1) - p(1) - p(-pitch) - p(pitch), 0); }

  Array<double> x;
  Array<double> q;

 private:
  explicit strip(const std::vector<double>& right_side)
      : x(right_side.size()),
        q(right_side.size()),
        residual_(right_side),
        framed_(right_side.size() + 2 * pitch),
        inside_(std::vector<unsigned char>(right_side.begin(), right_side.end())) {}

  static std::vector<double> source(long size) {
    std::vector<double> made(size);
    for (long i = 0; i < size; ++i) made[i] = i % pitch < side ? 1 : 0;
    return made;
  }

  Array<double> residual_;
  Array<double> framed_;
  Array<unsigned char> inside_;
};

/// Returns |r|² before each step, and after the last.
///
/// A step is three fused calls. Its scalars stay where the vectors are, so a GPU never waits for the host.
template <template <class...> class Array, class... Stream>
Array<double> solve(Stream... on) {
  strip<Array> grid(side);
  Array<double> rho(steps + 1);
  Array<double> curvature(1);
  const wf::span p = grid.p();
  const wf::span r = grid.r();

  wf::fuse(on..., wf::store(p, r), wf::dot_of(r, r).into(rho.data()));
  for (double* now = rho.data(); now != rho.data() + steps; ++now) {
    const auto alpha = wf::scalar(now) / wf::scalar(curvature);
    const auto beta = wf::scalar(now + 1) / wf::scalar(now);
    wf::fuse(on..., wf::store(grid.q, grid.laplacian()), wf::dot_of(p, grid.q).into(curvature));
    wf::fuse(on..., wf::store(grid.x, grid.x + alpha * p), wf::store(r, r - alpha * grid.q),
             wf::dot_of(r, r).into(now + 1));
    wf::assign(on..., p, r + beta * p);
  }
  (wf::synchronize(on), ...);
  return rho;
}

/// Prints the CPU's history beside another, if there is one. Returns whether all their steps have the same bits.
inline bool compare(const std::vector<double>& on_cpu, const std::vector<double>& other, const char* whose) {
  std::printf("%4s  %-12s  %-24s%s\n", "step", "|r|", "|r|^2 on the CPU", other.empty() ? "" : whose);
  for (int step = 0; step <= steps; step += 100) {
    std::printf("%4d  %-12.3g  %-24a", step, std::sqrt(on_cpu[step]), on_cpu[step]);
    other.empty() ? std::puts("") : std::printf("%a\n", other[step]);
  }
  if (!other.empty()) std::puts(on_cpu == other ? "Every step has the same bits." : "They differ.");
  return other.empty() || on_cpu == other;
}

}  // namespace poisson
