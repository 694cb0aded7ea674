#include <ptxx/algorithms/elementwise/elementwise.hpp>

#include <algorithm>

#include "select/neighbours.hpp"

namespace ptxx::algorithms {
namespace {

constexpr u32 elementwise_threads = 256;

// Each block has one tile.
u64 blocks_for(u64 size, Tile tile) { return tiles_covering(size, elementwise_threads * tile.items()); }

Value<u64> start_of_own_tile(Tile tile) { return block_index(Axis::x) * u64{block::tile_size(tile)}; }

void fill_kernel(const TiledView& out, const AnyValue& value, Tile tile) {
  const Value first = start_of_own_tile(tile);
  out.store(first, tile, count_in_tile(first, out.size(), tile), Items(tile.items(), value));
}

void for_each_index_kernel(Value<u64> count, const DeviceOperator& function, Tile tile) {
  const Value first = start_of_own_tile(tile);
  for (const Value offset : range(thread_index(), count_in_tile(first, count, tile), block_size())) {
    function(first + offset);
  }
}

void adjacent_difference_kernel(const TiledView& in, const TiledView& out, const DeviceOperator& function, Tile tile) {
  const Value first = start_of_own_tile(tile);
  if_ (first >= in.size()) { exit_(); }
  const Value count = count_in_tile(first, in.size(), tile);
  const AnyValue before_warp = read_before_warp(in, first, tile, count);
  const Items loaded = in.load(first, tile, count);
  const Layout computed = accumulator_for(out.element());
  const Items preceding = convert_all(preceding_items(loaded, tile, before_warp), computed);
  Items items = convert_all(loaded, computed);
  for (u32 item = 0; item < items.size(); ++item) {
    const AnyValue has_neighbour = item == 0 ? AnyValue{global_index() != 0} : AnyValue{true};
    items[item] = function.combine().where(has_neighbour, items[item], preceding[item], items[item]);
  }
  out.store(first, tile, count, items);
}

}  // namespace

void fill(OnStream stream, const View& out, HostValue value) {
  Plan plan{stream, "fill"};
  plan.require_usable({}, {out});
  const Tile tile{run_length(out.widest_in_memory()), 2};
  plan.launch("fill", {.block = elementwise_threads}, fill_kernel, out, value, tile).blocks(blocks_for(out.size, tile));
  plan.run();
}

void for_each_index(OnStream stream, u64 count, const Operator& function) {
  Plan plan{stream, "for_each_index"};
  plan.require_usable({}, {}, {function});
  // Starting a block takes longer than a short function does, unless the device has blocks to spare.
  const u64 resident = u64{plan.device().multiprocessors} * plan.device().threads_per_multiprocessor;
  const Tile tile{.rows = count > resident ? 8U : 1U};
  plan.launch("for_each_index", {.block = elementwise_threads}, for_each_index_kernel, count, function, tile)
      .blocks(blocks_for(count, tile));
  plan.run();
}

void adjacent_difference(OnStream stream, const View& in, const View& out, const Operator& op) {
  Plan plan{stream, "adjacent_difference"};
  plan.require_same_length(in, "inputs", out, "outputs");
  plan.require_usable({in}, {out}, {op});
  const Tile tile{run_length(std::max(in.widest_in_memory(), out.widest_in_memory())), 2};
  plan.launch("adjacent_difference", {.block = elementwise_threads}, adjacent_difference_kernel, in, out, op, tile)
      .blocks(blocks_for(in.size, tile));
  plan.run();
}

}  // namespace ptxx::algorithms
