#include "segmented/segment_bits.hpp"

#include <ptxx/collectives/reduce.hpp>

#include <deque>

#include "segmented/headed_tile.hpp"

namespace ptxx::algorithms {
namespace {

u32 bitmaps_of(Segments::Form form) { return form == Segments::Form::ranges ? 2 : 1; }

Value<u32> bit_of(const Value<u64>& position) { return 1U << convert<u32>(position) % mark_bits; }

// A thread's segments: one in each row of a block's batch. Those that are bad, or past the end, are empty.
class SegmentRows {
 public:
  SegmentRows(const DeviceSegments& segments, u32 rows) : segments_(segments), begins_(rows), ends_(rows) {}

  [[nodiscard]] u32 batch_size() const { return block::tile_size({.rows = static_cast<u32>(begins_.size())}); }

  // Reporting is a branch, so it comes after all the loads, which are then in flight together.
  void load(const Value<u64>& first, const Value<u64>& end) {
    const Value<u64> own = first + thread_index();
    AnyValue any_empty = false;
    for (u32 row = 0; row < begins_.size(); ++row) {
      const Value<u64> segment = own + row * block_size();
      const DeviceSegments::Bounds bounds = segments_.bounds(min(segment, end - 1));
      begins_[row] = bounds.begin;
      ends_[row] = select(segment < end, bounds.end, bounds.begin);
      any_empty = any_empty || bounds.begin == bounds.end;
    }
    if_ (any_empty) {
      for (const Value segment : range(own, min(first + batch_size(), end), block_size(), {.unroll = false})) {
        static_cast<void>(segments_.checked_bounds(segment));
      }
    }
  }

  // Calls `visit(bitmap, position, counts)` for each bit, which is to be flipped if it counts.
  template <class Visit>
  void for_each_bit(const Visit& visit) const {
    for (u32 row = 0; row < begins_.size(); ++row) {
      const Value occupied = begins_[row] != ends_[row];
      visit(0U, begins_[row], occupied);
      if (segments_.form() == Segments::Form::ranges) { visit(1U, ends_[row], occupied); }
    }
  }

  // Flips the bits of `size` elements from `first` in shared memory. Says whether this thread has any others.
  [[nodiscard]] Value<bool> flip_within(const Shared<u32>& words, const Value<u64>& first, u32 size) const {
    AnyValue has_others = false;
    for_each_bit([&](u32 bitmap, const Value<u64>& position, const Value<bool>& counts) {
      const Value inside = position - first < size;
      const Shared<u32> word = words + (bitmap * (size / mark_bits) + convert<u32>(position - first) / mark_bits);
      const Value bit = bit_of(position);
      if_ (counts && inside) { atomic_xor(word, bit); }
      has_others = has_others || (counts && !inside);
    });
    return has_others;
  }

  // The word of the block's lowest bit, or some other if that is past 2^32 words.
  [[nodiscard]] Value<u32> lowest_word() const {
    AnyValue lowest = ~0U;
    for (u32 row = 0; row < begins_.size(); ++row) {
      lowest = select(begins_[row] != ends_[row], min(lowest, convert<u32>(begins_[row] / mark_bits)), lowest);
    }
    return block::reduce(lowest, ops::minimum);
  }

 private:
  const DeviceSegments& segments_;
  std::deque<Var<u64>> begins_;
  std::deque<Var<u64>> ends_;
};

Shared<u32> cleared_shared_words(u32 count) {
  const Shared<u32> words = shared<u32>(count);
  for (const Value word : range(thread_index(), count, block_size(), {.unroll = false})) { words[word] = 0; }
  return words;
}

// All the data's bitmaps, one after the other.
struct Bitmaps {
  Global<u32> words;
  u32 count;
  Value<u64> words_each;

  // Leaves out the bits of `size` elements from `first`.
  void flip_directly(const SegmentRows& own, const Value<u64>& first = 0, u32 size = 0) const {
    own.for_each_bit([&](u32 bitmap, const Value<u64>& position, const Value<bool>& counts) {
      if_ (counts && position - first >= size) {
        atomic_xor(words + (bitmap * words_each + position / mark_bits), bit_of(position));
      }
    });
  }

