#include "merge/merger.hpp"

#include <algorithm>

#include "select/row_writer.hpp"

namespace ptxx::algorithms {
namespace {

// The copies need no registers, so all of a tile's are in flight at once.
void fetch_directly(const AnyPointer& from, const AnyPointer& to, const Value<u32>& count) {
  const u32 bytes = std::min(from.element().alignment(), max_access_bytes);
  const Layout word = Layout::opaque(bytes, bytes);
  const Value<u32> words = count * (from.element().size() / bytes);
  const AnyPointer own_from = from.as(word) + thread_index();
  const AnyPointer own_to = to.as(word) + thread_index();
  constexpr u32 batch = 4;
  const u32 threads = declared_block_size("a merge");
  for (const Value first : range(0U, words, batch * threads, {.unroll = false})) {
    const AnyPointer batch_from = own_from + first;
    const AnyPointer batch_to = own_to + first;
    const Value left = convert<i32>(words - first - thread_index());
    for (u32 offset = 0; offset < batch * threads; offset += threads) {
      if_ (static_cast<i32>(offset) < left) { copy_async(batch_to + offset, batch_from + offset, bytes); }
    }
  }
}

void fetch_through_registers(const DeviceView& from, const Value<u64>& begin, const AnyPointer& to,
                             const Value<u32>& count, u32 batch) {
  for (const Value first : range(thread_index(), count, batch * block_size(), {.unroll = false})) {
    Items items;
    for (u32 item = 0; item < batch; ++item) {
      items.push_back(from.read(begin + min(first + item * block_size(), count - 1)));
    }
    for (u32 item = 0; item < batch; ++item) {
      const Value slot = first + item * block_size();
      if_ (slot < count) { to[slot] = items[item]; }
    }
  }
}

void finish_fetches() {
  commit_copies();
  wait_for_copies();
}

}  // namespace

Value<u64> common_length(const Source& source) {
  return source.has_values() ? Value<u64>{min(source.keys().size(), source.values().size())} : source.keys().size();
}

Merger::Merger(const Source& like, const DeviceOperator& less, const MergeTuning& tuning)
    : items_(tuning.items),
      tile_(like.map([](const DeviceView& column) { return column.element(); }), tuning.items, Comparator::over(less)) {
}

void Merger::fetch(const SortedRun& run, const Value<u32>& slot) const {
  const Value count = convert<u32>(run.size);
  for (std::size_t index = 0; index < run.source.size(); ++index) {
    const DeviceView& column = run.source[index];
    const AnyPointer to = tile_.column(index) + slot;
    const std::optional<AnyPointer> memory = column.pointer();
    if (memory && column.element().alignment() >= sizeof(u32) && current_target() >= sm_80) {
      fetch_directly(*memory + run.begin, to, count);
    } else {
      constexpr u32 loads_in_flight = 8;
      fetch_through_registers(column, run.begin, to, count, std::min(items_, loads_in_flight));
    }
  }
}

void Merger::write(const OutputTile& to) const {
  const u32 threads = declared_block_size("a merge");
  const Value<u64> own = to.begin + thread_index();
  const Value left = convert<i32>(to.count - thread_index());
  for (std::size_t index = 0; index < to.out.size(); ++index) {
    const RowWriter writer{to.out[index], own};
    const AnyPointer slots = tile_.column(index) + thread_index();
    for (u32 offset = 0; offset < items_ * threads; offset += threads) {
      const AnyValue element = slots[offset];
      if_ (static_cast<i32>(offset) < left) { writer.write(offset, element); }
    }
  }
  sync_block();
}

void Merger::sort(const Value<u32>& count) const {
  finish_fetches();
  tile_.sort(count);
}

void Merger::merge(const std::vector<Value<u32>>& ends) const {
  finish_fetches();
  tile_.merge(ends);
}

}  // namespace ptxx::algorithms
