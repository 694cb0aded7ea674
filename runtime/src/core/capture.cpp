#include "core/device_state.hpp"

namespace ptxx::runtime {

Capture::~Capture() {
  if (status_) { status_->standing = false; }
}

void Capture::keep(const SharedBlock& block) {
  const std::scoped_lock lock{mutex_};
  blocks_.insert(block);
}

void Capture::keep(const SharedKernel& kernel) {
  const std::scoped_lock lock{mutex_};
  kernels_.insert(kernel);
}

void Capture::add_spare(const SharedBlock& block) {
  const std::scoped_lock lock{mutex_};
  spares_[{block->home->serial(), block->capacity}].push_back(block);
}

SharedBlock Capture::take_spare(const StreamState& stream, u64 capacity) {
  const std::scoped_lock lock{mutex_};
  std::vector<SharedBlock>& blocks = spares_[{stream.serial(), capacity}];
  if (blocks.empty()) { return nullptr; }
  SharedBlock block = std::move(blocks.back());
  blocks.pop_back();
  return block;
}

WorkspaceArena& Capture::workspace_for(const StreamState& stream) {
  const std::scoped_lock lock{mutex_};
  return workspaces_[stream.serial()];
}

void Capture::clear_workspaces(StreamState& stream) {
  const std::scoped_lock lock{mutex_};
  for (auto& [serial, arena] : workspaces_) { arena.clear(stream); }
}

u64 Capture::status_address(StreamState& stream) {
  std::unique_lock lock{mutex_};
  if (!status_) {
    lock.unlock();
    const std::shared_ptr<StatusWord> word = make_status_word(stream, shared_from_this());
    word->standing = graph_gone_ != nullptr;
    lock.lock();
    if (!status_) { status_ = word; }
  }
  const std::shared_ptr<StatusWord> word = status_;
  lock.unlock();
  // ptxx never sees somebody else's graph replayed, so its errors go to the stream that it was captured on.
  if (graph_gone_) { stream.errors().watch(word); }
  return word->block->address;
}

void Capture::visit(StreamState& stream) {
  const std::scoped_lock lock{mutex_};
  if (last_visitor_ == stream.serial()) { return; }
  for (const SharedBlock& block : blocks_) { block->visit(stream, false); }
  last_visitor_ = stream.serial();
}

void Capture::watch_on(StreamState& stream) {
  if (status_) { stream.errors().watch(status_); }
}

std::shared_ptr<Capture> Captures::of(StreamState& stream) {
  const std::optional<u64> id = stream.timeline().capture_id();
  if (!id) { return nullptr; }
  const std::scoped_lock lock{mutex_};
  if (const auto found = by_id_.find(*id); found != by_id_.end()) { return found->second; }
  auto capture = std::make_shared<Capture>(stream.backend().watch_graph(stream.handle()));
  return by_id_[*id] = std::move(capture);
}

u64 Captures::begin(StreamState& stream) {
  Backend& backend = stream.backend();
  const auto enter = [&] { backend.begin_capture(stream.handle()); };
  const std::scoped_lock lock{mutex_};
  stream.timeline().enter_capture(enter);
  try {
    const u64 id = backend.capture_id(stream.handle()).value_or(0);
    by_id_[id] = std::make_shared<Capture>(nullptr);
    return id;
  } catch (...) {
    succeeds([&] { static_cast<void>(backend.end_capture(stream.handle())); });
    throw;
  }
}

std::shared_ptr<Capture> Captures::end(u64 id) {
  const std::scoped_lock lock{mutex_};
  return std::move(by_id_.extract(id).mapped());
}

void Captures::collect(bool regardless) noexcept {
  if (graphs_destroyed() == destroyed_when_collected_ && !regardless) { return; }
  // Destroyed after the lock is released, since that frees memory.
  std::map<u64, std::shared_ptr<Capture>> gone;
  const std::scoped_lock lock{mutex_};
  destroyed_when_collected_ = graphs_destroyed().load();
  for (auto next = by_id_.begin(); next != by_id_.end();) {
    const auto entry = next++;
    if (regardless || entry->second->is_gone()) { gone.insert(by_id_.extract(entry)); }
  }
}

}  // namespace ptxx::runtime
