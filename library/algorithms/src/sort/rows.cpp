#include "sort/rows.hpp"

#include <algorithm>

#include "base/prefetch.hpp"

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

void Rows::put(const Items& items, const AnyPointer& tile) const {
  for (u32 row = 0; row < count; ++row) { tile[position(row)] = items[row]; }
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

void prefetch_tile(const DeviceView& view, const Value<u64>& start, const Value<u32>& count) {
  if_ (thread_index() == 0) { prefetch_elements(view, start, count); }
}

}  // namespace ptxx::algorithms
