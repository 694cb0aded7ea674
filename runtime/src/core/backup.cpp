#include "core/backup.hpp"

#include "core/device_state.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace ptxx::runtime {

void Backup::run(Callback<void()> work, bool allowed) {
  struct Scope {
    Backup* outer;
    ~Scope() { watching_ = outer; }
  };
  if (watching_ != nullptr) {
    throw Error(ErrorKind::configuration, "autotune: a trial cannot call autotune; tune the inner kernel first");
  }
  const Scope scope{std::exchange(watching_, this)};
  allowed_ = allowed;
  first_work_ = stream_->timeline().advance();
  work();
}

void Backup::watch(Callback<void()> work) { run(work, true); }

void Backup::forbid(Callback<void()> work) { run(work, false); }

bool Backup::admit(const StreamState& stream) const {
  if (stream.device().is_recorder()) { return false; }
  if (&stream != stream_ || !allowed_) {
    throw Error(ErrorKind::configuration, "autotune: a trial must put all its work on the stream that it is given");
  }
  stream.require_not_captured("autotune");
  return true;
}

bool Backup::covers(const AnySpan& memory) const {
  return std::ranges::any_of(copies_, [&](const Copy& copy) {
    return copy.original.address() <= memory.address() &&
           memory.address() + memory.size_bytes() <= copy.original.address() + copy.original.size_bytes();
  });
}

// The only pinned memory that belongs to a stream is a reply.
bool Backup::is_scratch(const Block& block) const {
  return block.home.get() == stream_ && (block.birth > first_work_ || block.kind == Block::Kind::pinned);
}

void Backup::save(const AnySpan& memory, const SharedBlock& owner) {
  if (memory.empty() || (owner && is_scratch(*owner)) || covers(memory)) { return; }
  Memory& pool = stream_->device().memory();
  const u64 bytes = memory.size_bytes();
  SharedBlock saved = pool.allocate(*stream_, nullptr, {.bytes = bytes, .optional = true});
  if (!saved) { saved = pool.allocate_pinned(bytes); }
  if (owner) { owner->visit(*stream_, false); }
  stream_->backend().copy(stream_->handle(), memory.address(), saved->address, bytes);
  stream_->timeline().advance();
  copies_.push_back({memory, owner, std::move(saved)});
}

void Backup::save(const AnySpan& memory) {
  const SharedBlock* const owner = stream_->usable_block(memory.owner(), "autotune");
  save(memory, owner != nullptr ? *owner : stream_->device().memory().find_escaped(memory.address()));
}

// A bare address has no length, so all of its buffer may change.
void Backup::save_around(u64 address, Owner owner) {
  const SharedBlock* const known = stream_->usable_block(owner, "autotune");
  if (const SharedBlock block = known != nullptr ? *known : stream_->device().memory().find_escaped(address)) {
    return save({block->address, block->capacity}, block);
  }
  if (covers({address, 1}) || !stream_->backend().holds(address)) { return; }
  throw Error(ErrorKind::configuration,
              fmt::format("autotune: a trial is given the address {:#x}, and ptxx cannot tell how much to restore "
                          "there; pass a Span, or list one in .also_restore",
                          address));
}

void Backup::save(const LaunchArgument& argument) {
  if (const std::optional<AnySpan> writable = argument.writable()) { return save(*writable); }
  const auto [kind, bytes] = argument.type();
  using Kind = ParameterType::Kind;
  if (kind != Kind::pointer && kind != Kind::structure && kind != Kind::unknown) { return; }
  for (std::size_t offset = 0; offset + sizeof(u64) <= bytes; offset += sizeof(u64)) {
    u64 word = 0;
    std::memcpy(&word, static_cast<const std::byte*>(argument.data()) + offset, sizeof(u64));
    save_around(word, offset == 0 ? argument.owner() : Owner{});
  }
}

// Where two overlap, the later was saved after work had changed their common part, so the earlier goes last.
void Backup::restore() {
  std::exception_ptr failure;
  for (auto copy = copies_.rbegin(); copy != copies_.rend(); ++copy) {
    try {
      stream_->backend().copy(stream_->handle(), copy->saved->address, copy->original.address(),
                              copy->original.size_bytes());
    } catch (const Error&) { failure = std::current_exception(); }
    stream_->timeline().advance();
  }
  if (failure) { std::rethrow_exception(failure); }
}

}  // namespace ptxx::runtime
