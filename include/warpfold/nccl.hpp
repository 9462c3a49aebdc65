// Reductions over the ranks of an NCCL communicator, with the bits of one call on all their elements.
//
//   wf::nccl::dot(communicator, stream, a, b, out);
//   wf::nccl::fuse(communicator, stream, wf::min_of(x).into(lo), wf::max_of(x).into(hi));
//
// Every rank calls alike, with its own part of the data. A call is queued, and nothing leaves the GPUs.
#pragma once

#include <nccl.h>

#include "warpfold/call/across.hpp"
#include "warpfold/warpfold.hpp"

namespace warpfold::nccl {

/// NCCL returned an error.
class error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

inline void check(ncclResult_t outcome) {
  if (outcome != ncclSuccess) throw error(std::string("warpfold: NCCL failed: ") + ncclGetErrorString(outcome));
}

struct link {
  static constexpr bool ends_on_gpu = true;
  ncclComm_t communicator;
  stream on;

  void run(call::plan& work, call::view* operands, call::outlet* outlets, call::fit lengths) const {
    call::enqueue_across(work, on, operands, outlets, lengths, [this](const call::message_parts& message) {
      check(ncclGroupStart());
      ncclResult_t outcome = all_reduce(message.words, message.word_count, ncclInt64, ncclSum);
      if (outcome == ncclSuccess && message.peak_count > 0)
        outcome = all_reduce(message.peaks, message.peak_count, ncclUint64, ncclMax);
      const ncclResult_t ended = ncclGroupEnd();
      check(outcome);
      check(ended == ncclInProgress ? await_queueing() : ended);
    });
  }

 private:
  ncclResult_t all_reduce(int64* words, int64 count, ncclDataType_t type, ncclRedOp_t operation) const {
    return ncclAllReduce(words, words, static_cast<std::size_t>(count), type, operation, communicator, on.handle());
  }

  /// A communicator that does not block may not have put its work on the stream yet, and ours must follow that.
  [[nodiscard]] ncclResult_t await_queueing() const {
    ncclResult_t state = ncclInProgress;
    while (state == ncclInProgress) check(ncclCommGetAsyncError(communicator, &state));
    return state;
  }
};

template <class Form>
struct collective {
  /// Not between ncclGroupStart and ncclGroupEnd, which would hold the message back until after it is read.
  template <class... Arguments>
  void operator()(ncclComm_t communicator, stream on, Arguments&&... arguments) const {
    Form::run(link{communicator, on}, arguments...);
  }
};

}  // namespace detail

inline namespace WARPFOLD_ROUTE {

// After the communicator, each takes what the queued form of its namesake for one rank does.

inline constexpr detail::collective<call::one_across<ops::sum>> sum{};
inline constexpr detail::collective<call::one_across<ops::dot>> dot{};
inline constexpr detail::collective<call::one_across<ops::mean>> mean{};
inline constexpr detail::collective<call::one_across<ops::variance>> var{};
inline constexpr detail::collective<call::one_across<ops::deviation>> std{};
inline constexpr detail::collective<call::one_across<ops::norm_2>> norm{};
inline constexpr detail::collective<call::one_across<ops::cosine>> cosine{};
inline constexpr detail::collective<call::one_across<ops::min>> min{};
inline constexpr detail::collective<call::one_across<ops::max>> max{};
/// Each rank has some columns of a, and those elements of b. Each gets all of `out`.
inline constexpr detail::collective<call::matvec_across> matvec{};
/// Several reductions in one grouped call.
inline constexpr detail::collective<call::several_across> fuse{};

}  // namespace WARPFOLD_ROUTE
}  // namespace warpfold::nccl
