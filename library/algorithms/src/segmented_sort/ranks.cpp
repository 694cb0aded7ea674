// Little data takes one small kernel, which compares each key with the others of its segment. It asks for the keys
// and the segments together, since waiting for memory is most of its time.
#include <ptxx/collectives/scan.hpp>

#include "segmented_sort/steps.hpp"
#include "sort/plain_records.hpp"
#include "sort/ranking.hpp"

namespace ptxx::algorithms {
namespace {

// The record that a lane stands for, in every warp of the block.
class RankedRecord {
 public:
  // The source has `count` records, and this lane's may be past them.
  RankedRecord(const Source& source, const Records& out, const Value<u32>& count)
      : out_(out),
        position_(block_index() * warp_size + lane_index()),
        exists_(position_ < count),
        items_(read_record(source, out, position_, exists_)) {}

  [[nodiscard]] Value<u32> position() const { return position_; }
  [[nodiscard]] const AnyValue& key() const { return items_.front(); }

  // Writes it after `first`, and after as many records as all warps have found to be `preceding` it.
  void write(const Value<u32>& first, const Value<u32>& preceding, bool waits_for_grid) const {
    const u32 threads = declared_block_size("a sort");
    const Shared<u32> of_warps = shared<u32>(threads);
    of_warps[thread_index()] = preceding;
    waits_for_grid ? sync_grid() : sync_block();
    if_ (warp_index() == 0 && exists_) {
      AnyValue rank = first;
      for (u32 offset = 0; offset < threads; offset += warp_size) { rank = rank + of_warps[offset + lane_index()]; }
      write_record(out_, rank, items_);
    }
  }

 private:
  Records out_;
  Value<u32> position_;
  Value<bool> exists_;
  Items items_;
};

struct Stretch {
  Value<u32> begin;
  Value<u32> end;
};

// The segment that holds this lane's record, or an empty one at the record. It has barriers.
Stretch find_own_segment(const DeviceSegments& segments, const Value<u32>& position) {
  constexpr u32 end_bits = 16;
  const Value first = block_index() * warp_size;
  // Each segment is noted at the first of the block's records that it holds.
  const Shared<u32> notes = shared<u32>(warp_size);
  if_ (warp_index() == 0) { notes[lane_index()] = 0; }
  sync_block();
  for (const Value segment : range(thread_index(), convert<u32>(segments.count()), block_size(), {.unroll = false})) {
    const DeviceSegments::Bounds bounds = segments.checked_bounds(segment);
    const Value begin = convert<u32>(bounds.begin);
    const Value end = convert<u32>(bounds.end);
    if_ (begin < first + warp_size && end > first) {
      atomic_max(notes + (max(begin, first) - first), begin << end_bits | end);
    }
  }
  sync_block();
  const Value latest = warp::inclusive_scan(notes[lane_index()], ops::maximum);
  const Value end = latest % (1U << end_bits);
  return {select(position < end, latest >> end_bits, position), end};
}

void rank_in_segments(const KeyOrder& order, const Source& source, const DeviceSegments& segments, const Records& out,
                      u32 items, bool waits_for_grid) {
  const u32 threads = declared_block_size("a sort");
  const Value length = length_of(source);
  const Rows rows = Rows::of_block(items, convert<u32>(length));
  const Items keys = rows.read(source.keys(), u64{0}, out.keys().element());
  const RankedRecord record{source, out, convert<u32>(length)};
  const Stretch segment = find_own_segment(segments.within(length), record.position());

  const AnyPointer codes = shared(order.code_type(), threads * items);
  for (u32 row = 0; row < items; ++row) { codes[rows.position(row)] = order.encode(keys[row]); }
  sync_block();
  const AnyValue own_code = order.encode(record.key());
  Var preceding = 0U;
  for (const Value other : range(segment.begin + warp_index(), segment.end, threads / warp_size)) {
    const AnyValue code = codes[other];
    preceding += convert<u32>(precedes(code, other, own_code, record.position()));
  }
  record.write(segment.begin, preceding, waits_for_grid);
}

}  // namespace

bool plan_ranking(Plan& plan, const HostOrder& order, const SortBlock& shape, const SegmentViews& segments,
                  Columns<SortColumn>& columns) {
  const u64 size = columns.keys().in.size;
  if (size == 0 || segments.count > capacity_of(shape) || !can_rank(plan.device(), shape, size, warp_size)) {
    return false;
  }
  for (SortColumn& column : columns) { make_plain_bits(column); }
  plan.launch("segmented_sort_by_ranks", kernel_options(shape), rank_in_segments, order, inputs_of(columns), segments,
              outputs_of(columns), shape.items, must_wait_for_grid(columns, warp_size))
      .blocks(tiles_covering(size, warp_size));
  return true;
}

}  // namespace ptxx::algorithms
