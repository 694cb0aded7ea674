// Copies of the memory that some work may change, taken as the work is given to its stream.
#pragma once

#include "core/stream_state.hpp"

namespace ptxx::runtime {

/// Saves each stretch of the caller's memory just before work first uses it, in the stream's order.
class Backup {
 public:
  explicit Backup(StreamState& stream) : stream_(&stream), first_work_(stream.timeline().advance()) {}

  /// Runs `work`, and saves the memory that it uses and did not allocate. It must use only this stream, or one that
  /// records.
  void watch(Callback<void()> work);
  /// Runs `work`, which must use only streams that record.
  void forbid(Callback<void()> work);
  /// The backup that is watching this thread's work, or null.
  [[nodiscard]] static Backup* watching() noexcept { return watching_; }

  /// Throws unless work can be watched there. Returns whether that work really runs.
  bool admit(const StreamState& stream) const;
  void save(const AnySpan& memory);
  void save(const LaunchArgument& argument);
  /// Puts everything back as it was when it was saved. One failure does not stop the rest.
  void restore();

 private:
  struct Copy {
    AnySpan original;
    /// Null for other people's memory.
    SharedBlock owner;
    SharedBlock saved;
  };

  void run(Callback<void()> work, bool allowed);
  void save(const AnySpan& memory, const SharedBlock& owner);
  void save_around(u64 address, Owner owner);
  [[nodiscard]] bool covers(const AnySpan& memory) const;
  [[nodiscard]] bool is_scratch(const Block& block) const;

  static inline thread_local Backup* watching_ = nullptr;

  StreamState* stream_;
  u64 first_work_;
  bool allowed_ = false;
  std::vector<Copy> copies_;
};

}  // namespace ptxx::runtime
