// What is made at first use, and then kept.
#pragma once

#include <atomic>
#include <memory>

#include "warpfold/call/description.hpp"

namespace warpfold::call {

/// Threads that race each make one, and one is kept. No lock is held, so a fork is safe.
template <class T, class Make>
const T& made_once(std::atomic<const T*>& place, const Make& make) {
  const T* kept = place.load(std::memory_order_acquire);
  if (kept != nullptr) return *kept;
  std::unique_ptr<const T> made = make();
  return place.compare_exchange_strong(kept, made.get()) ? *made.release() : *kept;
}

template <class Program>
const Program& at_first_use(std::atomic<const Program*>& place, const description& what) {
  return made_once(place, [&] { return std::make_unique<const Program>(what); });
}

}  // namespace warpfold::call
