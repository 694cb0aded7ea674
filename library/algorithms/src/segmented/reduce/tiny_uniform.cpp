#include "segmented/reduce/tiny_uniform.hpp"

#include <algorithm>

#include "base/streaming.hpp"

namespace ptxx::algorithms {
namespace {

// Each of the tile's runs is a segment.
void tiny_uniform_kernel(const DeviceView& in, const DeviceView& out, const DeviceOperator& function,
                         const std::optional<AnyValue>& initial, Tile tile) {
  const Combine op = function.combine();
  const Layout accumulator = accumulator_for(out.element());
  const AnyValue start = initial ? *initial : op.identity(accumulator);
  const Tile results{.rows = tile.rows};
  const auto whole = [&](const Value<u64>& first) {
    const Items items = convert_all(in.load(first * tile.run, tile, block::tile_size(tile)), accumulator);
    Items totals;
    for (u32 item = 0; item < tile.items(); item += tile.run) {
      totals.push_back(op(start, op.fold(std::span{items}.subspan(item, tile.run))));
    }
    out.store(first, results, block::tile_size(results), totals);
  };
  // The data's last segment may be short.
  const auto single = [&](const Value<u64>& segment) {
    const Value<u64> first = segment * tile.run;
    const Value last = convert<u32>(min(in.size() - first, tile.run)) - 1;
    Items items;
    for (u32 item = 0; item < tile.run; ++item) { items.push_back(in.read(first + min(last, item))); }
    AnyValue total = start;
    for (u32 item = 0; const AnyValue& element : convert_all(items, accumulator)) {
      total = op.where(item++ <= last, total, element, total);
    }
    out.write(segment, total);
  };
  const Value<u64> whole_segments = in.size() / tile.run;
  stream_items(whole_segments, 0U, results, whole, single);
  if_ (block_index(Axis::x) == grid_size(Axis::x) - 1 && thread_index() == 0 && in.size() % tile.run != 0) {
    single(whole_segments);
  }
}

}  // namespace

void launch_tiny_uniform(Plan& plan, const View& in, const SegmentViews& segments, const View& out, const Operator& op,
                         std::optional<HostValue> initial) {
  constexpr u32 threads = 256;
  constexpr u32 bytes_in_flight = 48;
  constexpr u32 most_rows = 8;
  const auto length = static_cast<u32>(segments.length);
  const u32 rows =
      std::clamp(bytes_in_flight / (length * std::max(in.element.size(), out.element.size())), 1U, most_rows);
  const bool fills_device =
      segments.count >= u64{rows} * plan.device().multiprocessors * plan.device().threads_per_multiprocessor;
  const Tile tile{length, fills_device ? rows : 1};
  plan.launch("segmented_reduce", {.block = threads}, tiny_uniform_kernel, in, out, op, initial, tile)
      .blocks(streaming_blocks(segments.count, 0, threads, {.rows = tile.rows}));
}

}  // namespace ptxx::algorithms
