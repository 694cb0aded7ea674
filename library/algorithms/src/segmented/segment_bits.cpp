#include "segmented/segment_bits.hpp"

#include <ptxx/collectives/reduce.hpp>

#include <deque>

#include "segmented/headed_tile.hpp"

namespace ptxx::algorithms {
namespace {

u32 bitmaps_of(Segments::Form form) { return form == Segments::Form::ranges ? 2 : 1; }

void flip_bit(const AnyPointer& word, const AnyValue& position) {
  atomic_xor(word, 1U << convert<u32>(position) % mark_bits);
}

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

  // Calls `visit(bitmap, position)` for each bit to flip.
  template <class Visit>
  void for_each_bit(const Visit& visit) const {
    for (u32 row = 0; row < begins_.size(); ++row) {
      if_ (begins_[row] != ends_[row]) {
        visit(0U, begins_[row]);
        if (segments_.form() == Segments::Form::ranges) { visit(1U, ends_[row]); }
      }
    }
  }

  [[nodiscard]] Value<u64> lowest_begin() const {
    AnyValue lowest = ~u64{0};
    for (u32 row = 0; row < begins_.size(); ++row) {
      lowest = select(begins_[row] != ends_[row], min(lowest, begins_[row]), lowest);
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

// Short segments have several bits in a word. If they are near each other, those meet in shared memory first.
void flip_through_window(const SegmentRows& own, u32 bitmaps, const Global<u32>& words, const Value<u64>& words_each) {
  const SharedScope scope;
  const u32 width = own.batch_size() / 2;
  const Shared<u32> window = cleared_shared_words(bitmaps * width);
  const Value<u64> origin = own.lowest_begin() / mark_bits;
  sync_block();
  own.for_each_bit([&](u32 bitmap, const Value<u64>& position) {
    const Value<u64> word = position / mark_bits;
    if_ (word - origin < width) {
      flip_bit(window + (bitmap * width + convert<u32>(word - origin)), position);
    } else {
      flip_bit(words + (bitmap * words_each + word), position);
    }
  });
  sync_block();
  for (const Value word : range(thread_index(), width, block_size(), {.unroll = false})) {
    for (u32 bitmap = 0; bitmap < bitmaps; ++bitmap) {
      const Value bits = window[bitmap * width + word];
      if_ (bits != 0) { atomic_xor(words + (bitmap * words_each + origin + word), bits); }
    }
  }
  sync_block();
}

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
  const u32 bitmaps = bitmaps_of(segments.form());
  const Value<u64> words_each = count / bitmaps;
  for (const Value word : grid_stride(count)) { words[word] = 0; }
  SegmentRows own{segments, rows};
  Var<u64> first = block_index(Axis::x) * u64{own.batch_size()};
  const auto load = [&] {
    if_ (first < segments.count()) { own.load(first, segments.count()); }
  };
  load();
  sync_grid();
  while_ (first < segments.count()) {
    if (rows == 1) {
      own.for_each_bit([&](u32 bitmap, const Value<u64>& position) {
        flip_bit(words + (bitmap * words_each + position / mark_bits), position);
      });
    } else {
      flip_through_window(own, bitmaps, words, words_each);
    }
    first += grid_size(Axis::x) * u64{own.batch_size()};
    load();
  }
  sync_grid();
  return {words, words + words_each};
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
    own.for_each_bit([&](u32 bitmap, const Value<u64>& position) {
      if_ (position - first < tile_size) {
        flip_bit(words + (bitmap * words_each + convert<u32>(position - first) / mark_bits), position);
      }
    });
  }
  sync_block();
  return {words, words + words_each};
}

}  // namespace ptxx::algorithms
