// The memory behind `Stream::workspace`.
#pragma once

#include "core/memory.hpp"

namespace ptxx::runtime {

/// One stream's workspace, or its workspace within one capture.
class WorkspaceArena {
 public:
  [[nodiscard]] Workspace lend(StreamState& stream, const std::shared_ptr<Capture>& capture, u64 counters, u64 words);
  /// Memory that one launch of a graph keeps to itself, with the first tag in each counter.
  [[nodiscard]] Workspace lend_for_good(StreamState& stream, const std::shared_ptr<Capture>& capture, u64 counters,
                                        u64 words);
  /// Notes that a kernel stopped early, and may have left counters above zero.
  void spoil() noexcept { spoiled_ = true; }
  /// The same for a graph, whose replays ask for nothing: makes all its memory as new, in the stream's order.
  void clear(StreamState& stream);
  /// Gives up its memory, which refers back to the stream.
  void close() noexcept;

 private:
  std::mutex mutex_;
  // The last is in use. Another thread may have been lent an earlier one, and not have launched yet; since sizes
  // double, keeping those costs little.
  std::vector<SharedBlock> blocks_;
  std::vector<Workspace> lent_for_good_;
  u64 counters_ = 0;
  u64 words_ = 0;
  u32 last_tag_ = 0;
  // A replay has the tags of the one before, so a graph needs a node that clears the words. It costs a microsecond.
  bool words_repeat_ = false;
  std::atomic<bool> spoiled_ = false;
};

}  // namespace ptxx::runtime
