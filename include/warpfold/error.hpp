// What the library throws besides std::invalid_argument and std::overflow_error.
#pragma once

#include <stdexcept>

namespace warpfold {

/// CUDA failed, or is missing. The message names the call and CUDA's reason.
class cuda_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A call over several ranks failed on another of them, which throws the reason.
class rank_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace gpu {
/// Throws cuda_error unless `code` is cudaSuccess.
void check(int code, const char* call);
}  // namespace gpu

}  // namespace warpfold
