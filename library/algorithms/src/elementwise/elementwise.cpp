#include <ptxx/algorithms/elementwise/elementwise.hpp>
#include <ptxx/algorithms/transform/transform.hpp>

#include <algorithm>

#include "select/neighbours.hpp"

namespace ptxx::algorithms {
namespace {

// Each block has one tile.
struct ElementwiseShape {
  u32 threads;
  Tile tile;

  [[nodiscard]] u32 tile_size() const { return threads * tile.items(); }
  [[nodiscard]] u64 blocks(u64 size) const { return tiles_covering(size, tile_size()); }
};

ElementwiseShape elementwise_shape(u32 run, u32 rows) {
  const TransformTuning tuning = WithTuning<TransformTuning>::or_else({.threads = 256, .rows = rows});
  return {tuning.threads, {run, tuning.rows}};
}

Value<u64> start_of_own_tile(Tile tile) { return block_index(Axis::x) * u64{block::tile_size(tile)}; }

void fill_kernel(const TiledView& out, const AnyValue& value, Tile tile) {
  const Value first = start_of_own_tile(tile);
  out.store(first, tile, count_in_tile(first, out.size(), tile), Items(tile.items(), value));
}

// Each warp has consecutive indices, so that it alone completes the sectors that its unaligned stores begin.
void for_each_index_kernel(Value<u64> count, const DeviceOperator& function, Tile tile) {
  const Value first = start_of_own_tile(tile);
  const Value<u32> begin = warp_index() * (tile.rows * warp_size);
  const Value<u32> end = min(count_in_tile(first, count, tile), begin + tile.rows * warp_size);
  for (const Value offset : range(begin + lane_index(), end, warp_size)) { function(first + offset); }
}

void adjacent_difference_kernel(const DeviceKeys& in, const TiledView& out, const DeviceOperator& function, Tile tile,
                                Neighbour neighbour, bool in_place) {
  const Value first = start_of_own_tile(tile);
  const Value<u64> size = in.view.size();
  if_ (first >= size) { exit_(); }
  const TileSpan span{block_index(Axis::x), first, count_in_tile(first, size, tile),
                      size - first <= block::tile_size(tile)};
  const AnyValue beside_warp = in.beside_warp(tile, span, neighbour);
  const Items loaded = in.view.load(first, tile, span.count);
  if (in_place) { sync_block(); }
  const bool with_next = neighbour == Neighbour::next;
  const Layout computed = accumulator_for(out.element());
  const Items others =
      convert_all((with_next ? following_items : preceding_items)(loaded, tile, beside_warp), computed);
  Items items = convert_all(loaded, computed);
  for (u32 item = 0; item < items.size(); ++item) {
    AnyValue has_neighbour = item == 0 ? AnyValue{global_index() != 0} : AnyValue{true};
    if (with_next) { has_neighbour = !span.is_last || block::position_in_tile(tile, item) + 1 < span.count; }
    items[item] = function.combine().where(has_neighbour, items[item], others[item], items[item]);
  }
  out.store(first, tile, span.count, items);
}

}  // namespace

void fill(OnStream stream, const View& out, HostValue value) {
  Plan plan{stream, "fill"};
  plan.require_usable({}, {out});
  const ElementwiseShape shape = elementwise_shape(run_length(out.widest_in_memory()), 2);
  plan.launch("fill", {.block = shape.threads}, fill_kernel, out, value, shape.tile).blocks(shape.blocks(out.size));
  plan.run();
}

void for_each_index(OnStream stream, u64 count, const Operator& function) {
  Plan plan{stream, "for_each_index"};
  plan.require_usable({}, {}, {function});
  // Starting a block takes longer than a short function does, unless the device has blocks to spare.
  const u64 resident = u64{plan.device().multiprocessors} * plan.device().threads_per_multiprocessor;
  const ElementwiseShape shape = elementwise_shape(1, count > resident ? 4 : 1);
  plan.launch("for_each_index", {.block = shape.threads}, for_each_index_kernel, count, function, shape.tile)
      .blocks(shape.blocks(count));
  plan.run();
}

void adjacent_difference(OnStream stream, const View& in, const View& out, const Operator& op,
                         DifferenceOptions options) {
  Plan plan{stream, "adjacent_difference"};
  plan.require_same_length(in, "inputs", out, "outputs");
  plan.require_usable({in}, {out}, {op}, Plan::InPlace::allowed);
  const ElementwiseShape shape =
      elementwise_shape(run_length(std::max(in.widest_in_memory(), out.widest_in_memory())), in.is_aligned() ? 1 : 2);
  const Neighbour neighbour = options.with_next ? Neighbour::next : Neighbour::previous;
  const auto source = keys_safe_from(plan, shape.tile_size(), in, out, neighbour);
  plan.launch("adjacent_difference", {.block = shape.threads}, adjacent_difference_kernel, source, out, op, shape.tile,
              neighbour, share_memory(in, out))
      .blocks(shape.blocks(in.size));
  plan.run();
}

}  // namespace ptxx::algorithms
