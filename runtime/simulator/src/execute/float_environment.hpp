// Control of the host's floating-point unit, which does the simulator's arithmetic.
#pragma once

#include "code/step.hpp"

#include <cfenv>

namespace ptxx::simulator {

/// For a scope, undoes the caller's settings, such as flushing to zero or trapping on NaN.
class StandardFloats {
 public:
  StandardFloats() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~StandardFloats() { std::fesetenv(&callers_); }
  StandardFloats(const StandardFloats&) = delete;
  StandardFloats& operator=(const StandardFloats&) = delete;

 private:
  std::fenv_t callers_{};
};

/// Changes the rounding for a scope within `StandardFloats`.
class RoundingMode {
 public:
  explicit RoundingMode(Rounding rounding) {
    constexpr std::array modes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    std::fesetround(modes[static_cast<u8>(rounding)]);
  }
  ~RoundingMode() { std::fesetround(FE_TONEAREST); }
  RoundingMode(const RoundingMode&) = delete;
  RoundingMode& operator=(const RoundingMode&) = delete;
};

}  // namespace ptxx::simulator
