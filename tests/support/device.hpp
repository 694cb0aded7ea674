// The device that tests run on.
#pragma once

#include <ptxx/runtime.hpp>

namespace ptxx::inline testing {

/// The device that `PTXX_DEVICE` chooses, opened once for the whole program so that each kernel is loaded once.
inline Device& test_device() {
  static Device device = Device::open();
  return device;
}

}  // namespace ptxx::inline testing
