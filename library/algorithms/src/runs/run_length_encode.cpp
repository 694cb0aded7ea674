// A run's length is the distance between two heads, so a tile stages where its heads are, and scans no values.
#include <ptxx/algorithms/runs/run_length.hpp>

#include "runs/run_scan.hpp"
#include "select/neighbours.hpp"

namespace ptxx::algorithms {
namespace {

// Slot `i` of a room has the position in the tile of head `i`, and the slot after the last has the tile's end.
class HeadPositions {
 public:
  explicit HeadPositions(const MarkedChain& chain) : chain_(chain), stage_(chain, Scalar::u16, 1) {}

  [[nodiscard]] Value<u32> take_room() { return stage_.take_room(); }

  // Ends with a barrier. Keeps the room and the number of heads.
  [[nodiscard]] TileSummary summarise(const TileSpan& span, const Ranking& heads, const Value<u32>& room) const {
    const AnyPointer slots = stage_.room(room);
    Items positions;
    for (u32 item = 0; item < chain_.tile.items(); ++item) {
      positions.emplace_back(convert<u16>(block::position_in_tile(chain_.tile, item)));
    }
    heads.place(positions, slots);
    if_ (thread_index() == 0) { slots[heads.total()] = convert<u16>(span.count); }
    sync_block();
    const Value<u32> open = span.count - select(heads.total() != 0, convert<u32>(slots[heads.total() - 1]), 0U);
    return {aggregate_of(total(), convert_all({heads.total(), open}, chain_.counter)), {room, heads.total()}};
  }

  [[nodiscard]] Value<u32> at(const Items& kept, const Value<u32>& slot) const {
    return convert<u32>(stage_.room(kept[0])[slot]);
  }

  // Writes the runs with `writer`, whose results are to be their lengths.
  void finish(const TileSpan& span, const Items& kept, const Partial& before, RunWriter writer) const {
    writer.result_of = [&](const Value<u32>& slot) -> AnyValue {
      const Value begin = at(kept, slot);
      return at(kept, slot + 1) - begin;
    };
    writer.complete = [&](const AnyValue& carried) -> AnyValue { return carried + at(kept, 0); };
    writer.write(span, kept[1], before);
  }

  [[nodiscard]] Layout total() const { return run_total(chain_.counter, chain_.counter); }

