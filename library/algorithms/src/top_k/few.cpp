// Few keys from each sequence. Blocks make shortlists of parts of it, and the last to finish makes one of theirs.
#include <algorithm>
#include <bit>
#include <cmath>

#include "base/mailboxes.hpp"
#include "top_k/job.hpp"
#include "top_k/shortlist.hpp"

namespace ptxx::algorithms {
namespace {

constexpr u32 prefetch_line_bytes = 128;

// One block's work on one sequence.
struct Heat {
  const DeviceView& keys;
  const KeyOrder& order;
  TopKTuning tuning;
  Shortlist& list;
  Value<u64> begin;
  Value<u64> end;

  [[nodiscard]] Layout entry() const { return list.entries().element(); }
  [[nodiscard]] AnyValue entry_at(const Value<u64>& position) const {
    return make_entry(entry(), order.encode(keys.read(position)), position);
  }

  void prefetch_tile(const Value<u64>& first, u32 tile_size) const {
    const std::optional<AnyPointer> memory = keys.pointer();
    if (!memory || tuning.prefetch_tiles == 0) { return; }
    const u32 per_line = prefetch_line_bytes / keys.element().size();
    for (u32 offset = 0; offset < tile_size; offset += per_line * tuning.threads) {
      const Value own = thread_index() * per_line + offset;
      if_ (own < tile_size && first + own < end) { prefetch(*memory + (first + own)); }
    }
  }

  // The parts take turns at the tiles. Entries up to `floor` have been found by an earlier launch.
  void collect_part(const Value<u32>& part, const Value<u32>& parts, const std::optional<AnyValue>& floor) const {
    const Tile tile{tuning.run, tuning.rows};
    const u32 size = block::tile_size(tile);
    const Value all_tiles = convert<u32>((end - begin + (size - 1)) / size);
    const auto start_of = [&](const Value<u32>& own) { return Value<u64>{begin + (own * parts + part) * u64{size}}; };
    list.collect((all_tiles + (parts - 1 - part)) / parts, begin, end, [&](const Shortlist::TileAfter& tile_after) {
      const Value first = start_of(tile_after(0));
      const Value count = count_in_tile(first, end, tile);
      prefetch_tile(start_of(tile_after(tuning.prefetch_tiles)), size);
      Items entries = keys.load(first, tile, count);
      const AnyValue first_word = convert(first, word_of(entry()));
      for (u32 item = 0; item < entries.size(); ++item) {
        entries[item] =
            make_entry(entry(), order.encode(entries[item]), first_word + block::position_in_tile(tile, item));
      }
      return Shortlist::Offer{entries, [=](u32 item) -> Value<bool> {
                                const Value<bool> exists = block::position_in_tile(tile, item) < count;
                                return floor ? Value<bool>{exists && entry_precedes(*floor, entries[item])} : exists;
                              }};
    });
  }

  // Fills `room` places, the spare ones with an entry that is beyond every cut.
  void publish(const AnyPointer& places, const Value<u32>& room) const {
    const AnyValue nobody = make_entry(entry(), ~u64{0}, ~u64{0});
    for (const Value slot : range(thread_index(), room, block_size(), {.unroll = false})) {
      places[slot] = select(slot < list.count(), list.entries()[slot], nobody);
    }
    sync_block();
  }

  void collect_finalists(const AnyPointer& finalists, const Value<u32>& count) const {
    const u32 items = tuning.run * tuning.rows;
    const u32 size = items * tuning.threads;
    const AnyValue nobody = make_entry(entry(), ~u64{0}, ~u64{0});
    list.collect((count + (size - 1)) / size, begin, end, [&](const Shortlist::TileAfter& tile_after) {
      const Value<u32> first = tile_after(0) * size + thread_index();
      const AnyPointer own = finalists + first;
      Items entries;
      for (u32 offset = 0; offset < size; offset += tuning.threads) {
        entries.emplace_back(select(first + offset < count, own[offset], nobody));
      }
      return Shortlist::Offer{entries, [](u32) { return Value<bool>{true}; }};
    });
  }

