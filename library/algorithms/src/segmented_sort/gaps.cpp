// Out of place, what is in no segment must be copied. The segments' span and total length show whether there is any.
#include <ptxx/collectives/reduce.hpp>

#include <algorithm>

#include "segmented_sort/steps.hpp"
#include "sort/loops.hpp"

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

// The grid copies `size` records, except the `skipped` ones from `begin` on.
void copy_all_but(const Records& in, const Records& out, const Value<u64>& size, const Value<u64>& begin,
                  const Value<u64>& skipped) {
  constexpr u64 tile = u64{8} * gap_threads;
  for (const Value first : range(block_index() * tile, size - skipped, grid_size() * tile, {.unroll = false})) {
    const auto position = [&](const Value<u32>& index) -> Value<u64> {
      return first + index + select(first + index < begin, u64{0}, skipped);
    };
    for (std::size_t column = 0; column < out.size(); ++column) {
      move_each(
          convert<u32>(min(size - skipped - first, tile)),
          [&](const Value<u32>& index) -> AnyValue { return in[column][position(index)]; },
          [&](const Value<u32>& index, const AnyValue& item) { out[column][position(index)] = item; });
    }
  }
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
  copy_all_but(in, out, data.size(), all.begin, skipped);
}

}  // namespace

void plan_gaps(Plan& plan, const SegmentedSortJob& job) {
  const u64 work = std::max(job.segments.count / 4, job.data.size / 64);
  plan.launch("segmented_sort_gaps", {.block = gap_threads}, copy_around_segments, job.data, job.segments, job.in,
              job.out, job.lists, job.coverage)
      .resident_blocks(std::min<u64>(work / gap_threads + 1, gap_threads));
}

}  // namespace ptxx::algorithms
