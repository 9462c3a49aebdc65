// Turns a description into machine code with NVRTC. None of this needs a GPU.
#pragma once

#include <string>
#include <vector>

#include "gpu/kernel_cache.hpp"
#include "warpfold/call/plan.hpp"

namespace warpfold::gpu {

/// The device headers, which the build copies into the library.
struct embedded_headers {
  std::vector<const char*> names;
  std::vector<const char*> texts;
  const char* sha256;
};
const embedded_headers& device_headers();

/// The instantiation that nvcc would make for the same call, as C++.
std::string kernel_name(const call::description& what, kernel_choice which = {});

/// All that the machine code depends on. An architecture is a number such as 90.
std::string cache_key(const std::string& kernel, int architecture);

struct machine_code {
  std::string symbol;
  std::string cubin;
};

machine_code find_or_compile(const std::string& kernel, int architecture, const kernel_cache& cache);

}  // namespace warpfold::gpu
