#include "segmented/lineup.hpp"

#include <ptxx/collectives/reduce.hpp>
#include <ptxx/collectives/scan.hpp>

#include <bit>
#include <deque>

#include "scan/chain.hpp"

namespace ptxx::algorithms {
namespace {

constexpr u32 totalling_threads = 256;
constexpr Tile totalling_tile{.rows = 4};

void total_lengths(const DeviceView& data, const DeviceSegments& given, const Global<u64>& totals,
                   const DeviceWorkspace& workspace, ChainStrategy strategy) {
  const DeviceSegments segments = given.within(data.size());
  const Value count = segments.count();
  const Combine plus = ops::plus;
  const auto segment_at = [](const Value<u32>& number, u32 row) -> Value<u64> {
    return number * u64{block::tile_size(totalling_tile)} + block::position_in_tile(totalling_tile, row);
  };
  const auto summarise = [&](const Value<u32>& number) {
    Items lengths;
    for (u32 row = 0; row < totalling_tile.rows; ++row) {
      const Value segment = segment_at(number, row);
      Var<u64> length = 0;
      if_ (segment < count) {
        const DeviceSegments::Bounds bounds = segments.checked_bounds(segment);
        length = bounds.end - bounds.begin;
      }
      lengths.emplace_back(length);
    }
    const RowScan rows = block::scan_rows(lengths, plus);
    TileSummary summary{rows.total, {}};
    for (const Partial& before : rows.before) { summary.kept.push_back(before.value); }
    return summary;
  };
  const auto finish = [&](const Value<u32>& number, const Items& kept, const Partial& before) {
    for (u32 row = 0; row < totalling_tile.rows; ++row) {
      const Value segment = segment_at(number, row);
      if_ (segment <= count) { totals[segment] = before.value + kept[row]; }
    }
  };
  chain_tiles(strategy, workspace, convert<u32>(count / block::tile_size(totalling_tile) + 1),
              {plus, Scalar::u64, plus.nothing(Scalar::u64), summarise, finish});
}

// Finds how many segments end before a step. In each round the block's threads probe evenly spaced segments. A later
// step never gets a lower answer, even if the offsets decrease.
class EndSearch {
 public:
  EndSearch(const Lineup& lineup, const Value<u64>& spacing) : lineup_(lineup) { probe(spacing); }

  void probe(const Value<u64>& spacing) {
    probed_ = found_ + (thread_index() + 1) * spacing;
    if_ (probed_ <= lineup_.count()) { end_ = lineup_.boundary(probed_); }
  }

  void narrow(const DeviceSegments::Bounds& extent, const Value<u64>& step, const Value<u64>& spacing) {
    const Value counts = thread_index() != block_size() - 1 && probed_ <= lineup_.count();
    const Value<u64> steps_through_end = clamp(end_, extent.begin, extent.end) - extent.begin + probed_;
    const Value earlier = sync_block_count(counts && steps_through_end <= step);
    found_ += earlier * spacing;
  }

  [[nodiscard]] Value<u64> found() const { return found_; }

