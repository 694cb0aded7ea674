#include "merge/pass.hpp"

#include "merge/tuning.hpp"

namespace ptxx::algorithms {

void MergePass::with_direction(const std::function<void(const Source&, const Source&)>& step) const {
  if (!is_backwards) {
    step(from, to);
    return;
  }
  if_ (*is_backwards) {
    step(to, from);
  } else {
    step(from, to);
  }
}

Value<u64> MergePass::first_in_group(const Value<u64>& tile) const { return tile & ~((u64{tuning.ways} << level) - 1); }

SortedRun MergePass::own_run(const Value<u64>& tile) const {
  const u64 tile_size = merge_tile_size(tuning);
  const Value<u64> size = tile_size << level;
  const Value<u64> begin = min(first_in_group(tile) * tile_size + lane_index() % tuning.ways * size, length);
  return {from, begin, min(length - begin, size)};
}

Value<u64> MergePass::split(const Value<u64>& tile, const Value<bool>& at_end, const DeviceOperator& less) const {
  const u64 tile_size = merge_tile_size(tuning);
  const Value<u64> position = min((tile + convert<u64>(at_end)) * tile_size, length);
  const Value<u64> rank = position - min(first_in_group(tile) * tile_size, position);
  const SortedRun run = own_run(tile);
  const auto read = [&](const Value<u64>& at) -> AnyValue {
    if (!is_backwards) { return from.keys().read(at); }
    return select(*is_backwards, [&] { return to.keys().read(at); }, [&] { return from.keys().read(at); });
  };
  const auto search = tuning.search == SplitSearch::narrow ? split_narrowly : split_widely;
  return search({from.keys().element(), run.begin, run.size, read}, rank, Comparator::over(less), tuning.ways);
}

// Each lane works out one run's part, which costs less than every thread working out all.
Value<bool> MergePass::merge(const Merger& merger, const Value<u64>& tile, const Value<u64>& before,
                             const Value<u64>& through) const {
  const OutputTile place = tile_of(to, tile, length, merge_tile_size(tuning));
  const Value<u64> begin = own_run(tile).begin + before;
  // A part that ends before it begins counts as too long.
  const Value size = convert<u32>(min(through - before, place.count + 1));
  std::vector<Value<u32>> ends{shuffle(size, 0)};
  for (u32 way = 1; way < tuning.ways; ++way) { ends.emplace_back(ends.back() + shuffle(size, way)); }
  const Value<bool> fits = ends.back() == place.count;
  if_ (fits) {
    with_direction([&](const Source& source, const Source& /*destination*/) {
      Var<u32> slot = 0;
      for (const Value way : range(0U, tuning.ways, 1, {.unroll = false})) {
        const Value count = shuffle(size, way);
        merger.fetch({source, shuffle(begin, way), count}, slot);
        slot += count;
      }
    });
    // A tile that comes from one run, as in sorted input, becomes a first list with nothing to merge.
    const Value is_one_part = ballot(size == place.count) != 0;
    std::vector<Value<u32>> lists;
    lists.reserve(ends.size());
    for (const Value<u32>& end : ends) { lists.emplace_back(select(is_one_part, place.count, end)); }
    merger.merge(lists);
    with_direction([&](const Source& /*source*/, const Source& destination) {
      merger.write({destination, place.begin, place.count});
    });
  }
  return fits;
}

void MergePass::copy() const {
  with_direction([&](const Source& source, const Source& destination) {
    for (const Value index : grid_stride(length, {.unroll = false})) {
      for (std::size_t column = 0; column < source.size(); ++column) {
        destination[column].write(index, source[column].read(index));
      }
    }
  });
}

}  // namespace ptxx::algorithms
