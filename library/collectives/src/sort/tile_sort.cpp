#include <fmt/core.h>

#include <bit>

#include "sort/tile_work.hpp"

namespace ptxx::block {
namespace {

TileSort::Shape checked(TileSort::Shape shape) {
  const u32 items = shape.items;
  const u32 threads = declared_block_size("block::TileSort");
  if (items % 2 == 0 || items < 3 || items > 31 || threads % warp_size != 0) {
    throw_trace_error(
        fmt::format("block::TileSort needs whole warps and an odd number of items from 3 to 31, not {} "
                    "threads with {} items; block::radix_sort takes any shape",
                    threads, items));
  }
  return shape;
}

// Whether a code is all that its word needs to hold.
bool sorts_codes(const KeyOrder& order, const TileSort::Shape& shape) {
  return order.code_type() == Scalar::u32 && (!shape.stable || (!shape.tells_slots && order.is_by_whole_keys()));
}

}  // namespace

TileSort::TileSort(const KeyOrder& order, Shape shape)
    : order_(order),
      shape_(checked(shape)),
      capacity_(declared_block_size("block::TileSort") * shape.items),
      slot_bits_(sorts_codes(order, shape) ? 0 : static_cast<u32>(std::bit_width(capacity_))),
      words_(shared<u32>(sorting::WordSort::words_for(shape.items))),
      // Codes are in registers by the time that words are written, so they can share the memory.
      slots_(
          slot_bits_ == 0 && !shape.stable
              ? words_.as(order.bits_type())
              : shared<u8>(capacity_ * std::max(size_of(order.bits_type()), shape.slot_bytes)).as(order.bits_type())),
      counters_(shared<u32>(sorting::WordSort::counters_for(shape.items))) {}

TileSort::Occupancy TileSort::leading(const Value<u32>& count) {
  const Value rows = (count + (block_size() - 1) - thread_index()) / block_size();
  return {~(~0U << rows), count, count};
}

Value<bool> TileSort::sort(const Occupancy& occupancy) const {
  const sorting::TileWork tile{order_, shape_, occupancy, slot_bits_, words_, slots_, counters_};
  tile.steps().clear_bins();
  if (slot_bits_ == 0) { return sort_codes(tile); }
  sort_slots(tile);
  return true;
}

AnyValue TileSort::key_at(const Value<u32>& place) const {
  if (slot_bits_ == 0) { return order_.decode(words_[place]); }
  return slots_[slot_at(place)];
}

Value<u32> TileSort::slot_at(const Value<u32>& place) const {
  if (slot_bits_ == 0) {
    throw_trace_error("this block::TileSort forgets where its keys were; set .stable and .tells_slots");
  }
  return words_[place] & ((1U << slot_bits_) - 1);
}

}  // namespace ptxx::block
