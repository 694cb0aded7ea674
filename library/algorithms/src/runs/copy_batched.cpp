// A slot is one aligned 16-byte chunk of a range's destination.
#include <ptxx/algorithms/runs/copy_batched.hpp>

#include <deque>

#include "runs/expansion.hpp"
#include "select/marks.hpp"

namespace ptxx::algorithms {
namespace {

constexpr u32 chunk_bytes = max_access_bytes;
constexpr u32 word_bytes = sizeof(u32);
constexpr u32 chunk_words = chunk_bytes / word_bytes;

struct ByteRange {
  Value<u64> from;
  Value<u64> to;
  Value<u64> bytes;
};

// `ranges` is a zip of sources, destinations and lengths: addresses and bytes, or places in `in` and `out`.
struct Batch {
  const DeviceView& ranges;
  const std::optional<DeviceView>& in;
  const std::optional<DeviceView>& out;

  [[nodiscard]] ByteRange bytes_of(const AnyValue& range) const {
    const ByteRange given{convert<u64>(range[0]), convert<u64>(range[1]), convert<u64>(range[2])};
    if (!in || !out) { return given; }
    const auto address = [](const DeviceView& view, const Value<u64>& offset) -> Value<u64> {
      return (view.pointer().value() + offset).bits();
    };
    return {address(*in, given.from), address(*out, given.to), given.bytes * in->element().size()};
  }

  [[nodiscard]] Value<bool> is_inside(const AnyValue& range) const {
    if (!in || !out) { return true; }
    const auto fits = [&](const DeviceView& view, const AnyValue& offset) -> Value<bool> {
      return convert<u64>(offset) <= view.size() && length_or_zero(range[2]) <= view.size() - convert<u64>(offset);
    };
    return fits(*in, range[0]) && fits(*out, range[1]);
  }

  void check(const AnyValue& range, const Value<u64>& index) const {
    check_length(range[2], index);
    if (!in) { return; }
    if_ (range[2] > 0 && !is_inside(range)) { data_error("a range reaches outside the input or the output", index); }
  }

  // A range that is refused has none.
  [[nodiscard]] Value<u64> chunks_of(const AnyValue& range) const {
    const ByteRange bytes = bytes_of(range);
    const Value<bool> copied = range[2] > 0 && is_inside(range);
    return select(copied, tiles_covering(Value<u64>{bytes.to % chunk_bytes + bytes.bytes}, chunk_bytes), u64{0});
  }

  [[nodiscard]] Ranges chunks() const { return {ranges, std::bind_front(&Batch::chunks_of, this)}; }
};

// Copies one chunk in two steps, so that a thread can have the loads of several in flight.
class ChunkCopy {
 public:
  // `index` counts the range's chunks.
  ChunkCopy(const ByteRange& range, const Value<u64>& index, const Value<bool>& exists)
      : offset_(index * chunk_bytes - range.to % chunk_bytes),
        bytes_(range.bytes),
        from_(range.from + offset_),
        to_(range.to + offset_),
        skew_(convert<u32>(from_) % word_bytes),
        exists_(exists),
        by_words_(exists && has_byte(offset_ - skew_) &&
                  has_byte(offset_ + (chunk_bytes - 1) + (word_bytes - skew_) % word_bytes)) {
    for (u32 word = 0; word <= chunk_words; ++word) { words_.emplace_back(0U); }
    if_ (by_words_) { load_words(); }
  }

  void store_chunk() const {
    if_ (by_words_) {
      Items shifted;
      for (u32 word = 0; word < chunk_words; ++word) {
        shifted.emplace_back(funnel_shift_right(words_[word], words_[word + 1], skew_ * 8));
      }
      store(global_pointer(to_, Scalar::u32), shifted);
    } else {
      if_ (exists_) { copy_bytes(); }
    }
  }

 private:
  // Offsets before the range have wrapped round, so one comparison serves both ends.
  [[nodiscard]] Value<bool> has_byte(const Value<u64>& offset) const { return offset < bytes_; }

  // The aligned words that cover the chunk's source, all of which lie within the range.
  void load_words() {
    const AnyPointer source = global_pointer(from_ - skew_, Scalar::u32);
    if_ (convert<u32>(from_) % chunk_bytes == 0) {
      const Items loaded = load(source, chunk_words);
      for (u32 word = 0; word < chunk_words; ++word) { words_[word] = loaded[word]; }
    } else {
      for (u32 word = 0; word < chunk_words; ++word) { words_[word] = source[word]; }
      if_ (skew_ != 0) { words_.back() = source[chunk_words]; }
    }
  }

