#include <ptxx/algorithms/select/partition.hpp>
#include <ptxx/collectives/reduce.hpp>

#include <algorithm>

#include "select/compaction.hpp"

namespace ptxx::algorithms {
namespace {

void count_in_each_block(const DeviceView& in, const DeviceOperator& predicate, Global<u64> block_counts, Tile tile) {
  Var<u64> own = 0;
  for_each_item(in, tile, block_index(Axis::x), grid_size(Axis::x),
                [&](const AnyValue& item) { own += convert<u64>(convert<bool>(predicate(item))); });
  const Value total = block::reduce(own, ops::plus);
  if_ (thread_index() == 0) { block_counts[block_index(Axis::x)] = total; }
}

// Adds a step that gives numbers whose sum is how many elements pass.
Span<u64> count_beforehand(Plan& plan, const View& in, const Operator& predicate) {
  constexpr u32 threads = 512;
  const Tile tile{run_length(in.widest_in_memory()), 4};
  const u64 resident = u64{plan.device().multiprocessors} * (plan.device().threads_per_multiprocessor / threads);
  const u64 blocks = std::clamp<u64>(tiles_covering(in.size, threads * tile.items()), 1, resident);
  const Span<u64> block_counts = plan.scratch<u64>(blocks);
  plan.launch("partition_count", {.block = threads}, count_in_each_block, in, predicate, block_counts, tile)
      .blocks(blocks);
  return block_counts;
}

void partition_kernel(const MarkedChain& chain, const TiledView& in, const DeviceView& out, const DeviceView& count,
                      const DeviceOperator& predicate, Global<u64> block_counts, Value<u64> blocks) {
  Var<u64> own = 0;
  for (const Value block : range(thread_index(), blocks, block_size())) { own += block_counts[block]; }
  const Value selected = block::reduce(own, ops::plus);
  const auto sift = [&](const TileSpan& span) { return sift_by({predicate}, in, chain, span); };
  compact(chain, {in.size(), in.element(), sift, {{out}, {out, selected}}, count});
}

void partition_copy_kernel(const MarkedChain& chain, const TiledView& in, const DeviceView& selected,
                           const DeviceView& rest, const DeviceView& count, const DeviceOperator& predicate) {
  const auto sift = [&](const TileSpan& span) { return sift_by({predicate}, in, chain, span); };
  compact(chain, {in.size(), in.element(), sift, {{selected}, {rest}}, count});
}

void partition_three_kernel(const MarkedChain& chain, const TiledView& in, const DeviceView& firsts,
                            const DeviceView& seconds, const DeviceView& rest, const DeviceView& counts,
                            const DeviceOperator& is_first, const DeviceOperator& is_second) {
  const auto sift = [&](const TileSpan& span) { return sift_by({is_first, is_second}, in, chain, span); };
  compact(chain, {in.size(), in.element(), sift, {{firsts}, {seconds}, {rest}}, counts});
}

}  // namespace

void partition(OnStream stream, const View& in, const View& out, const View& count, const Operator& predicate) {
  Plan plan{stream, "partition"};
  plan.require_same_length(in, "inputs", out, "outputs");
  plan.require_one_element(count, "count");
  plan.require_usable({in}, {out, count}, {predicate});
  const Span<u64> block_counts = count_beforehand(plan, in, predicate);
  const MarkedShape shape = marked_shape(plan, {in}, in.element.size());
  launch_marked(plan, "partition", shape, shape.counter, partition_kernel, in, out, count, predicate, block_counts,
                block_counts.size());
  plan.run();
}

void partition_copy(OnStream stream, const View& in, const View& selected, const View& rest, const View& count,
                    const Operator& predicate) {
  Plan plan{stream, "partition_copy"};
  plan.require_one_element(count, "count");
  plan.require_usable({in}, {selected, rest, count}, {predicate});
  const MarkedShape shape = marked_shape(plan, {in}, in.element.size());
  launch_marked(plan, "partition_copy", shape, shape.counter, partition_copy_kernel, in, selected, rest, count,
                predicate);
  plan.run();
}

void partition(OnStream stream, const View& in, const View& firsts, const View& seconds, const View& rest,
               const View& counts, const Operator& is_first, const Operator& is_second) {
  Plan plan{stream, "partition"};
  require_counts(plan, counts, 2, {});
  plan.require_usable({in}, {firsts, seconds, rest, counts}, {is_first, is_second});
  const MarkedShape shape = marked_shape(plan, {in}, in.element.size());
  launch_marked(plan, "partition_three_ways", shape, group_counts(shape.counter, 2), partition_three_kernel, in, firsts,
                seconds, rest, counts, is_first, is_second);
  plan.run();
}

}  // namespace ptxx::algorithms
