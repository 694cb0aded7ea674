// A warp moves 32 adjacent tiny segments through shared memory, and each thread sorts one in its registers.
#include <ptxx/collectives/sort/networks.hpp>

#include <algorithm>

#include "segmented_sort/steps.hpp"
#include "sort/rows.hpp"

namespace ptxx::algorithms {
namespace {

constexpr u32 tiny_threads = 128;
// Runs whose segments are no longer than this get code of their own, which does a quarter of the comparisons.
constexpr u32 smaller_network = 16;

// For each code, how many come before it in a stable order.
Items stable_ranks(const Items& codes) {
  constexpr u32 per_word = 4;
  const auto count = static_cast<u32>(codes.size());
  const auto unit = [](u32 index) { return 1U << 8 * (index % per_word); };
  // Each rank is a byte, which starts as the code's index.
  std::vector<Var<u32>> words;
  for (u32 first = 0; first < count; first += per_word) { words.emplace_back(0x03020100U + first * 0x01010101U); }
  for (u32 later = 1; later < count; ++later) {
    for (u32 earlier = 0; earlier < later; ++earlier) {
      if_ (codes[later] < codes[earlier]) {
        words[earlier / per_word] += unit(earlier);
        words[later / per_word] -= unit(later);
      }
    }
  }
  Items ranks;
  for (u32 index = 0; index < count; ++index) {
    ranks.emplace_back(words[index / per_word] >> 8 * (index % per_word) & 0xffU);
  }
  return ranks;
}

// One warp's shared memory, through which each column passes in turn.
class TinySorter {
 public:
  TinySorter(const KeyOrder& order, const Records& like, u32 longest) : order_(order) {
    const u32 warps = tiny_threads / warp_size;
    const u32 slots = longest * (warp_size + 1);
    const u32 bytes = slots * std::max(like.keys().element().size(), like.values().element().size());
    staged_ = shared<u8>(warps * bytes) + warp_index() * bytes;
    if (like.has_values() || order.has_shared_codes()) { origins_ = shared<u16>(warps * slots) + warp_index() * slots; }
  }

  // The run has `length` records. This thread's segment is `own_length` of them from `own_first` on.
  struct Work {
    Records in;
    Records out;
    Value<u32> length;
    Value<u32> own_first;
    Value<u32> own_length;
  };

  // No segment is longer than `longest`.
  void sort(const Work& work, u32 longest) const {
    const AnyPointer keys = stage(work.in.keys(), work.length, longest);
    const AnyValue last_code = ~zero_of(order_.code_type());
    Items codes;
    for (u32 index = 0; index < longest; ++index) {
      const AnyValue key =
          select(index < work.own_length, keys[padded(work.own_first + index)], zero_of(keys.element()));
      const AnyValue code = order_.encode(key);
      codes.emplace_back(select(index < work.own_length, code, last_code));
    }
    const Items ordered = origins_ ? stable_ranks(codes) : block::sorting::sorted(codes);
    for (u32 index = 0; index < longest; ++index) {
      const Value slot = padded(work.own_first + index);
      const AnyValue item = origins_ ? AnyValue{convert<u16>(slot)} : order_.decode(ordered[index]);
      const AnyPointer place = origins_ ? *origins_ + padded(work.own_first + ordered[index]) : keys + slot;
      if_ (index < work.own_length) { *place = item; }
    }
    write(keys, work.out.keys(), work.length);
    if (work.in.has_values()) { write(stage(work.in.values(), work.length, longest), work.out.values(), work.length); }
  }

 private:
  // Keeps segments of equal lengths out of each other's banks.
  static Value<u32> padded(const Value<u32>& position) { return position + position / warp_size; }

