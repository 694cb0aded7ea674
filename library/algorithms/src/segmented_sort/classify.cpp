// Sends each segment to the step that suits its length.
#include <ptxx/collectives/reduce.hpp>

#include <algorithm>

#include "segmented/headed_tile.hpp"
#include "segmented_sort/steps.hpp"

namespace ptxx::algorithms {
namespace {

constexpr u32 classifying_threads = 256;
constexpr Tile classifying_tile{.rows = 4};

// Sets `count` bits from `first` on. Neighbouring lanes that start in one word share an atomic operation.
void set_bits(const Global<u32>& words, const Value<u64>& first, const Value<u32>& count) {
  const Value<u64> word = first / warp_size;
  const Value offset = convert<u32>(first) % warp_size;
  const Value previous = shuffle_up(word, 1);
  const Value starts = ballot(word != previous);
  const Value<u32> own = ~(~0U << count) << offset;
  const Value<u32> bits = scan_lanes_from_heads(own, starts, ops::bit_or);
  const Value is_last = (funnel_shift_right(starts, 1U, 1U) >> lane_index() & 1) != 0;
  if_ (is_last && bits != 0) { atomic_or(words + word, bits); }
  for (const Value bit : range(warp_size, offset + count, warp_size, {.unroll = false})) {
    atomic_or(words + word + bit / warp_size, ~(~0U << (offset + count - bit)));
  }
}

void classify_segments(const DeviceView& data, const DeviceSegments& given, const WorkLists& lists, Global<u32> joined,
                       Global<u8> stretches, Value<u32> home, Value<u32> first_shift, u32 longest_tiny,
                       u32 longest_packed, u32 stretch) {
  allow_next_kernel();
  const DeviceSegments segments = given.within(data.size());
  const Value count = segments.count();
  const Value<u64> first = block_index(Axis::x) * u64{block::tile_size(classifying_tile)};
  if_ (first >= count) { exit_(); }
  const auto segment_in = [&](u32 row) -> Value<u64> { return first + block::position_in_tile(classifying_tile, row); };
  std::vector<DeviceSegments::Bounds> rows;
  rows.reserve(classifying_tile.rows);
  for (u32 row = 0; row < classifying_tile.rows; ++row) {
    rows.push_back(segments.bounds(min(segment_in(row), count - 1)));
  }
  Var covered = u64{0};
  for (u32 row = 0; row < classifying_tile.rows; ++row) {
    const Value begin = rows[row].begin;
    const Value exists = segment_in(row) < count;
    const Value<u64> length = select(exists, rows[row].end - begin, u64{0});
    covered += length;
    if_ (exists && length == 0) { static_cast<void>(segments.checked_bounds(segment_in(row))); }
    if_ (!TinyRun::of(begin, length, longest_tiny).exists) {
      const Value is_short = length - 1 < longest_packed;
      if_ (is_short) { stretches[begin / stretch] = 1; }
      if_ (length > longest_packed) { lists.add({{begin, length, home}, 0U, first_shift}, 0U); }
      set_bits(joined, begin + 1, select(is_short, convert<u32>(length) - 1, 0U));
    }
  }
  const Value total = block::reduce(covered, ops::plus);
  if_ (thread_index() == 0) { atomic_add(lists.covered(), total); }
}

}  // namespace

void plan_classifying(Plan& plan, const SegmentedSortJob& job) {
  const SegmentedSortTuning& tuning = job.tuning;
  const u32 first_shift = std::max(job.order.bits.size(), tuning.digit_bits) - tuning.digit_bits;
  plan.launch("segmented_sort_classify", {.block = classifying_threads}, classify_segments, job.data, job.segments,
              job.lists, job.marks.joined, job.marks.stretches, job.first_home, first_shift, tuning.longest_tiny,
              tuning.longest_packed, stretch_size(tuning))
      .blocks(tiles_covering(job.segments.count, classifying_threads * classifying_tile.items()));
}

}  // namespace ptxx::algorithms
