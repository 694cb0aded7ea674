#include "permute/windows.hpp"

#include <ptxx/collectives/scan.hpp>

namespace ptxx::algorithms {

// One partitioning pass: groups tiles by `key >> shift`, and appends each group to its place in `to`.
class DeviceWindows::Pass {
 public:
  Pass(const Store& to, u32 groups, u32 shift, Tile tile, u32 counters)
      : to_(to),
        groups_(groups),
        shift_(shift),
        tile_size_(block::tile_size(tile)),
        grouping_(groups, tile, counters),
        moves_(shared<u32>(groups)),
        keys_(shared<u32>(tile_size_)) {
    if (to.payloads) { payloads_ = shared(to.payloads->element(), tile_size_); }
  }

  // The tile's groups are numbered from `first_group`.
  void append(const Items& keys, const Items& payloads, const Global<u32>& cursors,
              const Value<u32>& first_group) const {
    const auto group_of = [&](const Value<u32>& key) -> Value<u32> { return (key >> shift_) - first_group; };
    Items groups;
    for (const AnyValue& key : keys) { groups.emplace_back(group_of(key)); }
    grouping_.count(groups);

    // The reservation travels while the tile is staged.
    const Value<u32> move = reserve(cursors + first_group);
    const Items slots = grouping_.take_slots(groups);
    for (std::size_t item = 0; item < keys.size(); ++item) {
      const AnyValue& slot = slots[item];
      if_ (slot < tile_size_) {
        keys_[slot] = keys[item];
        if (to_.payloads) { payloads_[slot] = payloads[item]; }
      }
    }
    if_ (thread_index() < groups_) { moves_[thread_index()] = move; }
    sync_block();

    for (const Value slot : range(thread_index(), min(grouping_.total(), tile_size_), block_size())) {
      const Value key = keys_[slot];
      const Value<u32> place = slot + moves_[group_of(key)];
      to_.keys[place] = convert(key, to_.keys.element());
      if (to_.payloads) { (*to_.payloads)[place] = payloads_[slot]; }
    }
  }

 private:
  // For the group with this thread's number, the distance from its slots to its places.
  [[nodiscard]] Value<u32> reserve(const Global<u32>& cursors) const {
    const Value group = min(thread_index(), groups_ - 1);
    const Value start = grouping_.start(group);
    const Value<u32> size = grouping_.start(group + 1) - start;
    Var<u32> place = 0;
    if_ (thread_index() < groups_ && size != 0) { place = atomic_add(cursors + group, size); }
    return place - start;
  }

