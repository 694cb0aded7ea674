// What a graph keeps alive.
#pragma once

#include "core/data_errors.hpp"
#include "core/workspace.hpp"

#include <unordered_set>

namespace ptxx::runtime {

/// Everything that the work of one capture uses.
class Capture : public std::enable_shared_from_this<Capture> {
 public:
  /// `graph_gone` is null for ptxx's own captures.
  explicit Capture(std::shared_ptr<const std::atomic<bool>> graph_gone) : graph_gone_(std::move(graph_gone)) {}
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture();

  void keep(const SharedBlock& block);
  void keep(const SharedKernel& kernel);
  /// Lets later allocations in this capture, on the same stream, use a block whose buffer has been destroyed.
  void add_spare(const SharedBlock& block);
  [[nodiscard]] SharedBlock take_spare(const StreamState& stream, u64 capacity);

  [[nodiscard]] WorkspaceArena& workspace_for(const StreamState& stream);
  /// For after a replay that stopped early, and may have left counters above zero.
  void clear_workspaces(StreamState& stream);
  /// The graph has a word of its own, because it may be replayed on any stream.
  [[nodiscard]] u64 status_address(StreamState& stream);

  /// Notes that the graph's work is about to run on `stream`.
  void visit(StreamState& stream);
  /// Makes the stream's next wait read the graph's status word.
  void watch_on(StreamState& stream);
  [[nodiscard]] bool is_gone() const noexcept { return graph_gone_ && *graph_gone_; }

 private:
  std::shared_ptr<const std::atomic<bool>> graph_gone_;
  std::mutex mutex_;
  std::unordered_set<SharedBlock> blocks_;
  std::unordered_set<SharedKernel> kernels_;
  std::map<std::pair<u64, u64>, std::vector<SharedBlock>> spares_;
  std::map<u64, WorkspaceArena> workspaces_;
  std::shared_ptr<StatusWord> status_;
  u64 last_visitor_ = 0;
};

/// A device's captures: those under way, and other people's graphs for as long as they exist.
class Captures {
 public:
  /// The capture that the stream is part of, or null.
  [[nodiscard]] std::shared_ptr<Capture> of(StreamState& stream);
  /// Begins one of ptxx's own, and returns its number.
  u64 begin(StreamState& stream);
  std::shared_ptr<Capture> end(u64 id);
  /// Forgets those whose graphs are gone. With `regardless`, forgets them all.
  void collect(bool regardless = false) noexcept;

 private:
  std::mutex mutex_;
  std::map<u64, std::shared_ptr<Capture>> by_id_;
  std::atomic<u64> destroyed_when_collected_ = 0;
};

}  // namespace ptxx::runtime
