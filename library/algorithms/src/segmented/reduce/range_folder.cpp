#include "segmented/reduce/range_folder.hpp"

#include <ptxx/collectives/reduce.hpp>
#include <ptxx/collectives/scan.hpp>

#include <algorithm>
#include <bit>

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

// Whether the range has an element whose aligned run is not all inside the data, and so cannot be loaded whole.
Value<bool> RangeFolder::has_partial_run(const SegmentBounds& range) const {
  if (shape_.slice_phase == FoldShape::one_at_a_time) { return true; }
  const Value<u64> runs_end = (in_.size() + shape_.slice_phase) & -u64{shape_.run};
  return range.begin < range.end &&
         (range.begin < -shape_.slice_phase % shape_.run || range.end + shape_.slice_phase > runs_end);
}

// A run outside the window is replaced by one inside. With no branch between them, all loads are in flight together.
Items RangeFolder::read_in_runs(const Slice& slice) const {
  const auto& [origin, begin, end] = slice.window;
  const u32 run = shape_.run;
  const AnyPointer runs = in_.pointer().value() - shape_.slice_phase + origin;
  Items items;
  for (u32 row = 0; row < slice.rows + (shape_.slice_phase != 0 ? 1 : 0); ++row) {
    const Value<u32> inside =
        clamp(slice.first + row * run, (begin + shape_.slice_phase) & -run, (end - 1 + shape_.slice_phase) & -run);
    std::ranges::copy(load(runs + inside, run), std::back_inserter(items));
  }
  const auto first = items.begin() + shape_.slice_phase;
  return convert_all({first, first + std::ptrdiff_t{slice.rows} * run}, accumulator_);
}

// The same with elements, so a lazy view's function never sees one that is in no segment.
Items RangeFolder::read_singly(const Slice& slice) const {
  const auto& [origin, begin, end] = slice.window;
  Items items;
  for (u32 item = 0; item < slice.rows * shape_.run; ++item) {
    items.push_back(in_.read(origin + clamp(slice.first + item, begin, end - 1)));
  }
  return convert_all(items, accumulator_);
}