 private:
  const MarkedChain& chain_;
  Stage stage_;
};

void write_run_length(const DeviceView& lengths, const Value<u64>& run, const AnyValue& length) {
  lengths.write(run, length);
  const Layout type = lengths.element();
  const u32 bits = 8 * type.size() - (is_signed(type.scalar()) ? 1 : 0);
  if (bits >= 8 * length.layout().size()) { return; }
  if_ ((length >> bits) != 0U) { data_error("a run is too long for the type of the lengths", run); }
}

void encode_runs_kernel(const MarkedChain& chain, const DeviceKeys& keys, const DeviceView& out_keys,
                        const DeviceView& out_lengths, const DeviceView& count) {
  HeadPositions positions{chain};
  const Stage staged_keys{chain, keys.view.element()};
  const auto summarise = [&](const TileSpan& span) {
    const DeviceKeys::Loaded loaded = keys.load(chain, span);
    const Ranking heads{chain.tile, run_heads(loaded, chain.tile, span)};
    const Value room = positions.take_room();
    heads.place(loaded.keys, staged_keys.room(room));
    return positions.summarise(span, heads, room);
  };
  const auto finish = [&](const TileSpan& span, const Items& kept, const Partial& before) {
    const AnyPointer own_keys = staged_keys.room(kept[0]);
    positions.finish(
        span, kept, before,
        {.end = out_keys.size(),
         .write_head = [&](const Value<u32>& slot, const Value<u64>& run) { out_keys.write(run, own_keys[slot]); },
         .write_result = std::bind_front(write_run_length, out_lengths),
         .write_count = [&](const Value<u64>& runs) { write_length(out_keys, count, runs); }});
  };
  zero_counts_if_empty(keys.view.size(), count);
  chain.run(keys.view.size(), {JoinRunTotals{Builtin::plus}, positions.total(), summarise, finish});
}

// The heads of the runs in the sequence that says of each key whether it differs from the one before.
Value<u32> heads_of_changes(const MarkedChain& chain, const DeviceKeys& keys, const TileSpan& span) {
  const AnyValue two_before_warp = keys.near_warp(chain.tile, span, -2);
  const DeviceKeys::Loaded loaded = keys.load(chain, span);
  const Value changes = run_heads(loaded, chain.tile, span);
  DeviceKeys::Loaded flags{{}, convert<u32>(keys_differ(two_before_warp, loaded.before_warp))};
  for (u32 item = 0; item < chain.tile.items(); ++item) { flags.keys.emplace_back(changes >> item & 1U); }
  return run_heads(flags, chain.tile, span);
}

// The odd runs of that sequence are those of repeats, and each lacks only the key that is repeated.
void repeated_runs_kernel(const MarkedChain& chain, const DeviceKeys& keys, const DeviceView& out_offsets,
                          const DeviceView& out_lengths, const DeviceView& count) {
  HeadPositions positions{chain};
  const auto summarise = [&](const TileSpan& span) {
    const Ranking heads{chain.tile, heads_of_changes(chain, keys, span)};
    return positions.summarise(span, heads, positions.take_room());
  };
  const auto finish = [&](const TileSpan& span, const Items& kept, const Partial& before) {
    const auto write_offset = [&](const Value<u32>& slot, const Value<u64>& run) {
      if_ (run % 2 != 0) { out_offsets.write(run / 2, span.first + positions.at(kept, slot) - 1); }
    };
    const auto write_repeats = [&](const Value<u64>& run, const AnyValue& repeats) {
      if_ (run % 2 != 0) { write_run_length(out_lengths, run / 2, repeats + 1U); }
    };
    positions.finish(span, kept, before,
                     {.end = 2 * out_offsets.size(),
                      .write_head = write_offset,
                      .write_result = write_repeats,
                      .write_count = [&](const Value<u64>& runs) { write_length(out_offsets, count, runs / 2); }});
  };
  zero_counts_if_empty(keys.view.size(), count);
  chain.run(keys.view.size(), {JoinRunTotals{Builtin::plus}, positions.total(), summarise, finish});
}

using MeasuringKernel = decltype(&encode_runs_kernel);

void measure_runs(Plan& plan, std::string_view name, MeasuringKernel kernel, const SelectTuning& large, const View& in,
                  const View& out_heads, const View& out_lengths, const View& count) {
  plan.require_one_element(count, "count");
  plan.require_usable({in}, {out_heads, out_lengths, count});
  const MarkedShape shape = marked_shape(plan, {in}, in.element.size() + size_of(Scalar::u16), large);
  launch_marked(plan, name, shape, run_total(shape.counter, shape.counter), kernel, {in}, out_heads, out_lengths,
                count);
  plan.run();
}

}  // namespace

void run_length_encode(OnStream stream, const View& in, const View& out_values, const View& out_lengths,
                       const View& count) {
  Plan plan{stream, "run_length_encode"};
  plan.require_same_length(out_values, "output values", out_lengths, "output lengths");
  measure_runs(plan, "run_length_encode", encode_runs_kernel,
               {.thread_bytes = 192, .run_bytes = 32, .blocks_per_multiprocessor = 2}, in, out_values, out_lengths,
               count);
}

void repeated_runs(OnStream stream, const View& in, const View& out_offsets, const View& out_lengths,
                   const View& count) {
  Plan plan{stream, "repeated_runs"};
  plan.require_same_length(out_offsets, "output offsets", out_lengths, "output lengths");
  if (in.size != 0) { plan.require_positions(out_offsets, in.size - 1); }
  measure_runs(plan, "repeated_runs", repeated_runs_kernel, {.thread_bytes = 192}, in, out_offsets, out_lengths, count);
}

}  // namespace ptxx::algorithms
