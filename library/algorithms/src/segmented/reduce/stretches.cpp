#include "segmented/reduce/stretches.hpp"

#include <ptxx/collectives/reduce.hpp>
#include <ptxx/collectives/scan.hpp>

#include "base/grid_reduction.hpp"

namespace ptxx::algorithms {
namespace {

// The long segments, laid end to end. The whole block makes it and uses it.
class LongSegmentRow {
 public:
  struct Entry {
    Value<u32> number;
    // Where its elements are, and where it begins in the row.
    SegmentBounds bounds;
    Value<u64> place;
  };

  // Each thread adds up a group of consecutive segments, which are at most as many as a warp has lanes.
  LongSegmentRow(const DeviceSegments& segments, const Value<u64>& most_for_block)
      : segments_(segments),
        most_for_block_(most_for_block),
        count_(convert<u32>(segments.count())),
        group_size_(tiles_covering(count_, block::tile_size({}))),
        group_places_(shared<u64>(block::tile_size({}))) {
    const Value<u32> first = thread_index() * group_size_;
    Var<u64> own = 0;
    for (const Value number : range(first, min(first + group_size_, count_))) { own += length_if_long(number); }
    const auto laid = block::scan(own, ops::plus);
    group_places_[thread_index()] = laid.exclusive;
    length_ = laid.total;
  }

  [[nodiscard]] Value<u64> length() const { return length_; }

  // The segment that has this place, which is before the row's end.
  [[nodiscard]] Entry at(const Value<u64>& place) const {
    const Value<u32> group = sync_block_count(group_places_[thread_index()] <= place) - 1;
    const Value<u32> first = group * group_size_;
    const Value<u64> length = length_if_long(min(first + lane_index(), count_ - 1));
    const Value<u64> before = warp::exclusive_scan(length, ops::plus);
    const Value<u64> own_place = group_places_[group] + before;
    const Value<u32> lane = popcount(ballot(own_place <= place)) - 1;
    const SegmentBounds bounds = segments_.bounds(first + lane);
    return {first + lane, bounds, shuffle(own_place, lane)};
  }

 private:
  [[nodiscard]] Value<u64> length_if_long(const Value<u32>& number) const {
    const Value length = segments_.bounds(number).length();
    return select(length > most_for_block_, length, 0U);
  }

  const DeviceSegments& segments_;
  Value<u64> most_for_block_;
  Value<u32> count_;
  Value<u32> group_size_;
  Shared<u64> group_places_;
  AnyValue length_;
};

// Whoever has a segment's end finishes it. The block goes through its stretch backwards, so it sends before it waits.
void reduce_stretch(const DeviceReduction& call, const RangeFolder& folder, const LongSegmentRow& row,
                    const Mailboxes& totals, const Value<u32>& stretch, const Value<u64>& stretch_length) {
  const Combine op = call.op();
  const Value<u64> begin = stretch * stretch_length;
  Var<u64> end = min(begin + stretch_length, row.length());
  while_ (begin < end) {
    const LongSegmentRow::Entry segment = row.at(end - 1);
    const Value<u64> from = max(begin, segment.place);
    const Value<u64> to_data = segment.bounds.begin - segment.place;
    const SegmentBounds part{from + to_data, end + to_data};
    // Variables settle these before the fold, whose loads need the registers that their operands would hold.
    const Var finishes = part.end == segment.bounds.end;
    Var<u32> earlier_parts = 0;
    if_ (finishes && segment.place < begin) { earlier_parts = stretch - convert<u32>(segment.place / stretch_length); }
    AnyVar total = folder.fold_in_block(part);
    if_ (earlier_parts != 0) {
      const AnyValue earlier = totals.from(stretch - earlier_parts).take_and_reduce(earlier_parts, op);
      total = op(earlier, total);
    }
    if_ (finishes) {
      call.write_once(segment.number, op(call.initial(), total));
    } else if_ (thread_index() == 0) {
      totals.send(stretch, total);
    }
    end = from;
  }
}

// Offsets that go back and forth, which is an error, could have the data read over and over.
Value<bool> repeats_data(const DeviceReduction& call, const LongSegmentRow& row) {
  if (call.segments().form() != Segments::Form::offsets) { return false; }
  return row.length() > call.in().size();
}

}  // namespace

// Stretches come from tickets because blocks may start in any order, and a block may wait only for one that is running.
void take_and_reduce_stretch(const DeviceReduction& call, const RangeFolder& folder, const Stretches& stretches) {
  const Mailboxes totals = GridReduction::mailboxes_among(stretches.counters, call.accumulator());
  Var<u32> ticket = 0;
  if_ (thread_index() == 0) { ticket = atomic_inc(stretches.counters, stretches.helpers - 1); }
  const LongSegmentRow row{call.segments(), stretches.most_for_block};
  if_ (row.length() == 0 || repeats_data(call, row)) { exit_(); }
  if_ (thread_index() == 0) { totals.warm(ticket); }
  const Value stretch = block::reduce(ticket, ops::plus);
  reduce_stretch(call, folder, row, totals, stretch,
                 max((row.length() - 1) / stretches.helpers + 1, stretches.least_length));
}

}  // namespace ptxx::algorithms
