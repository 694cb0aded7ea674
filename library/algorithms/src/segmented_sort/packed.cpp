// A block sorts all the short segments that start in its stretch of the data. Each segment has as many bins as keys.
// A key's value chooses its bin, and comparisons with the rest of the bin give its place.
#include <ptxx/collectives/sort/digit_counters.hpp>
#include <ptxx/collectives/sort/tile_sort.hpp>

#include "segmented_sort/steps.hpp"
#include "sort/rows.hpp"

namespace ptxx::algorithms {
namespace {

// Consecutive slots of the block.
struct SlotRange {
  Value<u32> begin;
  Value<u32> length;
};

// Which segment each slot is in. An element in no short segment is a segment by itself.
class SlotSegments {
 public:
  // The bits start at the block's first slot. A barrier must follow.
  SlotSegments(const Global<u32>& joined, const Global<u32>& finished, u32 slots, u32 longest) : table_(shared<u32>(slots / warp_size * columns)) {
    const u32 reach = longest / warp_size;
    const Value word = thread_index();
    if_ (word < slots / warp_size) {
      AnyValue before = ~0U;
      AnyValue after = (word + reach + 1) * warp_size;
      for (u32 distance = reach; distance > 0; --distance) {
        const Value<u32> earlier = ~select(word >= distance, joined[word - distance], ~0U);
        const Value<u32> later = ~joined[word + distance];
        before = last_head(earlier, (word - distance) * warp_size, before);
        after = first_head(later, (word + distance) * warp_size, after);
      }
      store(table_ + word * columns, Items{~joined[word], before, min(after, slots), finished[word]});
    }
  }

  // The slot is this lane's in some row. A segment that starts before the block, or is finished, begins at the highest `u32`.
  [[nodiscard]] SlotRange around(const Value<u32>& slot) const {
    const Items row = load(table_ + slot / warp_size * columns, columns);
    const Value first = slot & ~(warp_size - 1);
    const Value begin = last_head(row[0] & ~lanes_above(), first, row[1]);
    const Value end = first_head(row[0] & lanes_above(), first, row[2]);
    return {select((row[3] >> lane_index() & 1) != 0, ~0U, begin), end - begin};
  }

 private:
  // For each word of slots: its heads, the last head before it, the first after it, and its finished slots.
  static constexpr u32 columns = 4;

  static Value<u32> last_head(const Value<u32>& heads, const Value<u32>& first, const Value<u32>& otherwise) {
    return select(heads != 0, first + (warp_size - 1) - convert<u32>(countl_zero(heads)), otherwise);
  }
  static Value<u32> first_head(const Value<u32>& heads, const Value<u32>& first, const Value<u32>& otherwise) {
    return select(heads != 0, first + convert<u32>(countr_zero(heads)), otherwise);
  }

  Shared<u32> table_;
};

// Codes in shared memory, grouped by bin. Each has a tag of its slot, its bin's length, and its place in the bin.
class BinnedCodes {
 public:
  BinnedCodes(const KeyOrder& order, const Records& out, u32 rows)
      : order_(order),
        out_(out),
        slots_(block::tile_size({.rows = rows})),
        codes_(shared(order.code_type(), slots_)),
        tags_(shared<u32>(slots_)) {
    for (std::size_t column = order.has_shared_codes() ? 0 : 1; column < out.size(); ++column) {
      kept_.emplace_back(column, shared(out[column].element(), slots_));
    }
  }

  // Keeps what the codes do not tell.
  void keep(const Columns<Items>& items, const Rows& rows) const {
    for (const auto& [column, memory] : kept_) {
      for (u32 row = 0; row < rows.count; ++row) { memory[rows.position(row)] = items[column][row]; }
    }
  }

  // A bin of length zero is not written out.
  void put(const AnyValue& code, const Value<u32>& slot, const SlotRange& bin, const Value<u32>& arrival) const {
    const Value length = select(bin.length <= field_mask, bin.length, 0U);
    codes_[bin.begin + arrival] = code;
    tags_[bin.begin + arrival] = (slot << 2 * field_bits) + (length << field_bits) + (arrival & field_mask);
  }

  // Begins with a barrier. Neighbouring lanes have neighbouring bins, so they read and write nearly in order.
  void write_sorted(const Value<u64>& first) const {
    sync_block();
    for (const Value place : range(thread_index(), slots_, block_size(), {.unroll = false})) {
      const Value tag = tags_[place];
      const AnyValue code = codes_[place];
      const SlotRange bin{place - (tag & field_mask), tag >> field_bits & field_mask};
      if_ (bin.length != 0) {
        const Value<u64> position = first + rank(code, kept_.empty() ? place : tag, bin);
        if (!order_.has_shared_codes()) { out_.keys()[position] = order_.decode(code); }
        for (const auto& [column, memory] : kept_) { out_[column][position] = memory[tag >> 2 * field_bits]; }
      }
    }
  }

 private:
  static constexpr u32 field_bits = 10;
  static constexpr u32 field_mask = (1U << field_bits) - 1;

  // Tags break ties where the order of equal codes can be seen, and places otherwise.
  [[nodiscard]] Value<u32> rank(const AnyValue& code, const Value<u32>& tie, const SlotRange& bin) const {
    Var rank = bin.begin;
    for (const Value place : range(bin.begin, bin.begin + bin.length, 1, {.unroll = false})) {
      const AnyValue other = codes_[place];
      const Value<u32> other_tie = kept_.empty() ? place : Value<u32>{tags_[place]};
      if (order_.code_type() == Scalar::u32) {
        if_ ((convert<u64>(other) << 32 | other_tie) < (convert<u64>(code) << 32 | tie)) { ++rank; }
      } else {
        if_ (other < code || (other == code && other_tie < tie)) { ++rank; }
      }
    }
    return rank;
  }

