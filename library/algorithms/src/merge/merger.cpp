#include "merge/merger.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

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

// Narrow members take a whole register each.
u32 register_bytes(Layout layout) {
  return std::max(layout.size(), static_cast<u32>(layout.leaves().size() * sizeof(u32)));
}

// Small inputs get small tiles, to spread over the device. Large ones get many records a thread, since each thread pays
// for one search, however many it then merges.
MergeTuning usual_shape(const DeviceProperties& device, MergeWork work, u64 records, u32 words) {
  const u64 per_multiprocessor = records * words / device.multiprocessors;
  const auto items = [&](u32 registers) { return registers / words | 1U; };
  if (work == MergeWork::merge) {
    if (per_multiprocessor <= 16384) { return {256, items(words == 1 ? 7 : 8), 1, 0}; }
    return {256, items(33), 4, per_multiprocessor <= 110'000 ? 0U : 2U};
  }
  if (records <= 1280) { return {256, std::min(items(16), 5U), 1, 0}; }
  // One block is still sooner done than several that must meet.
  if (words == 1 && records > 2304 && records <= 6656) { return {512, records <= 3584 ? 7U : 13U, 1, 0}; }
  if (per_multiprocessor <= 4608) { return {256, items(9), 2, 0}; }
  if (per_multiprocessor <= 17408) { return {512, items(17), 2, 0}; }
  if (per_multiprocessor <= 25344) { return {256, items(33), 3, 0}; }
  return {256, items(33), words == 1 ? 4U : 3U, 8};
}

MergeTuning checked_tuning(const Plan& plan, const MergeTuning& tuning) {
  const bool has_ways = tuning.ways > 1 && tuning.ways <= warp_size && std::has_single_bit(tuning.ways);
  if (tuning.threads % warp_size != 0 || tuning.threads < 2 * warp_size || tuning.items == 0 ||
      (tuning.ways != 0 && !has_ways)) {
    plan.fail(ErrorKind::configuration,
              "a MergeTuning needs two or more whole warps, some items, and 0, 2, 4, 8, 16 or 32 ways");
  }
  return tuning;
}

}  // namespace

Value<u64> common_length(const Source& source) {
  return source.has_values() ? Value<u64>{min(source.keys().size(), source.values().size())} : source.keys().size();
}

Merger::Merger(const Source& like, const DeviceOperator& less, const MergeTuning& tuning)
    : less_(Comparator::over(less)),
      items_(tuning.items),
      tile_(like.map([](const DeviceView& column) { return column.element(); }), tuning.items, less_),
      splits_(shared<u64>(2)) {}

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

void Merger::sort(const Source& in, const OutputTile& to) const {
  fetch({in, to.begin, to.count}, 0);
  commit_copies();
  wait_for_copies();
  tile_.sort(to.count);
  write(to);
}

void Merger::merge(const std::vector<SortedRun>& runs, const OutputTile& to) const {
  std::vector<Value<u32>> ends;
  for (const SortedRun& run : runs) {
    const Value<u32> slot = ends.empty() ? Value<u32>{0} : ends.back();
    fetch(run, slot);
    ends.emplace_back(slot + convert<u32>(run.size));
  }
  commit_copies();
  wait_for_copies();
  tile_.merge(ends);
  write(to);
}

Merger::Splits Merger::find_splits(const SortedRun& a, const SortedRun& b, const Value<u64>& rank,
                                   const Value<u32>& count) const {
  if_ (warp_index() < 2) {
    const Value split = split_two(a, b, rank + warp_index() * count, less_, warp_size);
    if_ (lane_index() == 0) { splits_[warp_index()] = split; }
  }
  sync_block();
  return {splits_[0], splits_[1]};
}

void Merger::merge_between(const SortedRun& a, const SortedRun& b, const Value<u64>& rank, const Splits& splits,
                           const OutputTile& to) const {
  const Value<u64> from_a = min(max(splits.through, splits.before) - splits.before, to.count);
  merge({{a.source, a.begin + splits.before, from_a}, {b.source, b.begin + rank - splits.before, to.count - from_a}},
        to);
}

MergeTuning merge_tuning(const Plan& plan, MergeWork work, const Columns<View>& out) {
  u32 bytes = 0;
  u32 words = 0;
  for (const View& column : out) {
    bytes += column.element.size();
    words += tiles_covering(register_bytes(column.element), sizeof(u32));
  }
  const DeviceProperties& device = plan.device();
  MergeTuning tuning = usual_shape(device, work, out.keys().size, words);
  constexpr u32 few_words = 8;
  if (words > few_words) { tuning = {128, 1, 1, std::min(tuning.ways, 4U)}; }
  tuning.blocks_per_multiprocessor =
      std::min(tuning.blocks_per_multiprocessor, device.threads_per_multiprocessor / tuning.threads);

  constexpr u32 bookkeeping_bytes = 128;
  const auto needed = [&] {
    return u64{(tuning.threads + 1) * tuning.items + 1} * bytes + tuning.threads * sizeof(u32) + bookkeeping_bytes;
  };
  while (needed() > device.shared_bytes_per_block && tuning.threads > 2 * warp_size) { tuning.threads /= 2; }
  if (needed() > device.shared_bytes_per_block) {
    plan.fail(ErrorKind::type, fmt::format("records of {} bytes are too large for this device's shared memory; order "
                                           "their indices instead, and gather by those",
                                           bytes));
  }
  return checked_tuning(plan, WithTuning<MergeTuning>::or_else(tuning));
}

}  // namespace ptxx::algorithms
