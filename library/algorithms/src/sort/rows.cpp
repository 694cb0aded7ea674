#include "sort/rows.hpp"

#include <algorithm>

namespace ptxx::algorithms {
namespace {

Rows leading_rows(u32 count, u32 step, const Value<u32>& first, const Value<u32>& length) {
  const Value rows = (max(length, first) - first + (step - 1)) / step;
  return {count, step, first, ~(~0U << rows)};
}

}  // namespace

Rows Rows::of_warps(u32 count, const Value<u32>& length) {
  return leading_rows(count, warp_size, block::striped_position(count, 0U), length);
}

Rows Rows::of_block(u32 count, const Value<u32>& length) {
  return leading_rows(count, declared_block_size("a sort"), thread_index(), length);
}

Rows Rows::of_lanes(u32 count, const Value<u32>& length) {
  return leading_rows(count, warp_size, lane_index(), length);
}

Rows Rows::again() const { return {count, step, first, block::disguised(present)}; }

Items Rows::read(const AnyPointer& tile) const {
  const AnyPointer own = tile + first;
  Items items;
  for (u32 row = 0; row < count; ++row) {
    const Value is_present = has(row);
    items.emplace_back(select(is_present, own[row * step], zero_of(tile.element())));
  }
  return items;
}

Items Rows::read(const DeviceView& view, const Value<u64>& tile_start, Layout as) const {
  Items items;
  if (const std::optional<AnyPointer> memory = view.pointer()) {
    for (const AnyValue& item : read(*memory + tile_start)) { items.emplace_back(bit_cast(item, as)); }
    return items;
  }
  for (u32 row = 0; row < count; ++row) {
    const Value is_present = has(row);
    const auto item = [&] { return bit_cast(view.read(tile_start + position(row)), as); };
    items.emplace_back(select(is_present, item, zero_of(as)));
  }
  return items;
}

Value<u32> PackedBytes::pack(const Items& bytes, const Rows& rows, u32 first, u32 highest) {
  AnyValue word = 0U;
  for (u32 index = 0; index < bytes.size(); ++index) { word = word + bytes[index] * (1U << 8 * index); }
  // The product spreads four bits over four bytes.
  const Value absent = (~rows.present >> first & 0xfU) * 0x204081U & 0x1010101U;
  return word | absent * highest;
}

PackedBytes PackedBytes::again() const {
  const Value zero = block::disguised(0U);
  Items words;
  for (const AnyValue& word : words_) { words.emplace_back(word + zero); }
  return PackedBytes{words};
}

PackedBytes PackedBytes::of(const Rows& rows, u32 highest, const std::function<Value<u32>(u32)>& byte_of) {
  Items words;
  for (u32 first = 0; first < rows.count; first += per_word) {
    Items bytes;
    for (u32 row = first; row < std::min(first + per_word, rows.count); ++row) { bytes.emplace_back(byte_of(row)); }
    words.emplace_back(pack(bytes, rows, first, highest));
  }
  return PackedBytes{words};
}

void Places::put(const Items& items, const AnyPointer& tile) const {
  for (std::size_t row = 0; row < items.size(); ++row) {
    tile[byte_permute(words[row / 2], 0U, row % 2 == 0 ? 0x4410 : 0x4432)] = items[row];
  }
}

Places place_keys(const block::DigitCounters& counters, const std::function<Value<u32>(u32)>& digit_in,
                  const Items& keys, const AnyPointer& tile) {
  constexpr u32 in_flight = 4;
  const auto rows = static_cast<u32>(keys.size());
  Places all;
  for (u32 first = 0; first < rows; first += in_flight) {
    Items places;
    for (u32 row = first; row < std::min(first + in_flight, rows); ++row) {
      places.emplace_back(counters.place(digit_in(row)));
    }
    for (u32 index = 0; index < places.size(); ++index) { tile[places[index]] = keys[first + index]; }
    for (std::size_t index = 0; index < places.size(); index += 2) {
      all.words.emplace_back(byte_permute(places[index], places[std::min(index + 1, places.size() - 1)], 0x5410));
    }
  }
  return all;
}

void move_each(const Value<u32>& count, const std::function<AnyValue(const Value<u32>&)>& read,
               const std::function<void(const Value<u32>&, const AnyValue&)>& write) {
  constexpr u32 in_flight = 4;
  const u32 threads = declared_block_size("a sort");
  Var next = thread_index();
  while_ (next + (in_flight - 1) * threads < count) {
    const Value first = next;
    Items items;
    for (u32 row = 0; row < in_flight; ++row) { items.push_back(read(first + row * threads)); }
    for (u32 row = 0; row < in_flight; ++row) { write(first + row * threads, items[row]); }
    next += in_flight * threads;
  }
  for (const Value index : range(next, count, threads, {.unroll = false})) { write(index, read(index)); }
}

Items partition_points(const Items& queries, const Value<u32>& count,
                       const std::function<Value<bool>(const AnyValue&, const Value<u32>&)>& holds) {
  std::vector<Var<u32>> points(queries.size(), Var<u32>{0});
  Var step = 0x80000000U >> countl_zero(count);
  while_ (step != 0) {
    // Every probe is made before any is used, so that their reads overlap.
    Items probes;
    Items passed;
    for (std::size_t query = 0; query < queries.size(); ++query) {
      probes.emplace_back(min(points[query] + step, count));
      passed.emplace_back(holds(queries[query], probes.back() - 1U));
    }
    for (std::size_t query = 0; query < queries.size(); ++query) {
      points[query] = select(passed[query], probes[query], points[query]);
    }
    step >>= 1;
  }
  return {points.begin(), points.end()};
}

void prefetch_tile(const DeviceView& view, const Value<u64>& start, const Value<u32>& count) {
  const std::optional<AnyPointer> memory = view.pointer();
  if (!memory || current_target() < sm_90) { return; }
  const AnyPointer first = (*memory + start).as<u8>();
  const Value unaligned = -convert<u32>(first.bits()) % bulk_alignment;
  const Value bytes = count * view.element().size();
  if_ (thread_index() == 0 && bytes >= 2 * bulk_alignment) {
    bulk_prefetch(first + unaligned, (bytes - unaligned) / bulk_alignment * bulk_alignment);
  }
}

}  // namespace ptxx::algorithms