  SharedScope scope_;
  const Store& to_;
  u32 groups_;
  u32 shift_;
  u32 tile_size_;
  TileGrouping grouping_;
  Shared<u32> moves_;
  Shared<u32> keys_;
  AnyPointer payloads_;
};

void DeviceWindows::partition(const RecordSource& source) const {
  for (const Value window : grid_stride(windows_ + 1, {.unroll = false})) { cursors_[window] = 0; }
  sync_grid();
  count_windows(source);
  sync_grid();
  if_ (block_index(Axis::x) == 0) {
    lay_out_windows();
    if (coarse_) { lay_out_coarse_groups(); }
  }
  sync_grid();
  split_source(source);
  sync_grid();
  if (coarse_) {
    split_coarse_groups();
    sync_grid();
  }
}

void DeviceWindows::count_windows(const RecordSource& source) const {
  const SharedScope scope;
  // Half a tile keeps enough loads in flight, and compiles sooner.
  const Tile tile{.rows = shape_.items / 2};
  const u32 at_once = shape_.counted_at_once;
  const Shared<u32> counts = shared<u32>(at_once + 1);
  for (const Value first_window : range(0U, windows_, at_once, {.unroll = false})) {
    fill_shared(counts, at_once + 1, 0U);
    sync_block();
    for_each_tile(source.size, tile, [&](const Value<u64>& first, const Value<u32>& count) {
      for (const AnyValue& key : source.keys(first, tile, count)) {
        atomic_add(counts + min((key >> shape_.window_bits) - first_window, at_once), 1);
      }
    });
    sync_block();
    for (const Value window : range(thread_index(), min(windows_ - first_window, at_once), block_size())) {
      const Value count = counts[window];
      if_ (count != 0) { atomic_add(cursors_ + first_window + window, count); }
    }
    sync_block();
  }
}

void DeviceWindows::lay_out_windows() const {
  constexpr u32 each = 8;
  Var<u32> before = 0;
  for (const Value first : range(0U, windows_ + 1, block::tile_size({.run = each}), {.unroll = false})) {
    const Value own = first + thread_index() * each;
    Items counts;
    for (u32 item = 0; item < each; ++item) {
      counts.emplace_back(select(own + item < windows_, cursors_[own + item], 0U));
    }
    const auto scanned = block::scan(counts, ops::plus, before);
    for (u32 item = 0; item < each; ++item) {
      if_ (own + item <= windows_) {
        starts_[own + item] = scanned.exclusive[item];
        cursors_[own + item] = scanned.exclusive[item];
      }
    }
    before = scanned.total;
  }
  sync_block();
}

// Each group begins with a tile of its own, so no tile of the second pass is empty or mixes groups.
void DeviceWindows::lay_out_coarse_groups() const {
  const u32 size = block::tile_size(striped());
  const Value begin = starts_[min(thread_index() << shape_.fine_bits, windows_)];
  const Value end = starts_[min((thread_index() + 1) << shape_.fine_bits, windows_)];
  const auto scanned = block::scan((end - begin + (size - 1)) / size * size, ops::plus);
  if_ (thread_index() < shape_.coarse_groups) { coarse_cursors_[thread_index()] = scanned.exclusive; }
  if_ (thread_index() == 0) { coarse_cursors_[shape_.coarse_groups] = scanned.total; }
}

void DeviceWindows::split_source(const RecordSource& source) const {
  const Pass pass = coarse_ ? Pass{*coarse_, shape_.coarse_groups, coarse_shift(), striped(), shape_.counters}
                            : Pass{fine_, 1U << shape_.fine_bits, shape_.window_bits, striped(), shape_.counters};
  for_each_tile(source.size, striped(), [&](const Value<u64>& first, const Value<u32>& count) {
    const Items payloads = fine_.payloads ? source.payloads(first, striped(), count) : Items{};
    const Items keys = source.keys(first, striped(), count);
    pass.append(keys, payloads, coarse_ ? coarse_cursors_ : cursors_, 0);
  });
}

void DeviceWindows::split_coarse_groups() const {
  const Tile tile{.run = 4, .rows = shape_.items / 4};
  const Pass pass{fine_, 1U << shape_.fine_bits, shape_.window_bits, tile, shape_.counters};
  const Value<u64> length = coarse_cursors_[shape_.coarse_groups];
  for_each_tile(length, tile, [&](const Value<u64>& first, const Value<u32>& /*count*/) {
    const Value<u32> group = coarse_->keys[first] >> coarse_shift();
    Items keys = block::load_aligned(coarse_->keys + first, tile);
    const Items payloads = coarse_->payloads ? block::load_aligned(*coarse_->payloads + first, tile) : Items{};
    const Value<u32> left = coarse_cursors_[group] - convert<u32>(first);
    for (u32 item = 0; item < keys.size(); ++item) {
      keys[item] = select(block::position_in_tile(tile, item) < left, keys[item], no_key);
    }
    pass.append(keys, payloads, cursors_, group << shape_.fine_bits);
  });
}

// Windows lie on a line of work, on which each is as long as its records and a fixed cost. Each block takes an equal
// stretch of it, so neither a crowded window nor many sparse ones hold the others up.
void DeviceWindows::visit(u32 granule, const WindowVisitor& visitor) const {
  const auto work_before = [&](const Value<u32>& window) -> Value<u64> {
    return starts_[window] + window * u64{window_size() / 2};
  };
  const Value<u64> stretch = work_before(windows_) / grid_size(Axis::x) + 1;
  const Value<u64> from = block_index(Axis::x) * stretch;

  Var<u32> window = 0;
  Var<u32> step = bit_floor(windows_);
  while_ (step != 0) {
    const Value<u32> later = min(window + step, windows_);
    if_ (work_before(later) <= from) { window = later; }
    step /= 2;
  }
  while_ (window < windows_) {
    const Value start = starts_[window];
    const Value<u32> size = starts_[window + 1] - start;
    const Value<u64> before = work_before(window);
    if_ (before >= from + stretch) { break_(); }
    const auto split_at = [&](const Value<u64>& work) -> Value<u32> {
      return start + convert<u32>(min((max(work, before) - before + (granule - 1)) / granule * granule, size));
    };
    const Value begin = split_at(from);
    const Value end = split_at(from + stretch);
    if_ (begin < end) {
      sync_block();
      visit_records(begin, end, visitor);
      sync_block();
      visitor.finish(window << shape_.window_bits);
    }
    window += 1;
  }
}

void DeviceWindows::visit_records(const Value<u32>& begin, const Value<u32>& end, const WindowVisitor& visitor) const {
  for (const Value first : range(begin, end, block::tile_size(striped()), {.unroll = false})) {
    const Value count = min(end - first, block::tile_size(striped()));
    const Items keys = block::load(fine_.keys + first, striped(), count);
    const Items payloads = fine_.payloads ? block::load(*fine_.payloads + first, striped(), count) : keys;
    for (u32 item = 0; item < keys.size(); ++item) {
      const Value<u32> place = convert<u32>(keys[item]) % window_size();
      if_ (block::position_in_tile(striped(), item) < count) { visitor.take(place, payloads[item]); }
    }
  }
}

}  // namespace ptxx::algorithms
