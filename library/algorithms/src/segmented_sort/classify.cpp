// Sorts runs of tiny segments, and sends every other segment to the step that suits its length.
#include <ptxx/collectives/reduce.hpp>

#include <algorithm>

#include "segmented/headed_tile.hpp"
#include "segmented_sort/steps.hpp"
#include "segmented_sort/tiny.hpp"

namespace ptxx::algorithms {
namespace {

constexpr u32 classifying_threads = 128;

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

// A lane sets a word of the run's bits. Only a run of full segments can reach into one word more.
void set_run_bits(const Global<u32>& words, const TinyRun& run) {
  const Value offset = convert<u32>(run.begin) % warp_size;
  const Value end = offset + run.length;
  for (const Value bit : range(lane_index() * warp_size, end, warp_size * warp_size, {.unroll = false})) {
    atomic_or(words + run.begin / warp_size + bit / warp_size, ~0U << (max(offset, bit) - bit) & ~(~0U << (end - bit)));
  }
}

// The warp asks for as many records again as the run has, which its next run probably is.
void prefetch_after(const TinyRun& run, const Records& in, const Value<u64>& size) {
  for (const AnyPointer& column : in) {
    const Value offset = lane_index() * (line_bytes / column.element().size());
    const Value<u64> position = run.begin + run.length + offset;
    if_ (offset < run.length && position < size) { prefetch(column + position); }
  }
}

// What is fixed in the text of `classify_segments`.
struct ClassLimits {
  u32 longest_tiny;
  u32 longest_packed;
  u32 stretch;
};

// Each warp takes 32 segments in each of its turns.
void classify_segments(const KeyOrder& order, const DeviceView& data, const DeviceSegments& given, const Records& in,
                       const Records& out, const WorkLists& lists, Global<u32> joined, Global<u32> finished,
                       Global<u8> stretches, Value<u32> home, Value<u32> first_shift, Value<u32> turns,
                       ClassLimits limits) {
  allow_next_kernel();
  const DeviceSegments segments = given.within(data.size());
  const Value count = segments.count();
  if_ (count == 0) { exit_(); }
  const Value<u64> first = (global_index() - lane_index()) * turns;
  const Value<u64> last = min(first + turns * warp_size, count);
  const DeviceSegments::Bounds first_bounds = segments.bounds(min(first + lane_index(), count - 1));
  Var next_begin = first_bounds.begin;
  Var next_end = first_bounds.end;
  Var covered = u64{0};
  Var has_short = false;
  for (const Value group : range(first, last, warp_size, {.unroll = false})) {
    const Value<u64> segment = group + lane_index();
    const Value<u64> begin = next_begin;
    const Value<u64> length = select(segment < count, next_end - begin, u64{0});
    const DeviceSegments::Bounds next = segments.bounds(min(segment + warp_size, count - 1));
    covered += length;
    if_ (segment < count && length == 0) { static_cast<void>(segments.checked_bounds(segment)); }
    const auto send_on = [&] {
      const Value is_short = length - 1 < limits.longest_packed;
      if_ (is_short) {
        stretches[begin / limits.stretch] = 1;
        has_short = true;
      }
      if_ (length > limits.longest_packed) { lists.add({{begin, length, home}, 0U, first_shift}, 0U); }
      set_bits(joined, begin + 1, select(is_short, convert<u32>(length) - 1, 0U));
    };
    if (limits.longest_tiny == 0) {
      send_on();
    } else {
      const TinySorter sorter{order, out, limits.longest_tiny};
      const TinyRun run = TinyRun::of(begin, length, limits.longest_tiny);
      if_ (run.exists) {
        if_ (group + warp_size < last) { prefetch_after(run, in, data.size()); }
        if_ (home != Home::output) { set_run_bits(finished, run); }
        sorter.sort(run, in, out);
      } else {
        send_on();
      }
    }
    next_begin = next.begin;
    next_end = next.end;
  }
  const Value total = warp::reduce(covered, ops::plus);
  const Value any_short = vote_any(has_short);
  if_ (lane_index() == 0) {
    atomic_add(lists.covered(), total);
    if_ (any_short) { *lists.has_short() = 1; }
  }
}

}  // namespace

void plan_classifying(Plan& plan, const SegmentedSortJob& job) {
  const SegmentedSortTuning& tuning = job.tuning;
  const u64 groups = tiles_covering(job.segments.count, classifying_threads);
  const auto turns = static_cast<u32>(std::clamp<u64>(groups / (u64{16} * plan.device().multiprocessors), 1, tuning.most_turns));
  plan.launch("segmented_sort_classify", {.block = classifying_threads, .min_blocks = tuning.tiny_blocks}, classify_segments, job.order, job.data,
              job.segments, job.in, job.out, job.lists, job.marks.joined, job.marks.finished, job.marks.stretches,
              job.first_home, job.first_shift(), turns,
              ClassLimits{tuning.longest_tiny, tuning.longest_packed, stretch_size(tuning)})
      .blocks(tiles_covering(groups, turns));
}

}  // namespace ptxx::algorithms
