// Points in a stream's work.
#pragma once

#include <ptxx/runtime/handles.hpp>

#include <memory>

namespace ptxx {

/// The point that a stream had been given work up to when `Stream::record` was called.
class Event {
 public:
  /// Whether the work before it has finished.
  [[nodiscard]] bool is_done() const;
  /// Waits for the work before it. Data errors stay with their stream.
  void synchronize() const;
  /// Waits for both events, and gives the device's time from `start` to this one.
  [[nodiscard]] double milliseconds_since(const Event& start) const;

 private:
  friend runtime::Access;

  Event() = default;

  std::shared_ptr<runtime::EventState> state_;
};

}  // namespace ptxx