// If the operator has no identity, the result means nothing unless an item counts.
AnyValue RangeFolder::fold_counted(const Slice& slice, Items items) const {
  const Value<u32> from_begin = ~0U << (max(slice.window.begin, slice.first) - slice.first);
  const Value<u32> counted = from_begin & ~(~0U << (max(slice.window.end, slice.first) - slice.first));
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

AnyValue RangeFolder::fold_slice(const Slice& slice, const Value<bool>& singly) const {
  if (shape_.slice_phase == FoldShape::one_at_a_time) { return fold_counted(slice, read_singly(slice)); }
  AnyVar total = zero_of(accumulator_);
  if_ (!singly) {
    total = fold_counted(slice, read_in_runs(slice));
  } else {
    total = fold_counted(slice, read_singly(slice));
  }
  return total;
}

// The slices are laid end to end. In each round, each lane folds one, a scan joins those of one range, and the range's
// own lane collects the result.
AnyValue RangeFolder::append_in_rounds(const AnyValue& before, const Window& own, const Value<u32>& slices,
                                       const Value<bool>& singly) const {
  const u32 slice_size = shape_.run * shape_.warp_rows;
  const auto laid = warp::scan(slices, ops::plus);
  const Value<u32> place = laid.exclusive * slice_size;
  AnyVar total = before;
  for (const Value round : range(0U, laid.total, warp_size, {.unroll = false})) {
    const Value<u32> slice = min(round + lane_index(), laid.total - 1);
    const Value owner = first_lane_above(laid.inclusive, slice);
    const Window window{shuffle(own.origin - place, owner), shuffle(place + own.begin, owner),
                        shuffle(place + own.end, owner)};
    const AnyValue folded = fold_slice({window, slice * slice_size, shape_.warp_rows}, singly);
    const Value heads = ballot(slice * slice_size <= window.begin || round + lane_index() >= laid.total);
    const AnyValue joined = scan_lanes_from_heads(folded, heads, op_);
    const Value<u32> own_end = min(laid.inclusive, round + warp_size);
    const AnyValue part = shuffle(joined, (own_end - 1) % warp_size);
    total = op_.where(max(laid.exclusive, round) < own_end, total, part, total);
  }
  return total;
}

AnyValue RangeFolder::append_in_warp(const AnyValue& before, const SegmentBounds& own) const {
  const u32 slice_size = shape_.run * shape_.warp_rows;
  const Value<u64> origin = own.begin & -u64{shape_.run};
  const Window window{origin, convert<u32>(own.begin - origin), convert<u32>(own.end - origin)};
  const Value<u32> slices = select(window.begin != window.end, (window.end + (slice_size - 1)) / slice_size, 0U);
  const Value singly = ballot(has_partial_run(own)) != 0;
  AnyVar total = before;
  if_ (ballot(slices > 1) != 0) {
    total = append_in_rounds(before, window, slices, singly);
  } else if_ (slices != 0) {
    total = op_(before, fold_slice({window, 0U, shape_.warp_rows}, singly));
  }
  return total;
}

Items RangeFolder::read_whole_run(const Value<u64>& first) const {
  if (shape_.follows_alignment != 0) { return in_.read_run(first, shape_.run); }
  Items items;
  for (u32 item = 0; item < shape_.run; ++item) { items.push_back(in_.read(first + item)); }
  return items;
}

// This thread's runs among `count` elements, which are whole runs, and at most a tile. A run past them is replaced by
// the last. With no branch between them, all loads are in flight together.
AnyValue RangeFolder::fold_own_runs(const Value<u64>& origin, const Value<u32>& count) const {
  const u32 row_size = block::tile_size({shape_.run});
  const bool whole = count.constant_bits() == row_size * shape_.block_rows;
  const Value<u32> own = thread_index() * shape_.run;
  Items rows;
  for (u32 row = 0; row < shape_.block_rows; ++row) {
    const Value<u32> position = own + row * row_size;
    const Value<u64> first =
        whole ? Value<u64>{origin + own + u64{row} * row_size} : Value<u64>{origin + min(position, count - shape_.run)};
    const AnyValue folded = op_.fold(convert_all(read_whole_run(first), accumulator_));
    rows.push_back(whole ? folded : op_.only_if(position < count, folded).value);
  }
  return op_.fold(rows);
}

// Whole runs need no mask, and the threads meet only at the end. The few elements on either side come one a thread,
// together with the last tile.
AnyValue RangeFolder::fold_in_any_order(const SegmentBounds& whole) const {
  constexpr u32 runs_in_line = 8;
  const u32 threads = block::tile_size({});
  const u32 tile_size = threads * shape_.run * shape_.block_rows;
  // Rows start where lines of the cache do, if there are threads enough for the elements before that.
  const u32 line = shape_.run * std::min(std::bit_floor(threads / shape_.run - 1), runs_in_line);
  const Value<u32> first_run = shape_.follows_alignment != 0 ? in_.first_aligned(shape_.run) : 0;
  const Value head = convert<u32>(min((first_run - whole.begin) % line, whole.length()));

  AnyVar total = op_.nothing(accumulator_).value;
  Var<u64> origin = whole.begin + head;
  while_ (origin + tile_size <= whole.end) {
    const AnyValue of_tile = fold_own_runs(origin, tile_size);
    total = op_(total, of_tile);
    origin += tile_size;
  }
  const Value<u32> in_runs = convert<u32>(whole.end - origin) & -shape_.run;
  const Value<u64> single = select(thread_index() < head, whole.begin, origin + in_runs - head) + thread_index();
  const Value has_single = single < whole.end;
  const AnyValue edge = convert(in_.read(select(has_single, single, whole.end - 1)), accumulator_);
  if_ (in_runs != 0) {
    const AnyValue of_rest = fold_own_runs(origin, in_runs);
    total = op_(total, of_rest);
  }
  // Masking the element instead would let the assembler wait for it before the last tile's loads.
  return block::reduce(op_.where(has_single, total, edge, total), op_);
}

// Each warp has a part of its own, so they too meet only at the end.
AnyValue RangeFolder::fold_in_order(const SegmentBounds& whole) const {
  const u32 slice_size = shape_.run * shape_.block_rows;
  const u32 round_size = warp_size * slice_size;
  const u32 warps = block::tile_size({}) / warp_size;
  const Value<u64> start = whole.begin & -u64{shape_.run};
  const Value<u64> part = tiles_covering(Value<u64>{whole.end - start}, warps * round_size) * round_size;
  const Value<u64> own_start = start + warp_index() * part;
  AnyVar total = zero_of(accumulator_);
  for (const Value origin : range(own_start, min(own_start + part, whole.end), round_size, {.unroll = false})) {
    const Window window{origin, convert<u32>(max(whole.begin, origin) - origin),
                        convert<u32>(min(whole.end - origin, round_size))};
    const Value singly = has_partial_run({origin + window.begin, origin + window.end});
    const AnyValue own = fold_slice({window, lane_index() * slice_size, shape_.block_rows}, singly);
    const AnyValue of_round = warp::reduce_first((window.end + (slice_size - 1)) / slice_size, own, op_);
    total = op_.append({total, origin != own_start}, of_round);
  }
  const SharedScope scope;
  const AnyPointer totals = shared(accumulator_, warps);
  if_ (lane_index() == 0) { totals[warp_index()] = total; }
  const Value busy_warps = sync_block_count(lane_index() == 0 && own_start < whole.end);
  const AnyValue of_warp = totals[min(lane_index(), busy_warps - 1)];
  return warp::reduce_first(busy_warps, of_warp, op_);
}

AnyValue RangeFolder::fold_in_block(const SegmentBounds& whole) const {
  return is_monoid(op_.builtin()) ? fold_in_any_order(whole) : fold_in_order(whole);
}

}  // namespace ptxx::algorithms
