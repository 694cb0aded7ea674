// Out of place, what is in no segment must be copied. The segments' span and total length show whether there is any.
#include <ptxx/collectives/reduce.hpp>
#include <ptxx/collectives/sort/tile_sort.hpp>

#include <algorithm>

#include "segmented_sort/steps.hpp"

namespace ptxx::algorithms {
namespace {

// Of the segments that are not empty.
struct Coverage {
  Value<u64> begin;
  Value<u64> end;
  Value<u64> total;
};

Coverage coverage_of_block(const Coverage& own) {
  const block::Extremes span = block::reduce_extremes({own.begin, own.end});
  return {span.lowest, span.highest, block::reduce(own.total, ops::plus)};
}

Coverage coverage_of_thread(const DeviceSegments& segments) {
  constexpr u32 in_flight = 4;
  const Value count = segments.count();
  const Value<u64> threads = convert<u64>(grid_size()) * block_size();
  Var begin = ~u64{0};
  Var end = u64{0};
  Var total = u64{0};
  for (const Value first : range(global_index(), count, in_flight * threads, {.unroll = false})) {
    std::vector<DeviceSegments::Bounds> rows;
    rows.reserve(in_flight);
    for (u32 row = 0; row < in_flight; ++row) {
      rows.push_back(segments.bounds(min(first + row * threads, count - 1)));
    }
    for (u32 row = 0; row < in_flight; ++row) {
      if_ (first + row * threads < count && rows[row].begin != rows[row].end) {
        begin = min(begin, rows[row].begin);
        end = max(end, rows[row].end);
        total += rows[row].end - rows[row].begin;
      }
    }
  }
  return {begin, end, total};
}

// There are no more blocks than a block has threads.
void copy_around_segments(const DeviceView& data, const DeviceSegments& given, const Records& in, const Records& out,
                          const WorkLists& lists, Global<u64> of_blocks) {
  if_ (block_index() == 0) { lists.clear_counters(); }
  const Coverage own = coverage_of_block(coverage_of_thread(given.within(data.size())));
  if_ (thread_index() == 0) {
    store(of_blocks + block_index() * coverage_words, Items{own.begin, own.end, own.total, own.total});
  }
  sync_grid();
  const Items other = load(of_blocks + min(thread_index(), grid_size() - 1) * coverage_words, coverage_words);
  const Coverage all = coverage_of_block({other[0], other[1], select(thread_index() < grid_size(), other[2], u64{0})});

  // With gaps between them, the segments are copied too, and overwritten later.
  const Value<u64> skipped = select(all.end - all.begin == all.total && all.end != 0, all.total, u64{0});
  for (const Value index : grid_stride(data.size() - skipped)) {
    const Value<u64> position = select(index < all.begin, index, index + skipped);
    for (std::size_t column = 0; column < out.size(); ++column) { out[column][position] = in[column][position]; }
  }
}

}  // namespace

void plan_gaps(Plan& plan, const SegmentedSortJob& job) {
  const u64 work = std::max(job.segments.count / 4, job.data.size / 64);
  plan.launch("segmented_sort_gaps", {.block = gap_threads}, copy_around_segments, job.data, job.segments, job.in,
              job.out, job.lists, job.coverage)
      .resident_blocks(std::min<u64>(work / gap_threads + 1, gap_threads));
}

}  // namespace ptxx::algorithms
