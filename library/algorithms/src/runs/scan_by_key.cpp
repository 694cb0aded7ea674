#include <ptxx/algorithms/runs/by_key.hpp>

#include "runs/run_scan.hpp"
#include "select/marks.hpp"
#include "select/neighbours.hpp"

namespace ptxx::algorithms {
namespace {

enum class OwnValue : u8 { included, excluded };

struct KeyedScan {
  const MarkedChain& chain;
  const DeviceKeys& keys;
  const TiledView& values;
  const TiledView& out;
  Combine op;
  Layout accumulator;
  // Only an exclusive scan has one.
  std::optional<AnyValue> initial;

  // Keeps the results as far as the tile knows them, then the marks of the open items and of the heads.
  [[nodiscard]] TileSummary summarise(const TileSpan& span) const {
    const DeviceKeys::Loaded loaded = keys.load(chain, span);
    const Items items = convert_all(chain.load(values, span), accumulator);
    const Value heads = run_heads(loaded, chain.tile, span);
    const RunScan scan = scan_runs({op, chain.tile, items, heads});
    Items kept = initial ? scan.preceding : scan.inclusive;
    kept.insert(kept.end(), {scan.open, heads});
    const Items total{convert<u32>(scan.total.has_head), scan.total.combined.value};
    return {aggregate_of(run_total(Scalar::u32, accumulator), total), kept};
  }

  void finish(const TileSpan& span, const Items& kept, const Partial& before) const {
    const u32 items = chain.tile.items();
    Items results;
    for (u32 item = 0; item < items; ++item) {
      Partial in_tile{kept[item]};
      if (initial && item == 0) { in_tile.present = thread_index() != 0; }
      const AnyValue in_run = op.join({before.value[1], is_marked(kept[items], item)}, in_tile).value;
      results.push_back(initial ? op.where(!is_marked(kept[items + 1], item), *initial, in_run, *initial) : in_run);
    }
    out.store(span.first, chain.tile, span.count, results);
  }
};

void scan_by_key_kernel(const MarkedChain& chain, const DeviceKeys& keys, const TiledView& values, const TiledView& out,
                        const DeviceOperator& function, const std::optional<AnyValue>& initial, OwnValue own) {
  KeyedScan scan{chain, keys, values, out, function.combine(), accumulator_for(out.element()), initial};
  if (own == OwnValue::excluded && !initial) { scan.initial = scan.op.identity(scan.accumulator); }
  const JoinRunTotals join{scan.op};
  chain.run(min(keys.view.size(), values.size()),
            {join, run_total(Scalar::u32, scan.accumulator), std::bind_front(&KeyedScan::summarise, &scan),
             std::bind_front(&KeyedScan::finish, &scan)});
}

void scan_each_run(Plan& plan, const View& keys, const View& values, const View& out, const Operator& op,
                   std::optional<HostValue> initial, OwnValue own) {
  plan.require_same_length(keys, "keys", values, "values");
  plan.require_same_length(values, "values", out, "outputs");
  plan.require_usable({keys, values}, {out}, {op}, Plan::InPlace::allowed);
  if (keys.size == 0) { return; }
  const Layout accumulator = accumulator_for(out.element);
  const MarkedShape shape = marked_shape(plan, {keys, values, out}, keys.element.size() + accumulator.size());
  launch_marked(plan, "scan_by_key", shape, run_total(Scalar::u32, accumulator), scan_by_key_kernel,
                keys_safe_from(plan, shape.tile_size(), keys, out), values, out, op, initial, own);
  plan.run();
}

}  // namespace

void scan_by_key(OnStream stream, const View& keys, const View& values, const View& out, const Operator& op) {
  Plan plan{stream, "scan_by_key"};
  scan_each_run(plan, keys, values, out, op, std::nullopt, OwnValue::included);
}

void exclusive_scan_by_key(OnStream stream, const View& keys, const View& values, const View& out, const Operator& op,
                           std::optional<HostValue> initial) {
  Plan plan{stream, "exclusive_scan_by_key"};
  scan_each_run(plan, keys, values, out, op, initial, OwnValue::excluded);
}

}  // namespace ptxx::algorithms
