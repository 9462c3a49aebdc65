// Reductions over the ranks of an MPI communicator, with the bits of one call on all their elements.
//
//   double d = wf::mpi::dot(MPI_COMM_WORLD, a, b);
//   auto [lo, hi] = wf::mpi::fuse(communicator, wf::min_of(x), wf::max_of(x));
//
// Every rank calls alike, with its own part of the data, in host or device memory. MPI sees only host memory.
#pragma once

#include <mpi.h>

#include "warpfold/call/across.hpp"
#include "warpfold/warpfold.hpp"

namespace warpfold::mpi {

/// MPI returned an error, as it does once the communicator's handler is MPI_ERRORS_RETURN.
class error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

inline void all_reduce(MPI_Comm communicator, int64* words, int64 count, MPI_Op operation) {
  if (count == 0) return;
  const int code = MPI_Allreduce(MPI_IN_PLACE, words, static_cast<int>(count), MPI_INT64_T, operation, communicator);
  if (code == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  MPI_Error_string(code, text, &length);
  throw error(std::string("warpfold: MPI_Allreduce failed: ") + text);
}

inline call::all_reduce exchange_over(MPI_Comm communicator) {
  return [communicator](const call::message_parts& message) {
    all_reduce(communicator, message.words, message.word_count, MPI_SUM);
    all_reduce(communicator, message.peaks, message.peak_count, MPI_MAX);
  };
}

struct link {
  static constexpr bool ends_on_gpu = false;
  MPI_Comm communicator;
  std::optional<stream> on;

  void run(call::plan& work, call::view* operands, call::outlet* outlets, call::fit lengths) const {
    call::run_across(work, on, operands, outlets, lengths, exchange_over(communicator));
  }
};

template <class Form>
struct collective {
  /// Runs where the data lives, or after the work on a stream if one follows the communicator. It waits.
  template <class First, class... Rest>
  auto operator()(MPI_Comm communicator, First&& first, Rest&&... rest) const {
    if constexpr (std::is_convertible_v<First, stream>) {
      return Form::run(link{communicator, stream(first)}, rest...);
    } else {
      return Form::run(link{communicator, std::nullopt}, first, rest...);
    }
  }
};

}  // namespace detail

inline namespace WARPFOLD_ROUTE {

// After the communicator, each takes what its namesake for one rank does.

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
/// Several reductions in one message.
inline constexpr detail::collective<call::several_across> fuse{};

}  // namespace WARPFOLD_ROUTE

/// Makes every rank's accumulator the merger of them all.
template <class T>
void merge(MPI_Comm communicator, accumulator<T>& total) {
  total.merge_across(detail::exchange_over(communicator));
}

}  // namespace warpfold::mpi
