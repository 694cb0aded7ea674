#include <ptxx/algorithms/runs/by_key.hpp>

#include "runs/run_scan.hpp"
#include "select/neighbours.hpp"

namespace ptxx::algorithms {
namespace {

// Each head stages its key and the result of the run that it ends, and the input's end stages the last result. So run
// `i` of a tile has key `i` and result `i + 1`, and result 0 completes a run from an earlier tile.
struct RunReduction {
  const MarkedChain& chain;
  const DeviceKeys& keys;
  const TiledView& values;
  const DeviceView& out_keys;
  const DeviceView& out_values;
  const DeviceView& count;
  Combine op;
  Layout accumulator;
  Stage staged_keys{chain, keys.view.element()};
  Stage staged_results{chain, accumulator, 1};

  void stage_last_result(const TileSpan& span, const Items& inclusive, const AnyPointer& to) const {
    for (u32 item = 0; item < inclusive.size(); ++item) {
      if_ (block::position_in_tile(chain.tile, item) == span.count - 1) { *to = inclusive[item]; }
    }
  }

  TileSummary summarise(const TileSpan& span) {
    const DeviceKeys::Loaded loaded = keys.load(chain, span);
    const Items items = convert_all(chain.load(values, span), accumulator);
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

  void finish(const TileSpan& span, const Items& kept, const Partial& before) const {
    const AnyPointer own_keys = staged_keys.room(kept[0]);
    const AnyPointer results = staged_results.room(kept[0]);
    const RunWriter writer{
        out_keys.size(),
        [&](const Value<u32>& slot, const Value<u64>& run) { out_keys.write(run, own_keys[slot]); },
        [&](const Value<u32>& slot) -> AnyValue { return results[slot + 1]; },
        [&](const AnyValue& carried) { return op.where(!is_marked(kept[2], 0), carried, *results, carried); },
        [&](const Value<u64>& run, const AnyValue& result) { out_values.write(run, result); },
        [&](const Value<u64>& runs) { write_length(out_keys, count, runs); }};
    writer.write(span, kept[1], before);
  }
};

void reduce_runs_kernel(const MarkedChain& chain, const DeviceKeys& keys, const TiledView& values,
                        const DeviceView& out_keys, const DeviceView& out_values, const DeviceView& count,
                        const DeviceOperator& function, Layout accumulator) {
  RunReduction reduction{chain, keys, values, out_keys, out_values, count, function.combine(), accumulator};
  const JoinRunTotals join{reduction.op};
  const Value<u64> size = min(keys.view.size(), values.size());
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
  // The chain passes on only some 80 tiles a microsecond, so they must be long.
  constexpr SelectTuning large{.threads = 192, .thread_bytes = 256, .run_bytes = 32, .blocks_per_multiprocessor = 2};
  const MarkedShape shape = marked_shape(plan, {keys, values}, keys.element.size() + accumulator.size(), large);
  launch_marked(plan, "reduce_by_key", shape, run_total(shape.counter, accumulator), reduce_runs_kernel, {keys}, values,
                out_keys, out_values, count, op, accumulator);
  plan.run();
}

}  // namespace ptxx::algorithms
