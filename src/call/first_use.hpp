// Filling a plan.
#pragma once

#include <atomic>
#include <memory>

#include "warpfold/call/description.hpp"

namespace warpfold::call {

/// Threads that race each make one, and one is kept. No lock is held, so a fork is safe.
template <class Program>
const Program& at_first_use(std::atomic<const Program*>& place, const description& what) {
  const Program* kept = place.load(std::memory_order_acquire);
  if (kept != nullptr) return *kept;
  auto made = std::make_unique<const Program>(what);
  return place.compare_exchange_strong(kept, made.get()) ? *made.release() : *kept;
}

}  // namespace warpfold::call