  void write(const Source& out, const Value<u64>& first_place, const Value<u32>& wanted, bool pad) const {
    list.sort();
    for (const Value slot : range(thread_index(), wanted, block_size(), {.unroll = false})) {
      if_ (slot < list.count()) { write_winner(keys, position_of(list.entries()[slot]), out, first_place + slot); }
      if (!pad) { continue; }
      if_ (slot >= list.count()) {
        for (const DeviceView& column : out) { column.write(first_place + slot, zero_of(column.element())); }
      }
    }
  }
};

Value<bool> is_last_to_finish(const DeviceWorkspace& workspace, const Value<u64>& sequence, const Value<u32>& parts) {
  Var<bool> last = false;
  if_ (thread_index() == 0) {
    last = atomic_inc(workspace.counters + sequence, parts - 1, Order::acq_rel) == parts - 1;
  }
  return sync_block_any(last);
}

void report_bad_segment(const DeviceSegments& segments, const Value<u64>& segment, const Value<u64>& k) {
  const DeviceSegments::Bounds bounds = segments.checked_bounds(segment);
  if_ (bounds.end - bounds.begin < k) { data_error("a segment has fewer keys than top_k is to find", segment); }
}

// Finds the `wanted` keys of each sequence that follow the `found` ones. With finalists, the grid has a block for each
// part of each sequence.
void shortlist_kernel(const DeviceView& keys, const std::optional<DeviceSegments>& given, const Source& out,
                      const KeyOrder& order, const std::optional<AnyPointer>& finalists,
                      const DeviceWorkspace& workspace, Value<u32> shared_among, Value<u64> k,
                      const std::optional<Value<u64>>& found, Value<u32> wanted, Layout entry, Shortlist::Shape shape,
                      TopKTuning tuning) {
  Shortlist list{entry, shape, wanted};
  const std::optional segments = given ? std::optional{given->within(keys.size())} : std::nullopt;
  const Value<u32> parts = finalists ? shared_among : Value<u32>{1};
  const Value<u32> part = block_index(Axis::x) % parts;
  const Value<u64> sequences = segments ? segments->count() : Value<u64>{1};
  for (const Value sequence :
       range(convert<u64>(block_index(Axis::x) / parts), sequences, grid_size(Axis::x), {.unroll = false})) {
    const DeviceSegments::Bounds bounds =
        segments ? segments->bounds(sequence) : DeviceSegments::Bounds{0, keys.size()};
    const Heat heat{keys, order, tuning, list, bounds.begin, bounds.end};
    const Value<u64> first_place = sequence * k + (found ? *found : Value<u64>{0});
    std::optional<AnyValue> floor;
    if (found) {
      const AnyValue nobody = make_entry(entry, ~u64{0}, ~u64{0});
      floor = select(
          bounds.end - bounds.begin > *found,
          [&] { return heat.entry_at(convert<u64>(out.values().read(first_place - 1))); }, nobody);
    } else if (segments) {
      if_ (part == 0 && thread_index() == 0) { report_bad_segment(*segments, sequence, k); }
    }

    heat.collect_part(part, parts, floor);
    if (finalists) {
      const Value<u32> room = Shortlist::Shape::room_for(wanted);
      const AnyPointer own = *finalists + sequence * (parts * room);
      heat.publish(own + part * room, room);
      if_ (!is_last_to_finish(workspace, sequence, parts)) { exit_(); }
      heat.collect_finalists(own, parts * room);
    }
    heat.write(out, first_place, wanted, segments.has_value());
  }
}

Shortlist::Shape shortlist_shape(const TopKTuning& tuning, u64 k) {
  constexpr u64 fewest = 16;
  return {tuning.threads, tuning.run * tuning.rows,
          static_cast<u32>(std::min<u64>(std::bit_ceil(std::max(k, fewest)), tuning.most_keys))};
}

// More parts shorten each block's own work, and lengthen the last one's.
u32 parts_for(const TopKJob& job, const TopKTuning& tuning, u64 resident, u32 room) {
  if (tuning.parts != 0) { return tuning.parts; }
  const u64 length = job.keys.size / job.sequences();
  const auto balanced = static_cast<u64>(2 * std::sqrt(static_cast<double>(length) / room));
  const u64 tiles = tiles_covering(length, tuning.threads * tuning.run * tuning.rows);
  return static_cast<u32>(std::max<u64>(std::min({resident / job.sequences(), tiles, balanced}), 1));
}

}  // namespace

TopKTuning top_k_tuning(const DeviceProperties& device, const TopKJob& job) {
  const u64 length = job.keys.size / job.sequences();
  const bool fills_device = job.keys.size >= u64{device.multiprocessors} * 8192;
  TopKTuning tuning;
  if (job.segments && length <= 4096) { tuning.threads = length <= 256 ? 32 : 128; }
  // Segments begin anywhere, so their keys are loaded singly.
  const u32 items = (tuning.threads < 512 ? 8 : fills_device ? 16 : 4) * 8 / job.entry().size();
  tuning.run = job.segments ? 1 : std::min(run_length(job.keys.widest_in_memory()), items);
  tuning.rows = items / tuning.run;

  const auto bytes = [&] {
    const u64 staged = u64{tuning.threads} * tuning.run * job.keys.widest_in_memory();
    return shortlist_shape(tuning, job.k).shared_bytes(job.entry()) + staged;
  };
  while (bytes() > device.shared_bytes_per_block && tuning.threads > warp_size) {
    tuning.threads /= 2;
    tuning.most_keys /= 2;
  }
  tuning.blocks_per_multiprocessor = static_cast<u32>(std::clamp<u64>(
      device.shared_bytes_per_multiprocessor / (bytes() + 1024), 1, std::min(1024 / tuning.threads, 16U)));
  return WithTuning<TopKTuning>::or_else(tuning);
}

void plan_shortlists(Plan& plan, const TopKJob& job, const TopKTuning& tuning) {
  const Shortlist::Shape shape = shortlist_shape(tuning, job.k);
  const u32 room = Shortlist::Shape::room_for(static_cast<u32>(std::min<u64>(job.k, shape.most_wanted)));
  const u64 resident = u64{tuning.blocks_per_multiprocessor} * plan.device().multiprocessors;
  const u32 parts = parts_for(job, tuning, resident, room);
  const u64 blocks = std::min<u64>(job.sequences() * parts, plan.device().max_grid.x);
  const std::optional finalists = parts > 1 ? std::optional{plan.scratch(job.entry(), blocks * room)} : std::nullopt;
  const Workspace workspace = plan.stream().workspace(parts > 1 ? job.sequences() : 1, 1);
  for (u64 found = 0; found < job.k; found += shape.most_wanted) {
    plan.launch("top_k", {.block = tuning.threads, .min_blocks = tuning.blocks_per_multiprocessor}, shortlist_kernel,
                job.keys, job.segments, job.out, job.order, finalists, workspace, parts, job.k,
                found != 0 ? std::optional{found} : std::nullopt,
                static_cast<u32>(std::min<u64>(job.k - found, shape.most_wanted)), job.entry(), shape, tuning)
        .blocks(blocks);
  }
}

}  // namespace ptxx::algorithms
