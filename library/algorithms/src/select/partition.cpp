#include <ptxx/algorithms/select/partition.hpp>
#include <ptxx/collectives/reduce.hpp>

#include <fmt/core.h>

#include <algorithm>

#include "select/candidates.hpp"

namespace ptxx::algorithms {
namespace {

// With flags, `tested` is a zip of the elements and those.
void count_in_each_block(const DeviceView& tested, bool flagged, const DeviceOperator& predicate,
                         Global<u64> block_counts, Tile tile) {
  allow_next_kernel();
  Var<u64> own = 0;
  for_each_item(tested, tile, block_index(Axis::x), grid_size(Axis::x), [&](const AnyValue& item) {
    own += convert<u64>(convert<bool>(flagged ? AnyValue{item[1]} : predicate(item)));
  });
  const Value total = block::reduce(own, ops::plus);
  if_ (thread_index() == 0) { block_counts[block_index(Axis::x)] = total; }
}

// Adds a step that gives numbers whose sum is how many elements are chosen.
View count_beforehand(Plan& plan, const HostCandidates& candidates) {
  const auto& [in, flags, predicate] = candidates;
  const View tested = flags ? View::zip(Layout::tuple(std::array{in.element, flags->element}), {in, *flags}) : in;
  constexpr u32 threads = 512;
  const Tile tile{run_length(tested.widest_in_memory()), 4};
  const u64 resident = u64{plan.device().multiprocessors} * (plan.device().threads_per_multiprocessor / threads);
  const u64 blocks = std::clamp<u64>(tiles_covering(in.size, threads * tile.items()), 1, resident);
  View block_counts = plan.scratch(Scalar::u64, blocks);
  plan.launch("partition_count", {.block = threads}, count_in_each_block, tested, flags.has_value(), predicate,
              Span<u64>{block_counts.memory}, tile)
      .blocks(blocks);
  return block_counts;
}

Value<u64> sum_of(const DeviceView& counts) {
  Var<u64> own = 0;
  for (const Value index : range(thread_index(), counts.size(), block_size())) { own += counts.read(index); }
  return block::reduce(own, ops::plus);
}

// The rest start after the chosen. Without `block_counts` all tiles run at once, and tell each other how many they
// have.
void partition_kernel(const MarkedChain& chain, const Candidates& candidates, const DeviceView& out,
                      const DeviceView& count, const std::optional<DeviceView>& block_counts, bool reverse_rest) {
  const auto sift = [&](const TileSpan& span) { return candidates.sift(chain, span); };
  Compaction job{candidates.size(), candidates.in.element(), sift, {{out}, {out, {}, reverse_rest}}, count};
  Destination& rest = job.destinations.back();
  AnyValue own_chosen;
  if (reverse_rest) {
    rest.start = [&] { return job.size; };
  } else if (block_counts) {
    wait_for_previous_kernel();
    rest.start = [chosen = sum_of(*block_counts)] { return chosen; };
  } else {
    const Value<bool> has_others = grid_size(Axis::x) > 1;
    job.counted = [&, has_others](const TileSpan& span, const Value<u32>& chosen) {
      own_chosen = chosen;
      if_ (thread_index() == 0 && has_others) { chain.spare_mailboxes().send(span.number, chosen); }
    };
    rest.start = [&, has_others]() -> Value<u64> {
      const Value tiles = convert<u32>(tiles_covering(job.size, block::tile_size(chain.tile)));
      Var<u32> chosen = own_chosen;
      if_ (has_others) { chosen = chain.spare_mailboxes().await_and_reduce(tiles, Builtin::plus); }
      return convert<u64>(chosen);
    };
  }
  compact(chain, job);
}

void partition_copy_kernel(const MarkedChain& chain, const Candidates& candidates, const DeviceView& selected,
                           const DeviceView& rest, const DeviceView& count) {
  const auto sift = [&](const TileSpan& span) { return candidates.sift(chain, span); };
  compact(chain, {candidates.size(), candidates.in.element(), sift, {{selected}, {rest}}, count});
}

void partition_three_kernel(const MarkedChain& chain, const Candidates& candidates, const DeviceOperator& is_second,
                            const DeviceView& firsts, const DeviceView& seconds, const DeviceView& rest,
                            const DeviceView& counts) {
  const auto sift = [&](const TileSpan& span) {
    Sifted sifted = candidates.sift(chain, span);
    sifted.marks.emplace_back(marks_where(chain.tile, [&](u32 item) { return is_second(sifted.items[item]); }));
    return sifted;
  };
  compact(chain, {candidates.size(), candidates.in.element(), sift, {{firsts}, {seconds}, {rest}}, counts});
}

void partition_candidates(OnStream stream, std::string_view name, const HostCandidates& candidates, const View& out,
                          const View& count, PartitionOptions options) {
  Plan plan{stream, name};
  const View& in = candidates.in;
  const View& flags = candidates.flags_or_in();
  plan.require_same_length(in, "inputs", flags, "flags");
  plan.require_same_length(in, "inputs", out, "outputs");
  plan.require_one_element(count, "count");
  plan.require_usable({in, flags}, {out, count}, {candidates.predicate});
  MarkedShape shape = marked_shape(plan, {in, flags}, candidates.item_bytes());
  shape.has_room = true;
  launch_marked(plan, shape, shape.counter, [&](const KernelOptions& kernel, const ChainArguments& chain) -> Step& {
    const bool counts_first = !options.reverse_rest && chain.strategy != ChainStrategy::wave;
    const std::optional block_counts = counts_first ? std::optional{count_beforehand(plan, candidates)} : std::nullopt;
    return plan.launch(name, kernel, partition_kernel, chain, candidates, out, count, block_counts,
                       options.reverse_rest);
  });
  plan.run();
}

}  // namespace

void partition(OnStream stream, const View& in, const View& out, const View& count, const Operator& predicate,
               PartitionOptions options) {
  partition_candidates(stream, "partition", {.in = in, .predicate = predicate}, out, count, options);
}

void partition_flagged(OnStream stream, const View& in, const View& flags, const View& out, const View& count,
                       PartitionOptions options) {
  partition_candidates(stream, "partition_flagged", {in, flags}, out, count, options);
}

void partition_copy(OnStream stream, const View& in, const View& selected, const View& rest, const View& count,
                    const Operator& predicate) {
  Plan plan{stream, "partition_copy"};
  plan.require_one_element(count, "count");
  plan.require_usable({in}, {selected, rest, count}, {predicate});
  MarkedShape shape = marked_shape(plan, {in}, in.element.size());
  shape.has_room = std::min(selected.size, rest.size) >= in.size;
  launch_marked(plan, "partition_copy", shape, shape.counter, partition_copy_kernel, {.in = in, .predicate = predicate},
                selected, rest, count);
  plan.run();
}

void partition(OnStream stream, const View& in, const View& firsts, const View& seconds, const View& rest,
               const View& counts, const Operator& is_first, const Operator& is_second) {
  Plan plan{stream, "partition"};
  if (counts.size != 2) {
    plan.fail(ErrorKind::length, fmt::format("there are {} counts; there must be exactly 2", counts.size));
  }
  plan.require_usable({in}, {firsts, seconds, rest, counts}, {is_first, is_second});
  MarkedShape shape = marked_shape(plan, {in}, in.element.size());
  shape.has_room = std::min({firsts.size, seconds.size, rest.size}) >= in.size;
  launch_marked(plan, "partition_three_ways", shape, group_counts(shape.counter, 2), partition_three_kernel,
                {.in = in, .predicate = is_first}, is_second, firsts, seconds, rest, counts);
  plan.run();
}

}  // namespace ptxx::algorithms
