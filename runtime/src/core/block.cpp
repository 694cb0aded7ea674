// Blocks, the slots that spans see them through, and the cache of small ones.
#include "core/device_state.hpp"

#include <bit>

namespace ptxx::runtime {
namespace {

struct SlotTable {
  std::mutex mutex;
  std::deque<Slot> slots;
  Slot* first_free = nullptr;
};

SlotTable& slot_table() {
  // Never destroyed, because static buffers may be destroyed after any other static.
  static auto* const table = new SlotTable;
  return *table;
}

}  // namespace

Block::~Block() { device->memory().release(*this); }

void Block::visit(StreamState& stream, bool captured) {
  if (home.get() == &stream || !home) { return; }
  shared = true;
  if (captured || last_visitor_ == stream.serial()) { return; }
  // Until its stream gets to the allocation, the memory may still belong to earlier work.
  const std::scoped_lock lock{mutex_};
  if (!ready_) { ready_ = home->timeline().has_finished(birth) ? nullptr : home->timeline().fence(); }
  if (*ready_) { (*ready_)->hold_back(stream.handle()); }
  last_visitor_ = stream.serial();
}

Owner open_slot(SharedBlock block) {
  SlotTable& table = slot_table();
  const std::scoped_lock lock{table.mutex};
  Slot* const slot = table.first_free != nullptr ? table.first_free : &table.slots.emplace_back();
  table.first_free = slot->next_free;
  slot->block = std::move(block);
  return {slot, slot->generation};
}

SharedBlock close_slot(Owner owner) noexcept {
  SlotTable& table = slot_table();
  const std::scoped_lock lock{table.mutex};
  ++owner.slot->generation;
  owner.slot->next_free = std::exchange(table.first_free, owner.slot);
  return std::move(owner.slot->block);
}

u64 BlockCache::capacity_for(u64 bytes) noexcept {
  if (bytes > largest_block) { return bytes; }
  const u64 step = std::max<u64>(std::bit_floor(bytes) / 8, 512);
  return (bytes + step - 1) / step * step;
}

u64 BlockCache::take(u64 capacity) noexcept {
  const std::scoped_lock lock{mutex_};
  const auto found = addresses_.find(capacity);
  if (found == addresses_.end() || found->second.empty()) { return 0; }
  const u64 address = found->second.back();
  found->second.pop_back();
  bytes_ -= capacity;
  return address;
}

bool BlockCache::put(Entry entry) {
  const std::scoped_lock lock{mutex_};
  if (closed_ || bytes_ + entry.capacity > most_bytes) { return false; }
  addresses_[entry.capacity].push_back(entry.address);
  bytes_ += entry.capacity;
  return true;
}

std::vector<BlockCache::Entry> BlockCache::drain(bool for_good) {
  const std::scoped_lock lock{mutex_};
  std::vector<Entry> entries;
  for (const auto& [capacity, addresses] : addresses_) {
    for (const u64 address : addresses) { entries.push_back({address, capacity}); }
  }
  addresses_.clear();
  bytes_ = 0;
  closed_ = closed_ || for_good;
  return entries;
}

}  // namespace ptxx::runtime
