// A message between ranks, carried by Python.
#pragma once

#include <algorithm>

#include "framework.hpp"
#include "warpfold/call/tallies.hpp"

namespace warpfold::python {

/// It takes the GIL. `all_reduce(words, "SUM" or "MAX")` gets a copy, since a traceback may hold on to it.
inline call::all_reduce exchange_through(nb::handle all_reduce) {
  return [all_reduce](const call::message_parts& message) {
    const nb::gil_scoped_acquire held;
    const auto send = [&](int64* words, const int64& count, const char* operation) {
      if (count == 0) return;
      constexpr int64 stride = 1;
      const allocation copy = numpy().allocate({}, {element::int64, {memory::host}, false, 1, &count, &stride});
      std::copy_n(words, count, static_cast<int64*>(copy.data));
      all_reduce(copy.array, operation);
      std::copy_n(static_cast<const int64*>(copy.data), count, words);
    };
    send(message.words, message.word_count, "SUM");
    send(message.peaks, message.peak_count, "MAX");
  };
}

}  // namespace warpfold::python
