// Warps sort the tiny and the short segments, and list all others.
#include <algorithm>
#include <bit>

#include "segmented_sort/short.hpp"
#include "segmented_sort/steps.hpp"
#include "segmented_sort/tiny.hpp"
#include "sort/loops.hpp"

namespace ptxx::algorithms {
namespace {

// The warp asks for as many records again as the run has, which its next run probably is.
void prefetch_after(const TinyRun& run, const Records& in, const Value<u64>& size) {
  for (const AnyPointer& column : in) {
    const Value offset = lane_index() * (line_bytes / column.element().size());
    const Value<u64> position = run.begin + run.length + offset;
    if_ (offset < run.length && position < size) { prefetch(column + position); }
  }
}

// Each warp takes its segments 32 at a time.
void classify_segments(const KeyOrder& order, const DeviceView& data, const DeviceSegments& given, const Records& in,
                       const Records& out, const WorkLists& lists, Value<u32> home, Value<u32> first_shift,
                       Value<u32> per_warp, u32 longest_tiny, u32 items) {
  allow_next_kernel();
  const u32 bytes = std::max(TinySorter::bytes_for(order, out, longest_tiny), ShortSorter::bytes_for(out, items));
  const AnyPointer memory = shared<u8>(declared_block_size("a sort") / warp_size * bytes) + warp_index() * bytes;
  const DeviceSegments segments = given.within(data.size());
  const Value<u64> first = global_index() / warp_size * per_warp;
  const Value<u64> last = min(first + per_warp, segments.count());
  if_ (first >= last) { exit_(); }
  const DeviceSegments::Bounds first_bounds = segments.bounds(min(first + lane_index(), last - 1));
  Var next_begin = first_bounds.begin;
  Var next_end = first_bounds.end;
  for (const Value group : range(first, last, warp_size, {.unroll = false})) {
    const Value<u64> segment = group + lane_index();
    const Value<u64> begin = next_begin;
    const Value<u64> length = select(segment < last, next_end - begin, u64{0});
    const DeviceSegments::Bounds next = segments.bounds(min(segment + warp_size, last - 1));
    if_ (segment < last && length == 0) { static_cast<void>(segments.checked_bounds(segment)); }
    const TinyRun run = TinyRun::of(begin, length, longest_tiny);
    if_any_lane(
        run.exists,
        [&] {
          if_ (group + warp_size < last) { prefetch_after(run, in, data.size()); }
          TinySorter{order, out, memory, longest_tiny}.sort(run, in, out);
        },
        [&] {
          const Value is_short = length <= warp_size * items;
          if_ (!is_short) { lists.add({{begin, length, home}, 0U, first_shift}, 0U); }
          ShortSorter{order, in, out, memory, items}.sort(begin, select(is_short, convert<u32>(length), 0U));
        });
    next_begin = next.begin;
    next_end = next.end;
  }
}

// A warp sorts its segments in rounds, one after another, so it should have few unless the device is full.
u32 segments_per_warp(const DeviceProperties& device, const SegmentedSortJob& job) {
  const u64 round = longest_short(job.tuning);
  const u64 warps = u64{device.multiprocessors} * job.tuning.warps_per_multiprocessor;
  const u64 mean_length = job.data.size / std::max<u64>(job.segments.count, 1) + 1;
  const u64 by_work = std::clamp(job.data.size / warps, round / 2, 2 * round) / mean_length;
  // A warp's lanes share an atomic operation on a list.
  const u64 by_count = std::min<u64>(job.segments.count / (mean_length > round + 1 ? warps / 8 : warps), warp_size);
  const u64 wanted = std::max({by_work, by_count, round / mean_length > 8 ? warp_size : round / mean_length, u64{1}});
  return static_cast<u32>(wanted < 24 ? std::bit_floor(wanted) : (wanted + 8) / warp_size * warp_size);
}

}  // namespace

void plan_classifying(Plan& plan, const SegmentedSortJob& job) {
  const SegmentedSortTuning& tuning = job.tuning;
  const u32 per_warp = segments_per_warp(plan.device(), job);
  plan.launch("segmented_sort_classify", kernel_options(tuning.classify), classify_segments, job.order, job.data,
              job.segments, job.in, job.out, job.lists, job.first_home, job.first_shift(), per_warp,
              tuning.longest_tiny, tuning.classify.items)
      .blocks(tiles_covering(job.segments.count, tuning.classify.threads / warp_size * per_warp));
}

}  // namespace ptxx::algorithms
