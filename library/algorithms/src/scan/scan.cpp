#include <ptxx/algorithms/scan/scan.hpp>
#include <ptxx/collectives/scan.hpp>

#include <algorithm>

#include "scan/chain.hpp"

namespace ptxx::algorithms {
namespace {

enum class ScanKind : u8 { inclusive, exclusive };

struct TileScan {
  const DeviceView& in;
  const DeviceView& out;
  Combine op;
  Layout accumulator;
  Tile tile;
  ScanKind kind;

  [[nodiscard]] Value<u64> first_of(const Value<u32>& number) const { return number * u64{block::tile_size(tile)}; }

  [[nodiscard]] Items row_of(const Items& items, u32 row) const {
    const auto begin = items.begin() + std::ptrdiff_t{row} * tile.run;
    return convert_all({begin, begin + tile.run}, accumulator);
  }

  // Keeps the elements, and then for each row what precedes it in the tile.
  [[nodiscard]] TileSummary summarise(const Value<u32>& number) const {
    const Value first = first_of(number);
    Items kept = in.load(first, tile, count_in_tile(first, in.size(), tile));
    Items row_totals;
    for (u32 row = 0; row < tile.rows; ++row) { row_totals.push_back(op.fold(row_of(kept, row))); }
    const RowScan rows = block::scan_rows(row_totals, op);
    for (const Partial& before : rows.before) { kept.push_back(before.value); }
    return {rows.total, kept};
  }

  void finish(const Value<u32>& number, const Items& kept, const Partial& before_tile) const {
    Items results;
    for (u32 row = 0; row < tile.rows; ++row) {
      Partial before_row{kept[tile.items() + row]};
      if (row == 0 && !is_monoid(op.builtin())) { before_row.present = thread_index() != 0; }
      const auto scanned = scan_in_thread(op.join(before_tile, before_row), row_of(kept, row), op);
      std::ranges::copy(kind == ScanKind::inclusive ? scanned.inclusive : scanned.exclusive,
                        std::back_inserter(results));
    }
    const Value first = first_of(number);
    out.store(first, tile, count_in_tile(first, in.size(), tile), results);
  }
};

// Wrapping once at the end gives what wrapping at every step would, for these operators.
Layout scan_accumulator(Layout result, Builtin op) {
  const bool wraps = is_monoid(op) && op != Builtin::minimum && op != Builtin::maximum && is_integer(result.scalar());
  return wraps && result.size() < sizeof(u32) ? Scalar::u32 : accumulator_for(result);
}

void scan_kernel(const TiledView& in, const TiledView& out, const DeviceOperator& function,
                 const std::optional<AnyValue>& value, const std::optional<DeviceView>& element,
                 const DeviceWorkspace& workspace, Layout accumulator, Tile tile, ScanKind kind,
                 ChainStrategy strategy) {
  const TileScan scan{in, out, function.combine(), accumulator, tile, kind};
  Partial start = scan.op.nothing(accumulator);
  if (value || element) {
    const AnyValue given = convert(value ? *value : element->read(0), accumulator_for(out.element()));
    start = {convert(given, accumulator)};
  } else if (kind == ScanKind::exclusive) {
    start = {scan.op.identity(accumulator)};
  }
  chain_tiles(strategy, workspace, convert<u32>(tiles_covering(in.size(), block::tile_size(tile))),
              {scan.op, accumulator, start, std::bind_front(&TileScan::summarise, &scan),
               std::bind_front(&TileScan::finish, &scan)});
}

// Short inputs are all latency, and get short code in one wave of blocks. The pipeline holds two tiles a block in
// registers. A prefix takes about 4 us to come back, so they must hold 64 KB a multiprocessor, without spilling.
ScanTuning scan_tuning(const DeviceProperties& device, u64 size, u32 run, u32 element_bytes) {
  const u32 run_bytes = run * element_bytes;
  const auto rows_up_to = [&](u32 most) { return std::clamp(most * max_access_bytes / run_bytes, 1U, most); };
  const ScanTuning small{256, rows_up_to(2), 1, 1};
  const ScanTuning medium{512, rows_up_to(2), 2, 2};
  const u32 long_rows = rows_up_to(element_bytes == 1 ? 4 : 8);
  const ScanTuning large{256, long_rows, 2, 2};
  // This has half the registers of `large`. With eight rows, a fourth tile would take longer than the pipeline.
  const ScanTuning largest{256, long_rows, 4, long_rows == 8 ? 3U : 4U};
  for (const ScanTuning& wave : {small, medium, large, largest}) {
    const u64 tiles = u64{wave.wave_tiles_per_multiprocessor} * device.multiprocessors;
    if (size <= tiles * wave.threads * wave.rows * run) { return WithTuning<ScanTuning>::or_else(wave); }
  }
  return WithTuning<ScanTuning>::or_else({256, rows_up_to(8), 2, 0});
}

void scan(Plan& plan, ScanKind kind, const View& in, const View& out, const Operator& op, const ScanStart& start) {
  plan.require_same_length(in, "inputs", out, "outputs");
  plan.require_usable({in}, {out}, {op}, Plan::InPlace::allowed);
  if (start.element) {
    plan.require_one_element(*start.element, "initial value");
    plan.require_usable({*start.element}, {out});
  }
  if (in.size == 0) { return; }

  const bool from_float = in.element.is_scalar() && is_float(in.element.scalar());
  const Layout accumulator = from_float ? accumulator_for(out.element) : scan_accumulator(out.element, op.builtin());
  const u32 widest = std::max({in.widest_in_memory(), in.element.size(), out.element.size()});
  const ScanTuning tuning = scan_tuning(plan.device(), in.size, run_length(widest), widest);
  const Tile tile{run_length(widest), tuning.rows};
  const ChainShape shape{.tiles = tiles_covering(in.size, tuning.threads * tile.items()),
                         .total = accumulator,
                         .wave_tiles_per_multiprocessor = tuning.wave_tiles_per_multiprocessor};
  launch_chain(plan, shape, [&](ChainStrategy strategy, const Workspace& workspace) -> Step& {
    return plan.launch("scan", {.block = tuning.threads, .min_blocks = tuning.blocks_per_multiprocessor}, scan_kernel,
                       in, out, op, start.value, start.element, workspace, accumulator, tile, kind, strategy);
  });
  plan.run();
}

}  // namespace

void inclusive_scan(OnStream stream, const View& in, const View& out, const Operator& op, const ScanStart& start) {
  Plan plan{stream, "inclusive_scan"};
  scan(plan, ScanKind::inclusive, in, out, op, start);
}

void exclusive_scan(OnStream stream, const View& in, const View& out, const Operator& op, const ScanStart& start) {
  Plan plan{stream, "exclusive_scan"};
  scan(plan, ScanKind::exclusive, in, out, op, start);
}

}  // namespace ptxx::algorithms