  void copy_bytes() const {
    const Value<u32> begin = select(has_byte(offset_), 0U, -convert<u32>(offset_));
    const Value<u32> end = convert<u32>(min(bytes_ - offset_, chunk_bytes));
    const Value<u32> wanted = (1U << end) - (1U << begin);
    const AnyPointer source = global_pointer(from_, Scalar::u8);
    const AnyPointer destination = global_pointer(to_, Scalar::u8);
    Items bytes;
    for (u32 byte = 0; byte < chunk_bytes; ++byte) {
      bytes.emplace_back(select(is_marked(wanted, byte), source[byte], zero_of(Scalar::u8)));
    }
    for (u32 byte = 0; byte < chunk_bytes; ++byte) {
      if_ (is_marked(wanted, byte)) { destination[byte] = bytes[byte]; }
    }
  }

  // From the start of the range to that of the chunk.
  Value<u64> offset_;
  Value<u64> bytes_;
  Value<u64> from_;
  Value<u64> to_;
  Value<u32> skew_;
  Value<bool> exists_;
  Value<bool> by_words_;
  std::deque<Var<u32>> words_;
};

void find_chunk_ends(const MarkedChain& chain, const DeviceView& ranges, const std::optional<DeviceView>& in,
                     const std::optional<DeviceView>& out, Global<u64> ends) {
  const Batch batch{ranges, in, out};
  find_ends(chain, batch.chunks(), ends, std::bind_front(&Batch::check, &batch));
}

void copy_chunks(const DeviceView& ranges, const std::optional<DeviceView>& in, const std::optional<DeviceView>& out,
                 Global<u64> ends) {
  constexpr u32 rows = 4;
  const Batch batch{ranges, in, out};
  const Layout description = Layout::array(Scalar::u64, 4);
  const auto describe = [&](const AnyValue& range, const Value<u64>& /*number*/, const Value<u64>& first_slot) {
    const ByteRange bytes = batch.bytes_of(range);
    return aggregate_of(description, Items{bytes.from, bytes.to, bytes.bytes, first_slot});
  };
  const auto copy = [](const std::vector<Slot>& slots) {
    std::deque<ChunkCopy> copies;
    for (const auto& [number, range, exists] : slots) {
      copies.emplace_back(ByteRange{range[0], range[1], range[2]}, number - range[3], exists);
    }
    for (const ChunkCopy& chunk : copies) { chunk.store_chunk(); }
  };
  const Ranges chunks = batch.chunks();
  expand(chunks, ends, total_slots(chunks, ends), {description, describe, rows, copy});
}

void copy_ranges(Plan& plan, const View& sources, const View& destinations, const View& lengths,
                 const std::optional<View>& in, const std::optional<View>& out) {
  plan.require_same_length(sources, "sources", destinations, "destinations");
  plan.require_same_length(sources, "sources", lengths, "lengths");
  if (lengths.size == 0) { return; }
  const View ranges = View::zip(Layout::tuple(std::array{sources.element, destinations.element, lengths.element}),
                                {sources, destinations, lengths});
  const Span<u64> ends = group_ends(plan, ranges.size);
  launch_marked(plan, "find_chunk_ends", ends_shape(plan, lengths, 2 * sizeof(u64)), Scalar::u64, find_chunk_ends,
                ranges, in, out, ends);
  plan.launch("copy_chunks", {.block = expansion_threads}, copy_chunks, ranges, in, out, ends)
      .resident_blocks(plan.device().max_grid.x);
  plan.run();
}

}  // namespace

void copy_batched(OnStream stream, const View& in, const View& in_offsets, const View& out_offsets, const View& lengths,
                  const View& out) {
  Plan plan{stream, "copy_batched"};
  plan.require_usable({in, in_offsets, out_offsets, lengths}, {out});
  copy_ranges(plan, in_offsets, out_offsets, lengths, in, out);
}

void copy_batched(OnStream stream, const View& sources, const View& destinations, const View& bytes) {
  Plan plan{stream, "copy_batched"};
  plan.require_usable({sources, destinations, bytes}, {});
  copy_ranges(plan, sources, destinations, bytes, std::nullopt, std::nullopt);
}

}  // namespace ptxx::algorithms
