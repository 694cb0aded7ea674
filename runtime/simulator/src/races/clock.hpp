// A vector clock over all the agents of a launch.
#pragma once

#include "code/lanes.hpp"

#include <memory>

namespace ptxx::simulator {

/// The kinds of agent whose progress a clock follows.
enum class Channel : u8 {
  thread,      ///< A thread's own accesses.
  block,       ///< Those of all the threads of a block.
  copy,        ///< A thread's `cp.async` copies.
  bulk_read,   ///< The reads of a thread's bulk groups.
  bulk_write,  ///< Their writes.
  ticket,      ///< One bulk copy that completes on an mbarrier.
  matrix,      ///< The reads of a warp's asynchronous matrix multiplications.
  read_only,   ///< Loads that no write of the launch may come before or after. No clock has these.
};

/// Maps agents to the latest time of theirs that is known. Copies share their parts, so copying is cheap, and a join
/// costs only as much as the two clocks differ.
class Clock {
 public:
  struct Node;

  [[nodiscard]] bool empty() const { return root_ == nullptr && signalled_ == nullptr; }
  [[nodiscard]] u32 at(Channel channel, u32 agent, bool with_signalled) const;
  void raise(Channel channel, u32 agent, u32 time);
  /// Raises some of the 32 agents from `first`, which is a multiple of 32.
  void raise(Channel channel, u32 first, LaneMask agents, u32 time);
  void join(const Clock& other);
  /// The same times as only signalled: the accesses have ended, but what they stored may not be visible.
  [[nodiscard]] Clock as_signal() const;

  /// Whether they are copies of each other.
  friend bool operator==(const Clock&, const Clock&) = default;

 private:
  std::shared_ptr<const Node> root_;
  std::shared_ptr<const Node> signalled_;
};

}  // namespace ptxx::simulator
