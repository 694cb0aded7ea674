#include <ptxx/algorithms/merge/merge.hpp>

#include <fmt/core.h>

#include "base/prefetch.hpp"
#include "merge/merger.hpp"
#include "merge/tuning.hpp"

namespace ptxx::algorithms {
namespace {

constexpr u32 lanes_of(SplitSearch search) { return search == SplitSearch::wide ? 8 : 2; }

SortedRun whole_run(const Source& source) { return {source, 0, common_length(source)}; }

RunKeys keys_of_lane(const SortedRun& a, const SortedRun& b) {
  const Value<bool> is_first = lane_index() % 2 == 0;
  return {a.source.keys().element(), 0, select(is_first, a.size, b.size), [=](const Value<u64>& index) -> AnyValue {
            return select(is_first, [&] { return a.key(index); }, [&] { return b.key(index); });
          }};
}

void split_merger(const Source& first, const Source& second, const DeviceOperator& less, const DeviceView& splits,
                  u32 tile_size, SplitSearch search) {
  allow_next_kernel();
  const SortedRun a = whole_run(first);
  const SortedRun b = whole_run(second);
  const u32 lanes = lanes_of(search);
  const Value<u64> tile = global_index() / lanes;
  const Value<u64> rank = min(tile * tile_size, a.size + b.size);
  const Value split = search == SplitSearch::wide
                          ? split_two(a, b, rank, Comparator::over(less), lanes)
                          : split_narrowly(keys_of_lane(a, b), rank, Comparator::over(less), lanes);
  if_ (tile < splits.size() && lane_index() % lanes == 0) { splits.write(tile, split); }
}

// Asks for a later tile's inputs, so that memory stays busy while blocks merge.
void prefetch_tile(const Source& first, const Source& second, const AnyPointer& splits, const Value<u32>& tile,
                   u32 tile_size) {
  if_ (thread_index() == 0 && tile < grid_size(Axis::x)) {
    const Value<u64> before = splits[tile];
    const Value<u64> from_first = min(splits[tile + 1] - before, tile_size);
    for (const DeviceView& column : first) { prefetch_elements(column, before, from_first); }
    for (const DeviceView& column : second) {
      prefetch_elements(column, tile * u64{tile_size} - before, tile_size - from_first);
    }
  }
}

// The shares of the first input in the records before a tile, and in those up to its end.
struct TileSplits {
  Value<u64> before;
  Value<u64> through;
};

TileSplits split_in_block(const SortedRun& a, const SortedRun& b, const OutputTile& to, const DeviceOperator& less) {
  const Shared<u64> splits = shared<u64>(2);
  if_ (warp_index() < 2) {
    const Value split = split_two(a, b, to.begin + warp_index() * to.count, Comparator::over(less), warp_size);
    if_ (lane_index() == 0) { splits[warp_index()] = split; }
  }
  sync_block();
  return {splits[0], splits[1]};
}

void merge_one_tile(const Source& first, const Source& second, const Source& out, const DeviceOperator& less,
                    const std::optional<AnyPointer>& found, MergeTuning tuning, u32 tiles_ahead) {
  if (found) { wait_for_previous_kernel(); }
  const SortedRun a = whole_run(first);
  const SortedRun b = whole_run(second);
  const Merger merger{out, less, tuning};
  const u32 tile_size = merge_tile_size(tuning);
  const Value tile = block_index(Axis::x);
  if_ (tile * u64{tile_size} >= a.size + b.size) { exit_(); }
  const OutputTile to = tile_of(out, tile, a.size + b.size, tile_size);
  const auto [before, through] =
      found ? TileSplits{(*found)[tile], (*found)[tile + 1]} : split_in_block(a, b, to, less);
  if (found) { prefetch_tile(first, second, *found, tile + tiles_ahead, tile_size); }
  // This stays within both inputs even if they are not sorted.
  const Value from_first = convert<u32>(min(max(through, before) - before, to.count));
  merger.fetch({first, before, from_first}, 0);
  merger.fetch({second, to.begin - before, to.count - from_first}, from_first);
  merger.merge({from_first, to.count});
  merger.write(to);
}

void check_merge(const Plan& plan, const Columns<View>& a, const Columns<View>& b, const Columns<View>& out,
                 const Operator& less) {
  plan.require_same_length(a.keys(), "first keys", a.values(), "first values");
  plan.require_same_length(b.keys(), "second keys", b.values(), "second values");
  plan.require_same_length(out.keys(), "output keys", out.values(), "output values");
  if (out.keys().size < a.keys().size || out.keys().size - a.keys().size != b.keys().size) {
    plan.fail(ErrorKind::length, fmt::format("{} and {} inputs but {} outputs; the output must be as long as both",
                                             a.keys().size, b.keys().size, out.keys().size));
  }
  if (out.has_values()) {
    plan.require_usable({a.keys(), a.values(), b.keys(), b.values()}, {out.keys(), out.values()}, {less});
  } else {
    plan.require_usable({a.keys(), b.keys()}, {out.keys()}, {less});
  }
}

}  // namespace

void merge(OnStream stream, std::string_view call, const std::vector<View>& a, const std::vector<View>& b,
           const std::vector<View>& out, const Operator& less) {
  Plan plan{stream, call};
  const Columns<View> first(a.begin(), a.end());
  const Columns<View> second(b.begin(), b.end());
  const Columns<View> merged(out.begin(), out.end());
  check_merge(plan, first, second, merged, less);

  const MergeTuning tuning = merge_tuning(
      plan, MergeWork::merge, merged.map([](const View& column) { return column.element; }), merged.keys().size);
  const u64 tiles = tiles_covering(merged.keys().size, merge_tile_size(tuning));
  std::optional<View> splits;
  if (tuning.search != SplitSearch::in_blocks) {
    constexpr u32 threads = 128;
    splits = plan.scratch(Scalar::u64, tiles + 1);
    plan.launch("merge_splits", {.block = threads}, split_merger, first, second, less, *splits, merge_tile_size(tuning),
                tuning.search)
        .blocks(tiles_covering(splits->size * lanes_of(tuning.search), threads));
  }
  plan.launch("merge", kernel_options(tuning), merge_one_tile, first, second, merged, less, splits, tuning,
              plan.device().multiprocessors)
      .blocks(tiles);
  plan.run();
}

}  // namespace ptxx::algorithms
