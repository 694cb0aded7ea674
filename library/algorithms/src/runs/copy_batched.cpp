// The first kernel copies the short ranges as it meets them. For the others, a slot is one aligned 16-byte chunk of a
// range's destination.
#include <ptxx/algorithms/runs/copy_batched.hpp>

#include "runs/byte_copies.hpp"
#include "runs/expansion.hpp"

namespace ptxx::algorithms {
namespace {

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

  // A range that is refused has no bytes.
  [[nodiscard]] ByteRange accepted(const AnyValue& range) const {
    const ByteRange given = bytes_of(range);
    return {given.from, given.to, select(range[2] > 0 && is_inside(range), given.bytes, u64{0})};
  }

  [[nodiscard]] Value<u64> chunks_of(const AnyValue& record) const {
    const ByteRange range = accepted(record);
    return select(range.bytes > most_short_bytes, chunks_in(range), u64{0});
  }

  [[nodiscard]] Ranges chunks() const { return {ranges, std::bind_front(&Batch::chunks_of, this)}; }
};

void find_chunk_ends(const MarkedChain& chain, const DeviceView& ranges, const std::optional<DeviceView>& in,
                     const std::optional<DeviceView>& out, Global<u64> ends) {
  const Batch batch{ranges, in, out};
  find_ends(chain, batch.chunks(), ends, [&](const std::vector<NumberedRange>& own) {
    std::vector<ByteRange> short_ranges;
    for (const auto& [record, number, exists] : own) {
      batch.check(record, number);
      const auto [from, to, bytes] = batch.accepted(record);
      short_ranges.push_back({from, to, select(exists && bytes <= most_short_bytes, bytes, u64{0})});
    }
    copy_short_ranges(short_ranges);
  });
}

void copy_long_ranges(const DeviceView& ranges, const std::optional<DeviceView>& in,
                      const std::optional<DeviceView>& out, Global<u64> ends) {
  constexpr u32 rows = 4;
  const Batch batch{ranges, in, out};
  const Layout description = Layout::array(Scalar::u64, 4);
  const auto describe = [&](const AnyValue& range, const Value<u64>& /*number*/, const Value<u64>& first_slot) {
    const ByteRange bytes = batch.bytes_of(range);
    return aggregate_of(description, Items{bytes.from, bytes.to, bytes.bytes, first_slot});
  };
  const auto copy = [](const std::vector<Slot>& slots) {
    std::vector<Chunk> own;
    own.reserve(slots.size());
    for (const auto& [number, range, exists] : slots) {
      own.push_back({{range[0], range[1], range[2]}, number - range[3], exists});
    }
    copy_chunks(own);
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
  plan.launch("copy_long_ranges", {.block = expansion_threads}, copy_long_ranges, ranges, in, out, ends)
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
