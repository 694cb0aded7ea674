// Few keys from each sequence. Blocks make shortlists of parts of it, and the last to finish makes one of theirs.
// Where the host knows the lengths, it divides the sequences. Otherwise each block takes a segment, and leaves a long
// one to a second launch.
#include <algorithm>
#include <cmath>

#include "base/mailboxes.hpp"
#include "top_k/heat.hpp"
#include "top_k/tuning.hpp"

namespace ptxx::algorithms {
namespace {

// A part of a sequence, which one block takes.
struct SequencePart {
  u64 sequence;
  u32 part;
  u32 parts;
};

// One launch finds the `wanted` keys of each sequence that follow the `found` ones.
struct Round {
  const DeviceView& keys;
  std::optional<DeviceSegments> segments;
  const Source& out;
  const KeyOrder& order;
  Value<u64> k;
  std::optional<Value<u64>> found;
  Value<u32> wanted;
  TopKTuning tuning;

  [[nodiscard]] Heat heat(Shortlist& list, const Value<u64>& sequence) const {
    const DeviceSegments::Bounds bounds =
        segments ? segments->bounds(sequence) : DeviceSegments::Bounds{0, keys.size()};
    return {keys, order, tuning, list, bounds.begin, bounds.end};
  }

  [[nodiscard]] Value<u64> first_place(const Value<u64>& sequence) const { return sequence * k + found.value_or(0); }

  // The last entry that earlier rounds have found. The first round checks the segment instead.
  [[nodiscard]] std::optional<AnyValue> begin(const Heat& heat, const Value<u64>& sequence,
                                              const Value<u32>& part) const {
    std::optional<AnyValue> floor;
    if (found) {
      const AnyValue nobody = no_entry(heat.entry());
      const auto last_found = [&] { return heat.entry_at(convert<u64>(out.values().read(first_place(sequence) - 1))); };
      floor = select(heat.end - heat.begin > *found, last_found, nobody);
    } else if (segments) {
      if_ (part == 0 && thread_index() == 0) {
        const DeviceSegments::Bounds bounds = segments->checked_bounds(sequence);
        if_ (bounds.end - bounds.begin < k) { data_error("a segment has fewer keys than top_k is to find", sequence); }
      }
    }
    return floor;
  }

