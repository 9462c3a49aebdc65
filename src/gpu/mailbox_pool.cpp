// Lending mailboxes, and polling one.
#include "gpu/mailbox_pool.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

namespace warpfold::gpu {

mailbox* mailbox_pool::take() {
  const std::lock_guard<std::mutex> lock(mutex_);
  if (unused_.empty()) {
    constexpr int per_page = 64;
    const capture_permit permit;
    void* page = nullptr;
    check(cudaHostAlloc(&page, per_page * sizeof(mailbox), cudaHostAllocMapped), "cudaHostAlloc");
    for (int i = 0; i < per_page; ++i) unused_.push_back(static_cast<mailbox*>(page) + i);
  }
  mailbox* box = unused_.back();
  unused_.pop_back();
  *box = {};
  return box;
}

void mailbox_pool::give_back(mailbox* box) {
  const std::lock_guard<std::mutex> lock(mutex_);
  unused_.push_back(box);
}

uint64 await_mail(const mailbox& box, cudaStream_t stream) {
  using clock = std::chrono::steady_clock;
  using std::chrono::microseconds;
  constexpr int polls_per_look = 256;
  constexpr microseconds quiet_spin(100);  // no system call can delay a short call's result
  constexpr microseconds busy_wait(5000);  // from here on, the shortest sleep costs about 1%
  constexpr microseconds longest_sleep(1000);

  const clock::time_point start = clock::now();
  for (bool drained = false;;) {
    for (int poll = 0; poll < polls_per_look; ++poll) {
      const uint64 low = __atomic_load_n(&box.words[0], __ATOMIC_ACQUIRE);
      const uint64 high = __atomic_load_n(&box.words[1], __ATOMIC_ACQUIRE);
      if ((low & high & mailbox::filled) != 0) return high << 32 | static_cast<uint32>(low);
    }
    if (drained) throw cuda_error("warpfold: the kernel ended without a result");
    const clock::duration waited = clock::now() - start;
    if (waited < quiet_spin) continue;
    if (waited > busy_wait) std::this_thread::sleep_for(std::min<clock::duration>(waited / 128, longest_sleep));

    const capture_permit permit;  // another thread may be capturing
    const cudaError_t progress = cudaStreamQuery(stream);
    if (progress != cudaErrorNotReady) check(progress, "the work on the stream");
    drained = progress == cudaSuccess;
  }
}

}  // namespace warpfold::gpu
