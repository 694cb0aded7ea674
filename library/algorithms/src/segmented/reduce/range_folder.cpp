#include "segmented/reduce/range_folder.hpp"

#include <ptxx/collectives/reduce.hpp>
#include <ptxx/collectives/scan.hpp>

#include <algorithm>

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

// What is outside the window is replaced by something inside. With no branch between them, all loads are in flight
// together, and a lazy view's function never sees an element that is in no segment.
Items RangeFolder::read_run(const Window& window, const Value<u32>& position) const {
  const u32 run = shape_.run;
  if (shape_.whole_runs != 0) {
    const Value<u32> inside = clamp(position, window.begin & -run, (window.end - 1) & -run);
    return convert_all(load(in_.pointer().value() + window.origin + inside, run), accumulator_);
  }
  Items items;
  for (u32 item = 0; item < run; ++item) {
    items.push_back(in_.read(window.origin + clamp(position + item, window.begin, window.end - 1)));
  }
  return convert_all(items, accumulator_);
}

// A slice is consecutive runs. If the operator has no identity, the result means nothing unless an item counts.
AnyValue RangeFolder::fold_slice(const Window& window, const Value<u32>& first, u32 rows) const {
  Items items;
  for (u32 row = 0; row < rows; ++row) {
    std::ranges::copy(read_run(window, first + row * shape_.run), std::back_inserter(items));
  }
  const Value<u32> from_begin = ~0U << (max(window.begin, first) - first);
  const Value<u32> counted = from_begin & ~(~0U << (max(window.end, first) - first));
  const auto has = [](const Value<u32>& bits, std::size_t item) -> Value<bool> { return (bits & 1U << item) != 0; };
  if (is_monoid(op_.builtin())) {
    for (std::size_t item = 0; item < items.size(); ++item) {
      items[item] = op_.only_if(has(counted, item), items[item]).value;
    }
    return op_.fold(items);
  }
  AnyValue total = items.front();
  for (std::size_t item = 1; item < items.size(); ++item) {
    const AnyValue unjoined = select(has(from_begin, item - 1), total, items[item]);
    total = op_.where(has(counted & from_begin << 1, item), total, items[item], unjoined);
  }
  return total;
}

AnyValue RangeFolder::append_tail(const AnyValue& before, const Bounds& range) const {
  if (!has_tails()) { return before; }
  AnyVar total = before;
  for (const Value position : ptxx::range(max(range.begin, tail_begin()), range.end, 1, {.unroll = false})) {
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
  AnyVar total = before;
  if_ (ballot(slices > 1) == 0) {
    if_ (slices != 0) {
      const AnyValue own = fold_slice({body.begin - lead, lead, lead + length}, 0U, shape_.warp_rows);
      total = op_(total, own);
    }
  } else {
  const auto laid = warp::scan(slices, ops::plus);
  const Value<u32> place = laid.exclusive * slice_size + lead;
  const Value<u64> origin = body.begin - place;

  for (const Value round : range(0U, laid.total, warp_size, {.unroll = false})) {
    const Value<u32> slice = min(round + lane_index(), laid.total - 1);
    const Value owner = first_lane_above(laid.inclusive, slice);
    const Value begin = shuffle(place, owner);
    const Value end = shuffle(place + length, owner);
    const AnyValue own = fold_slice({shuffle(origin, owner), begin, end}, slice * slice_size, shape_.warp_rows);
    const Value heads = ballot(slice * slice_size <= begin || round + lane_index() >= laid.total);
    const AnyValue joined = scan_lanes_from_heads(own, heads, op_);
    const Value<u32> own_end = min(laid.inclusive, round + warp_size);
    const AnyValue part = shuffle(joined, (own_end - 1) % warp_size);
    total = op_.where(max(laid.exclusive, round) < own_end, total, part, total);
  }
  }
  return total;
}

// Whole runs need no mask, and the threads meet only at the end. The few elements on either side come one a thread.
AnyValue RangeFolder::fold_in_any_order(const Bounds& body) const {
  const u64 run = shape_.run;
  const u32 row_size = block::tile_size({shape_.run});
  const u32 tile_size = row_size * shape_.block_rows;
  const Value<u64> runs_begin = min((body.begin + (run - 1)) & -run, body.end);
  const Value<u64> runs_end = max(body.end & -run, runs_begin);
  const Value<u64> near_begin = body.begin + thread_index();
  const Value<u64> single = near_begin + select(near_begin < runs_begin, 0, runs_end - runs_begin);
  const AnyValue edge = convert(in_.read(min(single, body.end - 1)), accumulator_);

  AnyVar total = op_.nothing(accumulator_).value;
  for (const Value origin : range(runs_begin, runs_end, tile_size, {.unroll = false})) {
    const Window window{origin, 0U, convert<u32>(min(runs_end - origin, tile_size))};
    Items rows;
    for (u32 row = 0; row < shape_.block_rows; ++row) {
      const Value<u32> position = thread_index() * shape_.run + row * row_size;
      rows.push_back(op_.only_if(position < window.end, op_.fold(read_run(window, position))).value);
    }
    total = op_(total, op_.fold(rows));
  }
  return block::reduce(op_(total, op_.only_if(single < body.end, edge).value), op_);
}

AnyValue RangeFolder::fold_in_order(const Bounds& body) const {
  const u32 slice_size = shape_.run * shape_.block_rows;
  const u32 tile_size = block::tile_size({slice_size});
  const Value<u64> start = body.begin & -u64{shape_.run};
  AnyVar total = zero_of(accumulator_);
  for (const Value origin : range(start, body.end, tile_size, {.unroll = false})) {
    const Window window{origin, convert<u32>(max(body.begin, origin) - origin),
                        convert<u32>(min(body.end - origin, tile_size))};
    const AnyValue own = fold_slice(window, thread_index() * slice_size, shape_.block_rows);
    const AnyValue of_tile = block::reduce_first((window.end + (slice_size - 1)) / slice_size, own, op_);
    total = op_.append({total, origin != start}, of_tile);
  }
  return total;
}

AnyValue RangeFolder::fold_in_block(const Bounds& body) const {
  return is_monoid(op_.builtin()) ? fold_in_any_order(body) : fold_in_order(body);
}

}  // namespace ptxx::algorithms
