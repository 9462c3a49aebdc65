// Comparing results bit for bit, and skipping where there is no GPU.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <sstream>
#include <string>
#include <vector>

#include "warpfold/device.hpp"

namespace support {

template <class T>
unsigned long bits(T x) {
  unsigned long word = 0;
  std::memcpy(&word, &x, sizeof(T));
  return word;
}

/// Text that differs whenever the bits do, and that reads well in a failure.
template <class T>
std::string exactly(T x) {
  std::ostringstream text;
  text << std::hexfloat << x << " (0x" << std::hex << bits(x) << ")";
  return text.str();
}

/// Element-wise results: any NaN matches any other.
template <class T>
testing::AssertionResult same_elements(const std::vector<T>& actual, const std::vector<T>& expected) {
  if (actual.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (bits(actual[i]) != bits(expected[i]) && !(std::isnan(actual[i]) && std::isnan(expected[i]))) {
      return testing::AssertionFailure() << "element " << i << " is " << exactly(actual[i]) << ", not "
                                         << exactly(expected[i]);
    }
  }
  return testing::AssertionSuccess();
}

/// The message of the Error that `call` throws.
template <class Error, class Call>
std::string message_of(const Call& call) {
  try {
    static_cast<void>(call());
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

class gpu_test : public testing::Test {
 protected:
  void SetUp() override {
    if (!warpfold::has_gpu()) GTEST_SKIP() << "no GPU";
  }
};

}  // namespace support
