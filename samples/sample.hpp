// What the samples share: some data, a check against the host, and an exit status.
#pragma once

#include <ptxx/runtime.hpp>

#include <fmt/core.h>

#include <cmath>

namespace samples {

using namespace ptxx;

/// Numbers from -1 to 1 that follow no pattern that a kernel could exploit.
inline std::vector<f32> noise(std::size_t count, f64 seed = 1) {
  std::vector<f32> values(count);
  for (std::size_t i = 0; i < count; ++i) { values[i] = static_cast<f32>(std::sin(seed + std::pow(i, 1.5))); }
  return values;
}

/// Says that the results match, or throws. Each may be off by `tolerance` of the expected value, or of `floor`.
template <class Found, class Expected>
void check(std::string_view what, const std::vector<Found>& found, const std::vector<Expected>& expected,
           f64 tolerance = 0, f64 floor = 1) {
  if (found.size() != expected.size()) {
    throw std::runtime_error(fmt::format("{}: {} results, but the host has {}", what, found.size(), expected.size()));
  }
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto ours = static_cast<f64>(found[i]);
    const auto theirs = static_cast<f64>(expected[i]);
    if (!(std::abs(ours - theirs) <= tolerance * std::fmax(std::abs(theirs), floor))) {
      throw std::runtime_error(fmt::format("{}: result {} is {}, but the host has {}", what, i, ours, theirs));
    }
  }
  fmt::print("{}: all {} results match the host\n", what, found.size());
}

/// Runs `program(stream)` on the default device, and turns an exception into a message and an exit status.
template <std::invocable<const Stream&> Program>
int run(const Program& program) {
  try {
    program(Stream{Device::open()});
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}

}  // namespace samples
