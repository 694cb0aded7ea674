#include <ptxx/algorithms/elementwise/elementwise.hpp>

#include <algorithm>

#include "select/neighbours.hpp"

namespace ptxx::algorithms {
namespace {

constexpr u32 elementwise_threads = 256;

// Each block has one tile. Small inputs get small tiles, so that they still spread over the whole device.
struct Tiling {
  Tile tile;
  u64 blocks;

  Tiling(const Plan& plan, u64 size, u32 run) : tile{run, size / run >= filling_runs(plan.device()) ? most_rows : 1} {
    blocks = tiles_covering(size, elementwise_threads * tile.items());
  }

  static constexpr u32 most_rows = 4;
  static u64 filling_runs(const DeviceProperties& device) {
    return u64{device.multiprocessors} * device.threads_per_multiprocessor * most_rows;
  }
};

Value<u64> start_of_own_tile(Tile tile) { return block_index(Axis::x) * u64{block::tile_size(tile)}; }

void fill_kernel(const DeviceView& out, const AnyValue& value, Tile tile) {
  const Value first = start_of_own_tile(tile);
  out.store(first, tile, count_in_tile(first, out.size(), tile), Items(tile.items(), value));
}

void for_each_index_kernel(Value<u64> count, const DeviceOperator& function, Tile tile) {
  const Value first = start_of_own_tile(tile);
  for (const Value offset : range(thread_index(), count_in_tile(first, count, tile), block_size())) {
    function(first + offset);
  }
}

void adjacent_difference_kernel(const DeviceView& in, const DeviceView& out, const DeviceOperator& function,
                                Tile tile) {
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
  const Tiling tiling{plan, out.size, run_length(out.widest_in_memory())};
  plan.launch("fill", {.block = elementwise_threads}, fill_kernel, out, value, tiling.tile).blocks(tiling.blocks);
  plan.run();
}

void for_each_index(OnStream stream, u64 count, const Operator& function) {
  Plan plan{stream, "for_each_index"};
  plan.require_usable({}, {}, {function});
  const Tiling tiling{plan, count, 1};
  plan.launch("for_each_index", {.block = elementwise_threads}, for_each_index_kernel, count, function, tiling.tile)
      .blocks(tiling.blocks);
  plan.run();
}

void adjacent_difference(OnStream stream, const View& in, const View& out, const Operator& op) {
  Plan plan{stream, "adjacent_difference"};
  plan.require_same_length(in, "inputs", out, "outputs");
  plan.require_usable({in}, {out}, {op});
  const Tiling tiling{plan, in.size, run_length(std::max(in.widest_in_memory(), out.widest_in_memory()))};
  plan.launch("adjacent_difference", {.block = elementwise_threads}, adjacent_difference_kernel, in, out, op,
              tiling.tile)
      .blocks(tiling.blocks);
  plan.run();
}

}  // namespace ptxx::algorithms
