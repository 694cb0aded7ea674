// Each length of tiny uniform segments is a kernel of its own, which streams as `transform` does.
#include <algorithm>

#include "base/streaming.hpp"
#include "segmented/reduce/strategies.hpp"

namespace ptxx::algorithms {
namespace {

// Each of the tile's runs is a segment.
void tiny_uniform_kernel(const DeviceReduction& call, Tile tile) {
  const DeviceView& in = call.in();
  const Combine op = call.op();
  const Tile results{.rows = tile.rows};
  const auto whole = [&](const Value<u64>& first) {
    const Items items = convert_all(in.load(first * tile.run, tile, block::tile_size(tile)), call.accumulator());
    Items totals;
    for (u32 item = 0; item < tile.items(); item += tile.run) {
      totals.push_back(op(call.initial(), op.fold(std::span{items}.subspan(item, tile.run))));
    }
    call.out().store(first, results, block::tile_size(results), totals);
  };
  // The data's last segment may be short.
  const auto single = [&](const Value<u64>& segment) {
    const Value<u64> first = segment * tile.run;
    const Value last = convert<u32>(min(in.size() - first, tile.run)) - 1;
    Items items;
    for (u32 item = 0; item < tile.run; ++item) { items.push_back(in.read(first + min(last, item))); }
    AnyValue total = call.initial();
    for (u32 item = 0; const AnyValue& element : convert_all(items, call.accumulator())) {
      total = op.where(item++ <= last, total, element, total);
    }
    call.out().write(segment, total);
  };
  const Value<u64> whole_segments = in.size() / tile.run;
  stream_items(whole_segments, 0U, results, whole, single);
  if_ (block_index(Axis::x) == grid_size(Axis::x) - 1 && thread_index() == 0 && in.size() % tile.run != 0) {
    single(whole_segments);
  }
}

}  // namespace

void launch_tiny_uniform(Plan& plan, const SegmentedReduction& call) {
  constexpr u32 threads = 256;
  constexpr u32 bytes_in_flight = 48;
  constexpr u32 most_rows = 8;
  const auto length = static_cast<u32>(call.segments.length);
  const u32 rows =
      std::clamp(bytes_in_flight / (length * std::max(call.in.element.size(), call.out.element.size())), 1U, most_rows);
  const bool fills_device =
      call.segments.count >= u64{rows} * plan.device().multiprocessors * plan.device().threads_per_multiprocessor;
  const Tile tile{length, fills_device ? rows : 1};
  plan.launch("segmented_reduce", {.block = threads}, tiny_uniform_kernel, call, tile)
      .blocks(streaming_blocks(call.segments.count, 0, threads, {.rows = tile.rows}));
}

}  // namespace ptxx::algorithms
