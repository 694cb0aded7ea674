#include "segmented/reduce/range_folder.hpp"

#include <ptxx/collectives/reduce.hpp>
#include <ptxx/collectives/scan.hpp>

#include "segmented/headed_tile.hpp"

namespace ptxx::algorithms {
namespace {

// The first lane whose value is above `number`. The values do not decrease, and the last is above it.
Value<u32> first_lane_above(const Value<u32>& values, const Value<u32>& number) {
  Var<u32> lane = 0;
  for (u32 step = warp_size / 2; step != 0; step /= 2) {
    const Value probed = shuffle(values, lane + (step - 1));
    lane += select(probed <= number, step, 0U);
  }
  return lane;
}

}  // namespace

// A run outside the window is replaced by one inside. With no branch between them, all loads are in flight together.
Items RangeFolder::read_run(const Window& window, const Value<u32>& position) const {
  const u32 run = shape_.run;
  const Value<u64> first = window.origin + clamp(position, window.begin / run * run, (window.end - 1) / run * run);
  if (shape_.aligned != 0) { return in_.load_aligned(first - u64{run} * thread_index(), {run}); }
  Items items;
  for (u32 item = 0; item < run; ++item) { items.push_back(in_.read(first + item)); }
  return items;
}

// If the operator does not commute, the runs must be consecutive, and the result means nothing unless an item counts.
AnyValue RangeFolder::fold_runs(const Window& window, const Value<u32>& first, u32 stride, u32 rows) const {
  Items items;
  std::vector<Value<u32>> positions;
  for (u32 row = 0; row < rows; ++row) {
    for (u32 item = 0; const AnyValue& element : read_run(window, first + row * stride)) {
      items.emplace_back(convert(element, accumulator_));
      positions.emplace_back(first + (row * stride + item++));
    }
  }
  const Value<u32> length = window.end - window.begin;
  const auto counts = [&](std::size_t item) -> Value<bool> { return positions[item] - window.begin < length; };
  if (is_monoid(op_.builtin())) {
    for (std::size_t item = 0; item < items.size(); ++item) { items[item] = op_.only_if(counts(item), items[item]).value; }
    return op_.fold(items);
  }
  AnyValue total = items.front();
  for (std::size_t item = 1; item < items.size(); ++item) {
    const Value follows = positions[item] > window.begin;
    total = op_.where(follows && counts(item), total, items[item], select(follows, total, items[item]));
  }
  return total;
}

AnyValue RangeFolder::append_tail(const AnyValue& before, const Bounds& range) const {
  if (shape_.run == 1) { return before; }
  AnyVar total = before;
  for (const Value position : ptxx::range(max(range.begin, runs_end_), range.end, 1, {.unroll = false})) {
    const AnyValue element = convert(in_.read(position), accumulator_);
    total = op_(total, element);
  }
  return total;
}

// The bodies are cut into slices and laid end to end. In each round, each lane folds one slice, a scan joins those of
// one body, and the body's own lane collects the result.
AnyValue RangeFolder::append_in_warp(const AnyValue& before, const Bounds& body) const {
  const u32 slice_size = shape_.run * shape_.warp_rows;
  const Value length = convert<u32>(body.end - body.begin);
  const Value<u32> lead = convert<u32>(body.begin) % shape_.run;
  const Value<u32> slices = select(length != 0, (lead + length + (slice_size - 1)) / slice_size, 0U);
  const auto laid = warp::scan(slices, ops::plus);
  const Value<u32> place = laid.exclusive * slice_size + lead;
  const Value<u64> origin = body.begin - place;

  AnyVar total = before;
  for (const Value round : range(0U, laid.total, warp_size, {.unroll = false})) {
    const Value<u32> slice = min(round + lane_index(), laid.total - 1);
    const Value owner = first_lane_above(laid.inclusive, slice);
    const Value begin = shuffle(place, owner);
    const Value end = shuffle(place + length, owner);
    const AnyValue own = fold_runs({shuffle(origin, owner), begin, end}, slice * slice_size, shape_.run, shape_.warp_rows);
    const Value heads = ballot(slice * slice_size <= begin || round + lane_index() >= laid.total);
    const AnyValue joined = scan_lanes_from_heads(own, heads, op_);
    const Value<u32> own_end = min(laid.inclusive, round + warp_size);
    const AnyValue part = shuffle(joined, (own_end - 1) % warp_size);
    total = op_.where(max(laid.exclusive, round) < own_end, total, part, total);
  }
  return total;
}

AnyValue RangeFolder::fold_in_block(const Bounds& body) const {
  constexpr u32 runs_in_line = 8;
  const u32 slice_size = shape_.run * shape_.block_rows;
  const u32 tile_size = block::tile_size({slice_size});
  // If the operator commutes, the threads meet only at the end, and their loads cover whole lines of the cache.
  const bool commutes = is_monoid(op_.builtin());
  const u32 granule = commutes ? shape_.run * runs_in_line : shape_.run;
  const Value<u64> start = body.begin / granule * granule;
  AnyVar total = op_.nothing(accumulator_).value;
  for (const Value origin : range(start, body.end, tile_size, {.unroll = false})) {
    const Window window{origin, select(origin == start, convert<u32>(body.begin) % granule, 0U),
                        convert<u32>(min(body.end - origin, tile_size))};
    if (commutes) {
      const AnyValue own = fold_runs(window, thread_index() * shape_.run, block::tile_size({shape_.run}), shape_.block_rows);
      total = op_(total, own);
    } else {
      const AnyValue own = fold_runs(window, thread_index() * slice_size, shape_.run, shape_.block_rows);
      const AnyValue of_tile = block::reduce_first((window.end + (slice_size - 1)) / slice_size, own, op_);
      total = op_.append({total, origin != start}, of_tile);
    }
  }
  return commutes ? AnyValue{block::reduce(total, op_)} : AnyValue{total};
}

}  // namespace ptxx::algorithms
