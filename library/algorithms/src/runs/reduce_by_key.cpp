#include <ptxx/algorithms/runs/by_key.hpp>
#include <ptxx/algorithms/runs/run_length.hpp>

#include "runs/run_scan.hpp"
#include "select/marks.hpp"
#include "select/neighbours.hpp"

namespace ptxx::algorithms {
namespace {

// Each head stages its key and the result of the run that it ends, and the input's end stages the last result. So run
// `i` of a tile has key `i` and result `i + 1`, and result 0 completes a run from an earlier tile.
struct RunReduction {
  const MarkedChain& chain;
  const DeviceKeys& keys;
  // Without values, the result is the run's length.
  const std::optional<TiledView>& values;
  const DeviceView& out_keys;
  const DeviceView& out_values;
  const DeviceView& count;
  Combine op;
  Layout accumulator;
  Stage staged_keys{chain, keys.view.element()};
  Stage staged_results{chain, accumulator, 1};

  [[nodiscard]] Items load_values(const TileSpan& span) const {
    return convert_all(values ? chain.load(*values, span) : Items(chain.tile.items(), AnyValue{1U}), accumulator);
  }

  void stage_last_result(const TileSpan& span, const Items& inclusive, const AnyPointer& to) const {
    for (u32 item = 0; item < inclusive.size(); ++item) {
      if_ (block::position_in_tile(chain.tile, item) == span.count - 1) { *to = inclusive[item]; }
    }
  }

  TileSummary summarise(const TileSpan& span) {
    const DeviceKeys::Loaded loaded = keys.load(chain.tile, span);
    const Items items = load_values(span);
    const Value heads = run_heads(loaded, chain.tile, span);
    const Value room = staged_keys.take_room();
    const Ranking ranking{chain.tile, heads};
    ranking.place(loaded.keys, staged_keys.room(room));
    const RunScan scan = scan_runs({op, chain.tile, items, heads});
    ranking.place(scan.preceding, staged_results.room(room));
    if_ (span.is_last) { stage_last_result(span, scan.inclusive, staged_results.room(room) + ranking.total()); }
    sync_block();
    const Items total{convert(ranking.total(), chain.counter), scan.total.combined.value};
    return {aggregate_of(run_total(chain.counter, accumulator), total), {room, ranking.total(), heads}};
  }

  void write_result(const Value<u64>& run, const AnyValue& result) const {
    out_values.write(run, result);
    if (values) { return; }
    const Layout length = out_values.element();
    const u64 longest = ~u64{0} >> (64 - 8 * length.size() + (is_signed(length.scalar()) ? 1 : 0));
    if_ (convert<u64>(result) > longest) { data_error("a run is too long for the type of the lengths", run); }
  }

  void finish(const TileSpan& span, const Items& kept, const Partial& before) const {
    const AnyPointer own_keys = staged_keys.room(kept[0]);
    const AnyPointer results = staged_results.room(kept[0]);
    const Value<u32> heads = kept[1];
    const Value<u32> ended = heads + convert<u32>(span.is_last);
    const Value<u64> earlier = select(before.present, convert<u64>(before.value[0]), u64{0});
    for_each_slot(heads, earlier, out_keys, [&](const Value<u32>& slot, const Value<u64>& run) {
      out_keys.write(run, own_keys[slot]);
      if_ (slot + 1 < ended) { write_result(run, results[slot + 1]); }
    });
    if_ (thread_index() == 0) {
      if_ (ended != 0 && earlier != 0 && earlier <= out_keys.size()) {
        const AnyValue carried = before.value[1];
        write_result(earlier - 1, op.where(!is_marked(kept[2], 0), carried, *results, carried));
      }
      if_ (span.is_last) {
        require_room(out_keys, earlier + heads);
        count.write(0, earlier + heads);
      }
    }
  }
};

void reduce_runs_kernel(const MarkedChain& chain, const DeviceKeys& keys, const std::optional<TiledView>& values,
                        const DeviceView& out_keys, const DeviceView& out_values, const DeviceView& count,
                        const DeviceOperator& function, Layout accumulator) {
  RunReduction reduction{chain, keys, values, out_keys, out_values, count, function.combine(), accumulator};
  const JoinRunTotals join{reduction.op};
  const Value<u64> size = values ? Value<u64>{min(keys.view.size(), values->size())} : keys.view.size();
  zero_counts_if_empty(size, count);
  chain.run(size, {join, run_total(chain.counter, accumulator), std::bind_front(&RunReduction::summarise, &reduction),
                   std::bind_front(&RunReduction::finish, &reduction)});
}

}  // namespace

void reduce_by_key(OnStream stream, const View& keys, const View& values, const View& out_keys, const View& out_values,
                   const View& count, const Operator& op) {
  Plan plan{stream, "reduce_by_key"};
  plan.require_same_length(keys, "keys", values, "values");
  plan.require_same_length(out_keys, "output keys", out_values, "output values");
  plan.require_one_element(count, "count");
  plan.require_usable({keys, values}, {out_keys, out_values, count}, {op});
  const Layout accumulator = accumulator_for(out_values.element);
  const MarkedShape shape = marked_shape(plan, {keys, values}, keys.element.size() + accumulator.size(), for_runs);
  launch_marked(plan, "reduce_by_key", shape, run_total(shape.counter, accumulator), reduce_runs_kernel, {keys}, values,
                out_keys, out_values, count, op, accumulator);
  plan.run();
}

void run_length_encode(OnStream stream, const View& in, const View& out_values, const View& out_lengths,
                       const View& count) {
  Plan plan{stream, "run_length_encode"};
  plan.require_same_length(out_values, "output values", out_lengths, "output lengths");
  plan.require_one_element(count, "count");
  plan.require_usable({in}, {out_values, out_lengths, count});
  const MarkedShape shape = marked_shape(plan, {in}, in.element.size() + counter_for(in.size).size(), for_runs);
  launch_marked(plan, "run_length_encode", shape, run_total(shape.counter, shape.counter), reduce_runs_kernel, {in},
                std::nullopt, out_values, out_lengths, count, ops::plus, shape.counter);
  plan.run();
}

}  // namespace ptxx::algorithms
