// Overriding the numbers that a primitive derives from the device, for sweeps and tests.
#pragma once

namespace ptxx {

/// While it lives, this thread's calls use the given tuning, such as a `ReduceTuning`. Results stay right, but the
/// order of a floating-point sum may change.
template <class Tuning>
class WithTuning {
 public:
  explicit WithTuning(const Tuning& tuning) : tuning_(tuning), outer_(innermost()) { innermost() = &tuning_; }
  ~WithTuning() { innermost() = outer_; }
  WithTuning(const WithTuning&) = delete;
  WithTuning& operator=(const WithTuning&) = delete;

  /// The override, if there is one.
  static Tuning or_else(const Tuning& usual) { return innermost() != nullptr ? *innermost() : usual; }

 private:
  static const Tuning*& innermost() {
    static thread_local const Tuning* tuning = nullptr;
    return tuning;
  }

  Tuning tuning_;
  const Tuning* outer_;
};

}  // namespace ptxx
