#include "segmented_sort/tiny.hpp"

#include <ptxx/collectives/sort/networks.hpp>

#include "sort/rows.hpp"

namespace ptxx::algorithms {
namespace {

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

// Keys from `count` on get the last code.
Items codes_of(const KeyOrder& order, const Items& keys, const Value<u32>& count) {
  Items codes;
  for (u32 index = 0; index < keys.size(); ++index) {
    const AnyValue code = order.encode(keys[index]);
    codes.emplace_back(select(index < count, code, ~zero_of(order.code_type())));
  }
  return codes;
}

// Keeps segments of equal lengths out of each other's banks.
Value<u32> padded(const Value<u32>& position) { return position + position / warp_size; }

}  // namespace

TinyRun TinyRun::of(const Value<u64>& own_begin, const Value<u64>& own_length, u32 longest) {
  if (longest == 0) { return {false, 0U, 0U, 0U, 0U}; }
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
  return {all_fit && occupied != 0, begin, end - convert<u32>(begin), convert<u32>(own_begin - begin),
          convert<u32>(own_length)};
}

u32 TinySorter::bytes_for(const KeyOrder& order, const Records& like, u32 longest) {
  const u32 origin_bytes = like.has_values() || order.has_shared_codes() ? sizeof(u16) : 0;
  return longest * (warp_size + 1) * (widest_element(like) + origin_bytes);
}

TinySorter::TinySorter(const KeyOrder& order, const Records& like, const AnyPointer& memory, u32 longest)
    : order_(order),
      longest_(longest),
      staged_(memory),
      origins_((memory + longest * (warp_size + 1) * widest_element(like)).as<u16>()) {}

void TinySorter::sort(const TinyRun& run, const Records& in, const Records& out) const {
  const Work work{run, records_from(in, run.begin), records_from(out, run.begin)};
  if_any_lane(
      longest_ > smaller_network ? Value<bool>{run.own_length > smaller_network} : Value<bool>{false},
      [&] { sort(work, longest_); }, [&] { sort(work, smaller_network); });
}

void TinySorter::sort(const Work& work, u32 longest) const {
  const AnyPointer staged = stage(work.in.keys(), work.run.length, longest);
  Items keys;
  for (u32 index = 0; index < longest; ++index) {
    const Value is_present = index < work.run.own_length;
    keys.emplace_back(select(is_present, staged[padded(work.run.own_first + index)], zero_of(staged.element())));
  }
  if_any_lane(
      work.in.has_values() ? Value<bool>{true} : order_.loses_bits(keys), [&] { sort_by_ranks(work, keys); },
      [&] { sort_by_network(work, keys); });
}

void TinySorter::sort_by_network(const Work& work, const Items& keys) const {
  const AnyPointer staged = staged_.as(work.out.keys().element());
  const Items codes = block::sorting::sorted(codes_of(order_.for_faithful_keys(), keys, work.run.own_length));
  // Keeping the addresses from which the keys came would double the registers.
  const Value first = block::disguised(work.run.own_first);
  const Value length = block::disguised(work.run.own_length);
  for (u32 index = 0; index < codes.size(); ++index) {
    const AnyValue key = order_.decode(codes[index]);
    const AnyPointer place = staged + padded(first + index);
    if_ (index < length) { *place = key; }
  }
  write(work.out.keys(), work.run.length, false);
}

void TinySorter::sort_by_ranks(const Work& work, const Items& keys) const {
  const Items ranks = stable_ranks(codes_of(order_, keys, work.run.own_length));
  const Value first = block::disguised(work.run.own_first);
  const Value length = block::disguised(work.run.own_length);
  for (u32 index = 0; index < ranks.size(); ++index) {
    const Value slot = convert<u16>(padded(first + index));
    const AnyPointer place = origins_ + padded(first + ranks[index]);
    if_ (index < length) { *place = slot; }
  }
  write(work.out.keys(), work.run.length, true);
  if (work.in.has_values()) {
    stage(work.in.values(), work.run.length, static_cast<u32>(keys.size()));
    write(work.out.values(), work.run.length, true);
  }
}

AnyPointer TinySorter::stage(const AnyPointer& column, const Value<u32>& length, u32 longest) const {
  const AnyPointer staged = staged_.as(column.element());
  const Items items = Rows::of_lanes(longest, length).read(column);
  for (u32 row = 0; row < longest; ++row) { (staged + lane_index())[row * (warp_size + 1)] = items[row]; }
  sync_warp();
  return staged;
}

void TinySorter::write(const AnyPointer& to, const Value<u32>& length, bool by_origins) const {
  constexpr u32 in_flight = 4;
  const AnyPointer staged = staged_.as(to.element());
  sync_warp();
  for (const Value first : range(lane_index(), length, in_flight * warp_size, {.unroll = false})) {
    Items items;
    for (u32 row = 0; row < in_flight; ++row) {
      const Value slot = padded(min(first + row * warp_size, length - 1));
      items.emplace_back(staged[by_origins ? Value<u32>{convert<u32>(origins_[slot])} : slot]);
    }
    for (u32 row = 0; row < in_flight; ++row) {
      if_ (first + row * warp_size < length) { (to + first)[row * warp_size] = items[row]; }
    }
  }
  sync_warp();
}

}  // namespace ptxx::algorithms
