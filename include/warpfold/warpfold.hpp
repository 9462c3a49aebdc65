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
#include "warpfold/device.hpp"
#include "warpfold/elementwise.hpp"
#include "warpfold/matrices.hpp"
#include "warpfold/matvec.hpp"
#include "warpfold/norms.hpp"
#include "warpfold/reductions.hpp"