  // Short segments have several bits in a word. If they are near each other, those meet in shared memory first.
  void flip_through_window(const SegmentRows& own) const {
    const SharedScope scope;
    const u32 width = own.batch_size() / 2;
    const Shared<u32> window = cleared_shared_words(count * width);
    const Value<u64> origin = own.lowest_word();
    sync_block();
    if_ (own.flip_within(window, origin * mark_bits, width * mark_bits)) {
      flip_directly(own, origin * mark_bits, width * mark_bits);
    }
    sync_block();
    for (u32 bitmap = 0; bitmap < count; ++bitmap) {
      const Global<u32> to = words + (bitmap * words_each + origin);
      for (const Value word : range(thread_index(), width, block_size())) {
        const Value bits = window[bitmap * width + word];
        if_ (bits != 0) { atomic_xor(to + word, bits); }
      }
    }
    sync_block();
  }
};

// The segments that may begin in a tile, found by one probe a thread. Even if the offsets decrease, each segment is
// among those of some tile.
DeviceSegments::Bounds segments_near(const DeviceSegments& segments, const Value<u64>& first, u32 tile_size) {
  const Value count = segments.count();
  const Value<u64> spacing = count / block_size() + 1;
  const Value probed = segments.boundary(min(thread_index() * spacing, count));
  const Value before_tile = sync_block_count(probed < first);
  const Value before_next = sync_block_count(probed <= first + tile_size);
  return {(max(before_tile, 1U) - 1) * spacing, min(max(before_next, 1U) * spacing, count)};
}

}  // namespace

// A range may end where the data does, so each bitmap has a word to spare.
u64 words_of_bits(Segments::Form form, u64 elements) { return bitmaps_of(form) * (elements / mark_bits + 1); }

SegmentBits mark_all_segments(const DeviceSegments& segments, const Global<u32>& words, const Value<u64>& count,
                              u32 rows) {
  const Bitmaps bitmaps{words, bitmaps_of(segments.form()), count / bitmaps_of(segments.form())};
  for (const Value word : grid_stride(count)) { words[word] = 0; }
  SegmentRows own{segments, rows};
  Var<u64> first = block_index(Axis::x) * u64{own.batch_size()};
  const Value<u64> stride = grid_size(Axis::x) * u64{own.batch_size()};
  const auto load = [&] {
    if_ (thread_index() == 0) { segments.prefetch(first + stride, own.batch_size()); }
    if_ (first < segments.count()) { own.load(first, segments.count()); }
  };
  load();
  sync_grid();
  while_ (first < segments.count()) {
    rows == 1 ? bitmaps.flip_directly(own) : bitmaps.flip_through_window(own);
    first += stride;
    load();
  }
  sync_grid();
  return {words, words + bitmaps.words_each};
}

SegmentBits mark_segments_of_tile(const DeviceSegments& segments, const Value<u64>& first, u32 tile_size) {
  constexpr u32 rows = 2;
  const u32 words_each = tile_size / mark_bits;
  const Shared<u32> words = cleared_shared_words(bitmaps_of(segments.form()) * words_each);
  SegmentRows own{segments, rows};
  Var<u64> from = 0;
  Var<u64> to = segments.count();
  if_ (segments.form() == Segments::Form::offsets ? Value<bool>{to > own.batch_size()} : Value<bool>{false}) {
    const DeviceSegments::Bounds near = segments_near(segments, first, tile_size);
    from = near.begin;
    to = near.end;
  }
  sync_block();
  for (const Value batch : range(from, to, own.batch_size(), {.unroll = false})) {
    own.load(batch, to);
    static_cast<void>(own.flip_within(words, first, tile_size));
  }
  sync_block();
  return {words, words + words_each};
}

}  // namespace ptxx::algorithms