 private:
  const Lineup& lineup_;
  Var<u64> found_;
  Var<u64> probed_;
  Var<u64> end_;
};

// From a tile that is striped within each warp.
Items unstripe(const Items& striped, Tile tile) {
  const SharedScope scope;
  const AnyPointer stage = shared(striped.front().layout(), block::tile_size(tile));
  for (u32 item = 0; item < tile.items(); ++item) {
    stage[block::position_in_tile({.rows = tile.items()}, item)] = striped[item];
  }
  sync_warp();
  return block::load_aligned(stage, tile);
}

}  // namespace

std::optional<Span<u64>> line_up(Plan& plan, const View& data, const SegmentViews& segments) {
  if (segments.form != Segments::Form::ranges) { return std::nullopt; }
  const Span<u64> totals = plan.scratch<u64>(segments.count + 1);
  const u64 tiles = segments.count / (u64{totalling_threads} * totalling_tile.items()) + 1;
  launch_chain(plan, {tiles, Scalar::u64, 4}, [&](ChainStrategy strategy, const Workspace& workspace) -> Step& {
    return plan.launch("total_lengths", {.block = totalling_threads}, total_lengths, data, segments, totals, workspace,
                       strategy);
  });
  return totals;
}

Value<u64> Lineup::boundary(const Value<u64>& index) const {
  return totals_ ? Value<u64>{(*totals_)[index]} : segments_.boundary(index);
}

DeviceSegments::Bounds Lineup::checked_bounds(const Value<u64>& segment) const {
  if (!totals_) { return segments_.checked_bounds(segment); }
  return {boundary(segment), boundary(segment + 1)};
}

Stretch Lineup::take_stretch(const DeviceWorkspace& workspace, u32 tile_size) const {
  const auto bits_a_round = static_cast<u32>(std::countr_zero(declared_block_size("a segmented reduction")));
  const Value blocks = grid_size(Axis::x);
  // The ticket, the extent and the first probes do not depend on each other, so they all wait for memory together.
  Var<u32> ticket = 0;
  if_ (thread_index() == 0 && blocks > 1) { ticket = workspace.take_ticket(blocks); }
  const Value origin = boundary(0);
  const Value last_boundary = boundary(count_);
  Var<u64> spacing = u64{1} << (convert<u32>(bit_width(count_)) - 1) / bits_a_round * bits_a_round;
  EndSearch from{*this, spacing};
  EndSearch to = from;

  const Value number = block::reduce(ticket, ops::plus);
  const DeviceSegments::Bounds extent{origin, max(origin, last_boundary)};
  const Value<u64> steps = extent.end - origin + count_;
  const Value<u64> share = max((steps + (blocks - 1)) / blocks, tile_size);
  const Value<u64> first_step = min(number * share, steps);
  const Value<u64> end_step = min(first_step + share, steps);
  while_ (true) {
    from.narrow(extent, first_step, spacing);
    to.narrow(extent, end_step, spacing);
    spacing >>= bits_a_round;
    if_ (spacing == 0) { break_(); }
    from.probe(spacing);
    to.probe(spacing);
  }

  const auto begin_of = [&](const EndSearch& search) -> Value<u64> {
    return clamp(boundary(search.found()), extent.begin, extent.end);
  };
  const auto position = [&](const Value<u64>& step, const Value<u64>& ends, const Value<u64>& begin) -> Value<u64> {
    return max(min(origin + (step - min(ends, step)), extent.end) / tile_size * tile_size, begin);
  };
  const Value segment_begin = begin_of(from);
  const Value next_begin = begin_of(to);
  const Value begin = position(first_step, from.found(), segment_begin);
  const Value end = position(end_step, to.found(), next_begin);
  const Value<u64> last_in_first_tile = segment_begin / tile_size * tile_size + (tile_size - 1);
  const Value<u64> holder = (last_in_first_tile - origin + from.found()) / share;
  return {number, begin, max(begin, end), from.found(), to.found(), convert<u32>(min(holder, number))};
}

Value<u64> Lineup::shift(const Value<u64>& segment) const {
  if (!totals_) { return 0; }
  const Value begin = segments_.bounds(segment).begin;
  return begin - boundary(segment);
}

Value<bool> Lineup::are_adjacent(const Value<u64>& segment, const Value<u32>& later) const {
  const Value first_shift = shift(segment);
  Var adjacent = true;
  for (const Value index : range(thread_index(), later, block_size(), {.unroll = false})) {
    const DeviceSegments::Bounds bounds = segments_.bounds(segment + index + 1);
    const Value place = boundary(segment + index + 1);
    adjacent = adjacent && (bounds.begin == bounds.end || bounds.begin - place == first_shift);
  }
  return sync_block_all(adjacent);
}

// Each segment in turn supplies the items that are in it. The last also pads the tile.
Items Lineup::read_pieces(const Value<u64>& first, Tile tile, const Value<u32>& count, const Value<u64>& segment,
                          const Value<u32>& later) const {
  std::deque<AnyVar> striped;
  for (u32 item = 0; item < tile.items(); ++item) { striped.emplace_back(zero_of(data_.element())); }
  for (const Value piece : range(segment, segment + later + 1, 1, {.unroll = false})) {
    const Value<u64> source = first + shift(piece);
    const Value begin = convert<u32>(max(boundary(piece), first) - first);
    const Value length = convert<u32>(min(boundary(piece + 1) - first, count)) - begin;
    for (u32 item = 0; item < tile.items(); ++item) {
      const Value<u32> position = min(block::position_in_tile({.rows = tile.items()}, item), count - 1);
      if_ (position - begin < length) { striped[item] = data_.read(source + position); }
    }
  }
  return unstripe({striped.begin(), striped.end()}, tile);
}

// Each item finds its segment by a binary search, and they all take their steps together.
Items Lineup::read_scattered(const Value<u64>& first, Tile tile, const Value<u32>& count, const Value<u64>& segment,
                             const Value<u32>& later) const {
  const auto position = [&](u32 item) -> Value<u32> {
    return min(block::position_in_tile({.rows = tile.items()}, item), count - 1);
  };
  std::deque<Var<u32>> found(tile.items());
  Var<u32> step = bit_floor(later);
  while_ (step != 0) {
    for (u32 item = 0; item < tile.items(); ++item) {
      const Value<u32> candidate = min(found[item] + step, later);
      const Value begin = boundary(segment + candidate);
      found[item] = select(convert<u32>(begin - first) <= position(item), candidate, found[item]);
    }
    step /= 2;
  }
  Items striped;
  for (u32 item = 0; item < tile.items(); ++item) {
    const Value distance = shift(segment + found[item]);
    striped.push_back(data_.read(first + position(item) + distance));
  }
  return unstripe(striped, tile);
}

Items Lineup::gather(const Value<u64>& first, Tile tile, const Value<u32>& count, const Value<u64>& segment,
                     const Value<u32>& later) const {
  PackedVar items{Items(tile.items(), zero_of(data_.element()))};
  constexpr u32 few_pieces = 8;
  if_ (later < few_pieces) {
    items.assign(read_pieces(first, tile, count, segment, later));
  } else if_ (are_adjacent(segment, later)) {
    items.assign(data_.load(first + shift(segment), tile, count));
  } else {
    items.assign(read_scattered(first, tile, count, segment, later));
  }
  return items.read();
}

}  // namespace ptxx::algorithms
