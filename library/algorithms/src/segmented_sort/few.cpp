// Where there are few segments, launches are most of the time. One kernel then gives each segment a block.
#include <ptxx/collectives/reduce.hpp>
#include <ptxx/collectives/scan.hpp>
#include <ptxx/collectives/sort/digit_counters.hpp>

#include "segmented_sort/steps.hpp"
#include "sort/ranking.hpp"

namespace ptxx::algorithms {
namespace {

// Up to this length, comparing each key with all others takes less time than the barriers of a tile sort.
constexpr u32 longest_ranked = 320;

// Each thread has one record at most.
void sort_by_comparing(const KeyOrder& order, const Records& from, const Records& to, const Value<u32>& count) {
  const Value own = thread_index();
  const SharedScope scope;
  const AnyPointer codes = shared(order.code_type(), declared_block_size("a sort"));
  const Columns<AnyValue> record = from.map([&](const AnyPointer& column) -> AnyValue {
    return select(own < count, column[own], zero_of(column.element()));
  });
  const AnyValue code = order.encode(record.keys());
  codes[own] = code;
  sync_block();
  if_ (own < count) {
    Var rank = 0U;
    for (const Value index : range(count)) {
      const AnyValue other = codes[index];
      rank += convert<u32>(precedes(other, index, code, own));
    }
    write_record(to, rank, record);
  }
}

// For the 32 elements from `first + 32 * thread_index()` on, a bit for each that is in some thread's segment.
Value<u32> covered_bits(const DeviceSegments::Bounds& own, const Value<u64>& first) {
  const u32 threads = declared_block_size("a sort");
  const SharedScope scope;
  const Shared<u32> edges = shared<u32>(threads);
  edges[thread_index()] = 0;
  sync_block();
  for (const Value<u64>& edge : {own.begin, own.end}) {
    const Value<u64> bit = max(edge, first) - first;
    if_ (bit < threads * warp_size) { atomic_xor(edges + bit / warp_size, 1U << convert<u32>(bit) % warp_size); }
  }
  sync_block();
  // An element is covered if an odd number of edges come before its end.
  AnyValue parities = edges[thread_index()];
  for (u32 distance = 1; distance < warp_size; distance *= 2) { parities = parities ^ parities << distance; }
  const Value<u32> before = block::exclusive_scan(Value<u32>{parities >> (warp_size - 1)}, ops::plus);
  return parities ^ (0U - before % 2);
}

// Copies what is in no thread's segment. This block is number `helper` of the `helpers` that share the work.
void copy_gaps(const DeviceSegments::Bounds& own, const Records& in, const Records& out, const Value<u64>& size,
               const Value<u32>& helper, const Value<u32>& helpers) {
  const u64 tile = u64{declared_block_size("a sort")} * warp_size;
  for (const Value first : range(helper * tile, size, helpers * tile, {.unroll = false})) {
    const Value covered = covered_bits(own, first);
    for (const Value row : range(0U, warp_size, 1, {.unroll = false})) {
      const Value<u64> position = first + block::striped_position(warp_size, row);
      const Value is_covered = (shuffle(covered, row) >> lane_index() & 1) != 0;
      if_ (!is_covered && position < size) {
        for (std::size_t column = 0; column < out.size(); ++column) { out[column][position] = in[column][position]; }
      }
    }
  }
}

// The first `helpers` blocks look at all segments, a thread at each, and the others sort one each.
void sort_few_segments(const KeyOrder& order, const DeviceView& data, const DeviceSegments& given, const Records& in,
                       const Records& out, const std::optional<WorkLists>& lists, Value<u32> home,
                       Value<u32> first_shift, Value<u32> helpers, u32 items) {
  const DeviceSegments segments = given.within(data.size());
  const Value is_helper = block_index() < helpers;
  const Value<u32> segment = select(is_helper, thread_index(), block_index() - helpers);
  Var begin = u64{0};
  Var end = u64{0};
  if_ (segment < segments.count()) {
    const DeviceSegments::Bounds bounds = segments.checked_bounds(segment);
    begin = bounds.begin;
    end = bounds.end;
  }
  const Value<u64> length = end - begin;
  const Value is_listed = length > declared_block_size("a sort") * items;
  if_ (is_helper) {
    if (lists) {
      if_ (block_index() == 0) { lists->clear_counters(); }
      sync_block();
      if_ (block_index() == 0 && is_listed) { lists->add({{begin, length, home}, 0U, first_shift}, 0U); }
    }
    const Value covered = block::reduce(length, ops::plus);
    if_ (home != Home::output && covered != data.size()) {
      copy_gaps({begin, end}, in, out, data.size(), block_index(), helpers);
    }
    exit_();
  }
  if_ (is_listed) { exit_(); }
  const Records from = records_from(in, begin);
  const Records to = records_from(out, begin);
  if_ (length <= std::min(longest_ranked, declared_block_size("a sort"))) {
    sort_by_comparing(order, from, to, convert<u32>(length));
  } else {
    sort_piece(order, from, to, convert<u32>(length), items);
  }
}

}  // namespace

void plan_few(Plan& plan, const SegmentedSortJob& job) {
  const SortBlock& shape = job.tuning.whole[usual_class];
  const u64 helpers = std::clamp<u64>(job.data.size / (u64{shape.threads} * warp_size), 1,
                                      u64{plan.device().multiprocessors} * shape.per_multiprocessor);
  const auto lists = job.lists.counters.empty() ? std::nullopt : std::optional{job.lists};
  plan.launch("segmented_sort_few", kernel_options(shape), sort_few_segments, job.order, job.data, job.segments, job.in,
              job.out, lists, job.first_home, job.first_shift(), static_cast<u32>(helpers), shape.items)
      .blocks(helpers + job.segments.count);
}

}  // namespace ptxx::algorithms