  KeyOrder order_;
  Records out_;
  u32 slots_;
  AnyPointer codes_;
  Shared<u32> tags_;
  std::vector<std::pair<std::size_t, AnyPointer>> kept_;
};

// A slot that the block does not own has a segment of length zero, at the slot.
struct HeldCodes {
  Rows rows;
  std::vector<SlotRange> segments;
  Items codes;
};

HeldCodes find_segments(const SlotSegments& table, u32 rows, const Value<u32>& count, u32 stretch) {
  const u32 threads = declared_block_size("a sort");
  std::vector<SlotRange> segments;
  AnyValue owned = 0U;
  for (u32 row = 0; row < rows; ++row) {
    const Value slot = thread_index() + row * threads;
    const SlotRange segment = table.around(slot);
    const Value is_owned = segment.begin < stretch && slot < count;
    owned = owned | select(is_owned, 1U << row, 0U);
    segments.push_back({select(is_owned, segment.begin, slot), select(is_owned, segment.length, 0U)});
  }
  return {{rows, threads, thread_index(), owned}, segments, {}};
}

block::Extremes extremes_of(const HeldCodes& held) {
  const AnyValue zero = zero_of(held.codes.front().layout());
  block::Extremes own{~zero, zero};
  for (u32 row = 0; row < held.rows.count; ++row) {
    const Value is_owned = held.rows.has(row);
    own = {select(is_owned, min(own.lowest, held.codes[row]), own.lowest),
           select(is_owned, max(own.highest, held.codes[row]), own.highest)};
  }
  return block::reduce_extremes(own);
}

void put_in_bins(const HeldCodes& held, const BinnedCodes& binned) {
  const u32 bins = held.rows.count * held.rows.step + 1;
  const Shared<u32> starts = shared<u32>(block::Counters::words_for(bins));
  const block::Counters counters{starts, bins};
  counters.clear();
  const block::Extremes extremes = extremes_of(held);
  const Value spare_bits = convert<u32>(countl_zero(extremes.highest - extremes.lowest));
  const u32 low_bits = 8 * extremes.lowest.layout().size() - 32;

  Items chosen;
  Items arrivals;
  for (u32 row = 0; row < held.rows.count; ++row) {
    const Value fraction = convert<u32>((held.codes[row] - extremes.lowest) << spare_bits >> low_bits);
    chosen.emplace_back(held.segments[row].begin + mul_hi(fraction, held.segments[row].length));
    arrivals.emplace_back(atomic_add(starts + chosen.back(), 1U));
  }
  sync_block();
  counters.scan();
  sync_block();
  for (u32 row = 0; row < held.rows.count; ++row) {
    const Value begin = starts[chosen[row]];
    const Value end = starts[chosen[row] + 1U];
    binned.put(held.codes[row], held.rows.position(row), {begin, select(held.rows.has(row), end - begin, 0U)},
               arrivals[row]);
  }
}

// What is fixed in the text of `sort_packed`.
struct PackedShape {
  u32 rows;
  u32 longest;
};

void sort_packed(const KeyOrder& order, const DeviceView& data, const Records& in, const Records& out,
                 const WorkLists& lists, Global<u32> joined, Global<u32> finished, Global<u8> stretches, Value<u32> home,
                 PackedShape shape) {
  allow_next_kernel();
  wait_for_previous_kernel();
  const u32 slots = block::tile_size({.rows = shape.rows});
  const u32 stretch = slots - shape.longest;
  const Value has_short = *lists.has_short() != 0;
  const Value<bool> copies_gaps = *lists.covered() != data.size() && home != Home::output;
  if_ (!has_short && !copies_gaps) { exit_(); }

  const Value stretch_count = convert<u32>(tiles_covering(data.size(), stretch));
  const auto count_from = [&](const Value<u64>& first) -> Value<u32> {
    return convert<u32>(min(data.size() - first, slots));
  };
  for (const Value index : range(block_index(), stretch_count, grid_size(), {.unroll = false})) {
    if_ (stretches[index] == 0 && !copies_gaps) { continue_(); }
    const Value<u64> first = index * u64{stretch};
    const Value count = count_from(first);
    const Records own = records_from(in, first);
    prefetch_records(own, count);
    const SlotSegments table{joined + first / warp_size, finished + first / warp_size, slots, shape.longest};
    const BinnedCodes binned{order, out, shape.rows};
    sync_block();
    HeldCodes held = find_segments(table, shape.rows, count, stretch);
    const Columns<Items> items = own.map([&](const AnyPointer& column) { return held.rows.read(column); });
    for (const AnyValue& key : items.keys()) { held.codes.push_back(order.encode(key)); }
    binned.keep(items, held.rows);
    put_in_bins(held, binned);
    binned.write_sorted(first);
  }
}

}  // namespace

void plan_packed(Plan& plan, const SegmentedSortJob& job) {
  const SegmentedSortTuning& tuning = job.tuning;
  plan.launch("segmented_sort_packed", kernel_options(tuning.packed), sort_packed, job.order, job.data, job.in, job.out,
              job.lists, job.marks.joined, job.marks.finished, job.marks.stretches, job.first_home,
              PackedShape{tuning.packed.items, tuning.longest_packed})
      .blocks(std::min<u64>(job.marks.stretches.size(), u64{plan.device().multiprocessors} * tuning.packed.per_multiprocessor * tuning.waves));
}

}  // namespace ptxx::algorithms
