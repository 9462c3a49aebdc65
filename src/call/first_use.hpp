// Fills one of a plan's slots at its first use.
#pragma once

#include <atomic>
#include <memory>

namespace warpfold::call {

/// Threads that race each call `make`, and one result is kept. No lock is held, so a fork is safe.
template <class T, class Make>
const T& at_first_use(std::atomic<const T*>& slot, const Make& make) {
  const T* kept = slot.load(std::memory_order_acquire);
  if (kept != nullptr) return *kept;
  auto made = std::make_unique<const T>(make());
  return slot.compare_exchange_strong(kept, made.get(), std::memory_order_acq_rel) ? *made.release() : *kept;
}

}  // namespace warpfold::call
