#include "core/device_state.hpp"

#include <fmt/core.h>

namespace ptxx::runtime {
namespace {

// Frees in the stream's order where it can, and otherwise once all work has finished.
void give_back(DeviceState& device, StreamState* stream, std::vector<BlockCache::Entry> entries) {
  const auto release_on = [&device](CUstream handle, const std::vector<BlockCache::Entry>& all) {
    for (const auto& entry : all) { device.backend().release(handle, entry.address, entry.capacity); }
  };
  const auto in_order = [&] {
    release_on(stream->handle(), entries);
    stream->timeline().advance();
  };
  if (entries.empty() || (stream != nullptr && stream->timeline().if_open(in_order))) { return; }
  device.retire([&device, release_on, all = std::move(entries)] { release_on(device.side_stream(), all); });
}

// Returns 0 if the block's allocator has no memory left.
u64 take_from_allocator(const Block& block) {
  void* const memory = block.allocator->allocate(block.capacity, block.home->handle());
  if (address_of(memory) % Allocator::alignment == 0) { return address_of(memory); }
  block.allocator->release(memory, block.capacity, block.home->handle());
  throw Error(ErrorKind::configuration,
              fmt::format("allocate: the stream's allocator gave the address {}; it must give multiples of {}", memory,
                          Allocator::alignment));
}

// `if_open` only asks, since the allocator must not run under the stream's lock.
void return_to_allocator(DeviceState& device, const Block& block) {
  const auto release_on = [allocator = block.allocator, memory = host_pointer(block.address),
                           bytes = block.capacity](CUstream stream) { allocator->release(memory, bytes, stream); };
  const auto nothing = [] {};
  if (!block.shared && block.home->timeline().if_open(nothing)) { return release_on(block.home->handle()); }
  device.retire_to_allocator([&device, release_on] { release_on(device.side_stream()); });
}

}  // namespace

bool Memory::obtain(Block& block, bool captured, const Need& need) {
  if (need.counted && block.counted_bytes == 0) {
    if (allocated_.fetch_add(need.bytes) + need.bytes > limit_) {
      allocated_ -= need.bytes;
      return false;
    }
    block.counted_bytes = need.bytes;
  }
  Backend& backend = device_->backend();
  if (captured) {
    block.address = backend.allocate(device_->side_stream(), block.capacity);
    backend.synchronize(device_->side_stream());
  } else if (block.allocator) {
    block.address = take_from_allocator(block);
    block.birth = block.home->timeline().advance();
  } else {
    block.address = block.home->cache().take(block.capacity);
    if (block.address == 0) { block.address = backend.allocate(block.home->handle(), block.capacity); }
    block.birth = block.home->timeline().advance();
  }
  return block.address != 0;
}

SharedBlock Memory::allocate(StreamState& stream, const std::shared_ptr<Capture>& capture, const Need& need) {
  device_->collect();
  // A graph's memory must stay valid between replays, and another allocator might spoil the capture.
  std::shared_ptr<Allocator> allocator = capture ? nullptr : need.allocator;
  // The simulator gets exact sizes and fresh addresses, so that it can judge every access.
  const u64 capacity = device_->is_gpu() && !allocator ? BlockCache::capacity_for(need.bytes) : need.bytes;
  if (capture && need.counted) {
    if (SharedBlock spare = capture->take_spare(stream, capacity)) { return spare; }
  }
  auto block = std::make_shared<Block>(*device_, Block::Kind::device);
  block->capacity = capacity;
  block->home = stream.shared_from_this();
  block->capture = capture;
  block->allocator = std::move(allocator);
  if (!obtain(*block, capture != nullptr, need)) {
    if (need.optional) { return nullptr; }
    device_->reclaim();
    if (!obtain(*block, capture != nullptr, need)) {
      const std::string_view source = block->allocator ? " from the stream's allocator" : "";
      block.reset();
      throw_out_of_memory(fmt::format("{} bytes{}", need.bytes, source));
    }
  }
  if (capture) { capture->keep(block); }
  return block;
}

SharedBlock Memory::allocate_pinned(u64 bytes) {
  auto block = std::make_shared<Block>(*device_, Block::Kind::pinned);
  block->capacity = bytes;
  block->address = device_->backend().allocate_pinned(bytes);
  if (block->address == 0) {
    throw Error(ErrorKind::out_of_memory, fmt::format("allocate_pinned: the host cannot pin {} more bytes", bytes));
  }
  return block;
}

void Memory::throw_out_of_memory(std::string_view request) const {
  const DeviceProperties& properties = device_->properties();
  throw Error(ErrorKind::out_of_memory,
              fmt::format("allocate: {} has no room for {}; ptxx's buffers hold {} of its {} bytes; destroy some, or "
                          "work on less data at a time",
                          properties.name, request, allocated_.load(), std::min(limit_.load(), properties.memory)));
}

void Memory::release_device_memory(Block& block) {
  const BlockCache::Entry entry{block.address, block.capacity};
  if (!block.shared && device_->is_gpu() && block.capacity <= BlockCache::largest_block) {
    if (block.home->cache().put(entry)) { return; }
    // A full cache starts again, or sizes that are no longer asked for would hold it for ever.
    flush_cache(*block.home);
  }
  give_back(*device_, block.shared ? nullptr : block.home.get(), {entry});
}

void Memory::release(Block& block) noexcept {
  allocated_ -= block.counted_bytes;
  if (block.escaped) {
    const std::scoped_lock lock{mutex_};
    escaped_.erase(block.address);
  }
  if (block.address == 0 || block.kind == Block::Kind::module_global) { return; }
  succeeds([&] {
    if (block.allocator) { return return_to_allocator(*device_, block); }
    if (block.kind == Block::Kind::device) { return release_device_memory(block); }
    const auto unpin = [&backend = device_->backend(), address = block.address, bytes = block.capacity] {
      backend.release_pinned(address, bytes);
    };
    return block.home && !block.shared && block.home->timeline().is_idle() ? unpin() : device_->retire(unpin);
  });
}

void Memory::flush_cache(StreamState& stream, bool for_good) {
  give_back(*device_, &stream, stream.cache().drain(for_good));
}

void Memory::note_escape(const SharedBlock& block) {
  block->shared = true;
  const std::scoped_lock lock{mutex_};
  escaped_[block->address] = block;
  block->escaped = true;
}

SharedBlock Memory::find_escaped(u64 address) {
  SharedBlock block;
  {
    const std::scoped_lock lock{mutex_};
    const auto after = escaped_.upper_bound(address);
    if (after != escaped_.begin()) { block = std::prev(after)->second.lock(); }
  }
  return block && address - block->address < block->capacity ? block : nullptr;
}

}  // namespace ptxx::runtime
