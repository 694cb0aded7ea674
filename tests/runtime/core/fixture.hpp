// What every test of the runtime's core starts with.
#pragma once

#include "runtime/kernels.hpp"
#include "support/device.hpp"
#include "support/errors.hpp"
#include "support/process.hpp"

#include <numeric>

/// Checks that an expression throws an `Error` of that kind, whose message has each of the further arguments in it.
#define CHECK_ERROR(expression, kind, ...) \
  CHECK_THROWS_MATCHES(expression, Error, is_error(ErrorKind::kind, __VA_ARGS__))

namespace ptxx::inline testing {

using Words = std::vector<u32>;

struct OnDevice {
  // Loading a module can wait for running kernels, which would defeat a `Gate`.
  OnDevice() {
    device.load(add);
    device.load(expect_zeros);
  }

  Device device = test_device();
  Stream stream{device};
};

inline Words counting_words(std::size_t count) {
  Words words(count);
  std::iota(words.begin(), words.end(), 0U);
  return words;
}

}  // namespace ptxx::inline testing