  void write(const Heat& heat, const Value<u64>& sequence) const {
    heat.write(out, first_place(sequence), wanted, segments.has_value());
  }
};

std::optional<DeviceSegments> cut_to(const std::optional<DeviceSegments>& segments, const DeviceView& keys) {
  return segments ? std::optional{segments->within(keys.size())} : std::nullopt;
}

// The list starts as zeros, and its first element only counts the others. Overlapping ranges can fill it up.
Value<bool> list_parts(const DeviceView& list, const Value<u64>& sequence, const Value<u64>& parts) {
  Var<bool> listed = false;
  if_ (thread_index() == 0) {
    const Value<u64> first = atomic_add(list.pointer()->member(0), parts) + 1U;
    listed = first + parts <= list.size();
    for (const Value part : range(select(listed, convert<u32>(parts), 0U))) {
      list.write(first + part, make<SequencePart>(sequence, part, convert<u32>(parts)));
    }
  }
  return sync_block_any(listed);
}

void top_k_of_wholes(const DeviceView& keys, const std::optional<DeviceSegments>& segments, const Source& out,
                     const KeyOrder& order, Value<u64> k, const std::optional<Value<u64>>& found, Value<u32> wanted,
                     Layout entry, Shortlist::Shape shape, TopKTuning tuning,
                     const std::optional<DeviceView>& long_parts, Value<u64> part_length) {
  const Round round{keys, cut_to(segments, keys), out, order, k, found, wanted, tuning};
  Shortlist list{entry, shape, wanted};
  const Value<u64> sequences = segments ? round.segments->count() : Value<u64>{1};
  for (const Value sequence :
       range(convert<u64>(block_index(Axis::x)), sequences, grid_size(Axis::x), {.unroll = false})) {
    const Heat heat = round.heat(list, sequence);
    if (long_parts) {
      if_ (heat.end - heat.begin > part_length) {
        if_ (list_parts(*long_parts, sequence, (heat.end - heat.begin - 1) / part_length + 1)) { continue_(); }
      }
    }
    heat.collect(0, 1, round.begin(heat, sequence, 0));
    round.write(heat, sequence);
  }
}

// Without a list, each sequence has `equal_parts`. A sequence's parts have consecutive blocks.
void top_k_of_parts(const DeviceView& keys, const std::optional<DeviceSegments>& segments, const Source& out,
                    const KeyOrder& order, Value<u64> k, const std::optional<Value<u64>>& found, Value<u32> wanted,
                    Layout entry, Shortlist::Shape shape, TopKTuning tuning,
                    const std::optional<DeviceView>& long_parts, Value<u32> equal_parts, const AnyPointer& finalists,
                    const DeviceWorkspace& workspace) {
  const Round round{keys, cut_to(segments, keys), out, order, k, found, wanted, tuning};
  Shortlist list{entry, shape, wanted};
  const Value block = block_index(Axis::x);
  const Value<SequencePart> own = long_parts
                                      ? Value<SequencePart>{long_parts->read(block + u64{1})}
                                      : Value<SequencePart>{block / equal_parts, block % equal_parts, equal_parts};
  const Value sequence = own[&SequencePart::sequence];
  const Value part = own[&SequencePart::part];
  const Value parts = own[&SequencePart::parts];
  if (segments) {
    if_ (parts == 0 || sequence >= round.segments->count()) { exit_(); }
  }
  const Heat heat = round.heat(list, sequence);
  const std::optional<AnyValue> floor = round.begin(heat, sequence, part);
  const Value<u32> room = Shortlist::Shape::room_for(wanted);
  const Value<u32> first_block = block - part;
  Var<bool> is_final = false;
  while_ (true) {
    heat.collect(part, parts, floor,
                 Heat::Finalists{finalists + convert<u64>(first_block) * room, parts * room, is_final});
    if_ (is_final) { break_(); }
    heat.publish(finalists + convert<u64>(block) * room, room);
    Var<bool> finishes_last = false;
    if_ (thread_index() == 0) {
      const Value last = parts - 1;
      finishes_last = atomic_inc(workspace.counters + first_block, last, Order::acq_rel) == last;
    }
    if_ (!sync_block_any(finishes_last)) { exit_(); }
    is_final = true;
  }
  round.write(heat, sequence);
}

// How the sequences are shared among blocks.
struct Division {
  // The parts of every sequence, if they are known.
  u32 equal_parts = 1;
  // Otherwise, the length of the parts of long segments, or 0 if none can be long.
  u64 part_length = 0;
  // The most parts that there can be, or 0 if each sequence stays whole.
  u64 blocks = 0;
};

Division divide(const DeviceProperties& device, const TopKJob& job, const TopKTuning& tuning, u32 room) {
  if (tuning.parts == 0 && job.segments && job.segments->form != Segments::Form::uniform) {
    constexpr u64 tiles_per_part = 32;
    const u64 shortest = std::min<u64>(tiles_per_part * tuning.threads * tuning.run * tuning.rows, 1 << 16);
    const u64 length = std::max(shortest, job.keys.size / (u64{4} * device.multiprocessors));
    // A second launch must be able to save more than it costs.
    return job.keys.size > 4 * length ? Division{0, length, 2 * job.keys.size / length} : Division{};
  }
  // More parts shorten each block's own work, and lengthen the last one's.
  const auto balanced = static_cast<u64>(2 * std::sqrt(static_cast<double>(job.mean_length()) / room));
  const u64 tiles = tiles_covering(job.mean_length(), tuning.threads * tuning.run * tuning.rows);
  const u64 resident = u64{tuning.blocks_per_multiprocessor} * device.multiprocessors;
  const u64 parts = tuning.parts != 0 ? tuning.parts : std::min({resident / job.sequences(), tiles, balanced});
  return parts > 1 ? Division{static_cast<u32>(parts), 0, parts * job.sequences()} : Division{};
}

}  // namespace

void plan_shortlists(Plan& plan, const TopKJob& job, const TopKTuning& tuning) {
  const TopKTuning for_long = top_k_tuning(plan, job, job.keys.size);
  const u64 per_round = std::min<u64>({job.k, tuning.most_keys, for_long.most_keys});
  const u32 room = Shortlist::Shape::room_for(static_cast<u32>(per_round));
  const Division division = divide(plan.device(), job, tuning, room);
  const bool is_listed = division.part_length != 0;
  const std::optional list =
      is_listed ? std::optional{plan.scratch(layout_of<SequencePart>(), division.blocks + 1)} : std::nullopt;
  const View finalists = division.blocks != 0 ? plan.scratch(job.entry(), division.blocks * room) : View{};
  const Workspace workspace = division.blocks != 0 ? plan.stream().workspace(division.blocks, 0) : Workspace{};

  for (u64 found = 0; found < job.k; found += per_round) {
    const auto launch = [&](auto kernel, const TopKTuning& shape, const auto&... more) -> Step& {
      return plan.launch("top_k", {.block = shape.threads, .min_blocks = shape.blocks_per_multiprocessor}, kernel,
                         job.keys, job.segments, job.out, job.order, job.k,
                         found != 0 ? std::optional{found} : std::nullopt,
                         static_cast<u32>(std::min(job.k - found, per_round)), job.entry(),
                         shortlist_shape(shape, per_round), shape, list, more...);
    };
    if (list) { plan.clear(list->memory); }
    if (division.equal_parts <= 1) {
      launch(top_k_of_wholes, tuning, division.part_length)
          .blocks(std::min<u64>(job.sequences(), plan.device().max_grid.x));
    }
    if (division.blocks != 0) {
      launch(top_k_of_parts, is_listed ? for_long : tuning, division.equal_parts, finalists, workspace)
          .blocks(division.blocks);
    }
  }
}

}  // namespace ptxx::algorithms