  [[nodiscard]] AnyPointer stage(const AnyPointer& column, const Value<u32>& length, u32 longest) const {
    const AnyPointer staged = staged_.as(column.element());
    const Value rows = (length + (warp_size - 1) - lane_index()) / warp_size;
    const Items items = Rows{longest, warp_size, lane_index(), ~(~0U << rows)}.read(column);
    for (u32 row = 0; row < longest; ++row) { (staged + lane_index())[row * (warp_size + 1)] = items[row]; }
    sync_warp();
    return staged;
  }

  void write(const AnyPointer& staged, const AnyPointer& to, const Value<u32>& length) const {
    constexpr u32 in_flight = 4;
    sync_warp();
    for (const Value first : range(lane_index(), length, in_flight * warp_size, {.unroll = false})) {
      Items items;
      for (u32 row = 0; row < in_flight; ++row) {
        const Value slot = padded(min(first + row * warp_size, length - 1));
        items.emplace_back(staged[origins_ ? Value<u32>{convert<u32>((*origins_)[slot])} : slot]);
      }
      for (u32 row = 0; row < in_flight; ++row) {
        if_ (first + row * warp_size < length) { (to + first)[row * warp_size] = items[row]; }
      }
    }
    sync_warp();
  }

  KeyOrder order_;
  AnyPointer staged_;
  // Where the order of equal codes can be seen: the slot whose record belongs in each place.
  std::optional<AnyPointer> origins_;
};

void sort_tiny(const KeyOrder& order, const DeviceView& data, const DeviceSegments& given, const Records& in,
               const Records& out, u32 longest) {
  wait_for_previous_kernel();
  const TinySorter sorter{order, out, longest};
  const DeviceSegments segments = given.within(data.size());
  const Value count = segments.count();
  const Value<u64> segment = global_index();
  if_ (segment - lane_index() >= count) { exit_(); }
  const DeviceSegments::Bounds bounds = segments.bounds(min(segment, count - 1));
  const Value<u64> length = select(segment < count, bounds.end - bounds.begin, u64{0});
  const TinyRun run = TinyRun::of(bounds.begin, length, longest);
  if_ (!run.exists) { exit_(); }

  const TinySorter::Work work{records_from(in, run.begin), records_from(out, run.begin), run.length,
                              convert<u32>(bounds.begin - run.begin), convert<u32>(length)};
  if (in.has_values()) {
    const Value line = lane_index() * (128 / in.values().element().size());
    if_ (line < run.length) { prefetch(work.in.values() + line); }
  }
  if (longest > smaller_network) {
    if_ (vote_any(work.own_length > smaller_network)) {
      sorter.sort(work, longest);
      exit_();
    }
  }
  sorter.sort(work, smaller_network);
}

}  // namespace

TinyRun TinyRun::of(const Value<u64>& own_begin, const Value<u64>& own_length, u32 longest) {
  if (longest == 0) { return {false, 0U, 0U}; }
  const auto highest = [](const Value<u32>& lanes) -> Value<u32> {
    return (warp_size - 1) - convert<u32>(countl_zero(lanes | 1));
  };
  const Value occupied = ballot(own_length != 0);
  const Value earlier = occupied & lanes_below();
  const Value own_end = own_begin + own_length;
  const Value previous_end = shuffle(own_end, highest(earlier));
  const Value fits = own_length == 0 || (own_length <= longest && (earlier == 0 || previous_end == own_begin));
  const Value all_fit = vote_all(fits);
  const Value begin = shuffle(own_begin, convert<u32>(countr_zero(occupied)) % warp_size);
  const Value end = shuffle(convert<u32>(own_end), highest(occupied));
  return {all_fit && occupied != 0, begin, end - convert<u32>(begin)};
}

void plan_tiny(Plan& plan, const SegmentedSortJob& job) {
  if (job.tuning.longest_tiny == 0) { return; }
  plan.launch("segmented_sort_tiny", {.block = tiny_threads}, sort_tiny, job.order, job.data, job.segments, job.in,
              job.out, job.tuning.longest_tiny)
      .blocks(tiles_covering(job.segments.count, tiny_threads));
}

}  // namespace ptxx::algorithms
