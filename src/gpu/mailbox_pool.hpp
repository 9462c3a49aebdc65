// Brings a result to the host through mapped memory, which is quicker to poll than a stream is to wait for.
#pragma once

#include <mutex>
#include <vector>

#include "gpu/runtime.hpp"
#include "warpfold/gpu/arguments.hpp"

namespace warpfold::gpu {

/// One for each context, and never destroyed.
class mailbox_pool {
 public:
  /// An empty mailbox, the caller's alone until it is given back.
  mailbox* take();
  void give_back(mailbox* box);

 private:
  std::mutex mutex_;
  std::vector<mailbox*> unused_;
};

/// Waits for the kernel on `stream` to fill `box`, and returns the bits. Throws if the stream fails.
uint64 await_mail(const mailbox& box, cudaStream_t stream);

}  // namespace warpfold::gpu
