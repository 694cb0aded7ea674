#include <ptxx/collectives/tile.hpp>

#include <algorithm>
#include <deque>

namespace ptxx {
namespace {

// One warp's rows of a tile, at any alignment and of any length. Memory is accessed one element a lane, which keeps a
// warp's accesses together, and the elements change hands in shared memory.
class UnalignedRows {
 public:
  UnalignedRows(const AnyPointer& first, Tile tile, const Value<u32>& count)
      : tile_(tile), lanes_(warp::lane_count()), whole_(count.constant_bits() == block::tile_size(tile)) {
    const Value own = warp_index() * (warp_size * tile.items()) + lane_index();
    memory_ = first + own;
    left_ = convert<i32>(count - own);
    if (!whole_) { padding_ = first; }
    if (tile.run > 1) {
      stage_ = shared(first.element(), block::tile_size({.run = tile.run})) + warp_index() * (warp_size * tile.run);
    }
  }

  // Calls `take(row, items)` for each row.
  template <class Take>
  void load(const Take& take) const {
    constexpr u32 loads_in_flight = 16;
    const u32 batch = std::max(loads_in_flight / tile_.run, 1U);
    const AnyValue padding = whole_ ? zero_of(memory_.element()) : AnyValue{*padding_};
    for (u32 first_row = 0; first_row < tile_.rows; first_row += batch) {
      const u32 end_row = std::min(first_row + batch, tile_.rows);
      Items striped;
      for (u32 item = first_row * tile_.run; item < end_row * tile_.run; ++item) {
        striped.push_back(whole_ ? AnyValue{memory_[item * lanes_]}
                                 : AnyValue{select(exists(item), memory_[item * lanes_], padding)});
      }
      for (u32 row = first_row; row < end_row; ++row) {
        take(row, into_run(std::span{striped}.subspan((row - first_row) * std::size_t{tile_.run}, tile_.run)));
      }
    }
    // No thread may overwrite the first element before all have their padding.
    if (!whole_) { sync_block(); }
  }

  void store(u32 row, const Items& run) const {
    const Items striped = from_run(run);
    for (u32 index = 0; index < tile_.run; ++index) {
      const u32 item = row * tile_.run + index;
      const AnyPointer to = memory_ + item * lanes_;
      if_ (exists(item)) { *to = striped[index]; }
    }
  }

 private:
  [[nodiscard]] AnyValue exists(u32 item) const {
    return whole_ ? AnyValue{true} : AnyValue{convert<i32>(item * lanes_) < left_};
  }

  [[nodiscard]] Items into_run(std::span<const AnyValue> striped) const {
    if (tile_.run == 1) { return {striped.front()}; }
    for (u32 index = 0; index < tile_.run; ++index) { stage_[lane_index() + index * lanes_] = striped[index]; }
    sync_warp();
    Items run = ptxx::load(stage_ + lane_index() * tile_.run, tile_.run);
    sync_warp();
    return run;
  }

  [[nodiscard]] Items from_run(const Items& run) const {
    if (tile_.run == 1) { return run; }
    ptxx::store(stage_ + lane_index() * tile_.run, run);
    sync_warp();
    Items striped;
    for (u32 index = 0; index < tile_.run; ++index) { striped.emplace_back(stage_[lane_index() + index * lanes_]); }
    sync_warp();
    return striped;
  }

  SharedScope scope_;
  Tile tile_;
  Value<u32> lanes_;
  bool whole_;
  AnyPointer memory_;
  AnyPointer padding_;
  AnyPointer stage_;
  AnyValue left_;
};

AnyPointer run_in_tile(const AnyPointer& first, Tile tile, u32 row) {
  return first + block::position_in_tile(tile, row * tile.run);
}

Value<bool> moves_in_runs(const AnyPointer& first, Tile tile, const Value<u32>& count) {
  const Value aligned = block::runs_are_aligned(first, tile.run);
  return count >= block::tile_size(tile) && aligned;
}

// A run as whole words, so that it takes no more registers than it must. Otherwise as the array itself.
Layout packed_run(Layout element, u32 run) {
  const Layout array = Layout::array(element, run);
  const bool packs = element.size() < sizeof(u32) && array.size() % sizeof(u32) == 0;
  return packs ? Layout::array(Scalar::u32, array.size() / sizeof(u32)) : array;
}

Layout tuple_with_a_word(const Items& items) {
  std::vector<Layout> members;
  for (const AnyValue& item : items) { members.push_back(item.layout()); }
  members.emplace_back(Scalar::u32);
  return Layout::tuple(members);
}

// The last member only rounds the size up to whole words.
AnyValue as_words(Layout layout, Items items) {
  items.emplace_back(0U);
  return bit_cast(aggregate_of(layout, items), Layout::array(Scalar::u32, layout.size() / sizeof(u32)));
}

}  // namespace

namespace block {

u32 tile_size(Tile tile, Location where) {
  if (tile.items() == 0) { throw_trace_error("a tile needs at least one item a thread", where); }
  return declared_block_size("a tile", where) * tile.items();
}

Value<u32> position_in_tile(Tile tile, u32 item, Location where) {
  const AtLine at{where};
  const Value own =
      tile.rows == 1 ? thread_index() * tile.run : warp_index() * (warp_size * tile.items()) + lane_index() * tile.run;
  return own + (warp::lane_count() * (item / tile.run * tile.run) + item % tile.run);
}

Value<bool> runs_are_aligned(const AnyPointer& first, u32 run, Location where) {
  const AtLine at{where};
  const u32 needed = access_alignment(std::size_t{run} * first.element().size());
  if (needed <= first.element().alignment()) { return true; }
  return convert<u32>(first.bits()) % needed == 0;
}

Items load_aligned(const AnyPointer& first, Tile tile, Location where) {
  const AtLine at{where};
  Items items;
  for (u32 row = 0; row < tile.rows; ++row) {
    const Items run = ptxx::load(run_in_tile(first, tile, row), tile.run);
    items.insert(items.end(), run.begin(), run.end());
  }
  return items;
}

Items load(const AnyPointer& first, Tile tile, const Value<u32>& count, Location where) {
  const AtLine at{where};
  const Value direct = moves_in_runs(first, tile, count);
  if (direct.constant_bits() == 1) { return load_aligned(first, tile); }

  const Layout array = Layout::array(first.element(), tile.run);
  const Layout packed = packed_run(first.element(), tile.run);
  std::deque<AnyVar> runs;
  for (u32 row = 0; row < tile.rows; ++row) { runs.emplace_back(zero_of(packed)); }
  if_ (direct) {
    const auto words = static_cast<u32>(packed.members().size());
    for (u32 row = 0; row < tile.rows; ++row) {
      runs[row] =
          aggregate_of(packed, ptxx::load(run_in_tile(first, tile, row).as(packed.members().front().layout), words));
    }
  } else {
    UnalignedRows{first, tile, count}.load(
        [&](u32 row, const Items& run) { runs[row] = bit_cast(aggregate_of(array, run), packed); });
  }

  Items items;
  for (const AnyVar& run : runs) {
    const AnyValue elements = bit_cast(run, array);
    for (u32 index = 0; index < tile.run; ++index) { items.push_back(elements[index]); }
  }
  return items;
}

void store(const AnyPointer& first, Tile tile, const Value<u32>& count, const Items& items, Location where) {
  const AtLine at{where};
  if (items.size() != tile.items()) {
    throw_trace_error("block::store needs as many items as the tile gives each thread", where);
  }
  const auto run_in = [&](u32 row) {
    const std::span run = std::span{items}.subspan(std::size_t{row} * tile.run, tile.run);
    return Items{run.begin(), run.end()};
  };
  if_ (moves_in_runs(first, tile, count)) {
    for (u32 row = 0; row < tile.rows; ++row) { ptxx::store(run_in_tile(first, tile, row), run_in(row)); }
  } else {
    const UnalignedRows rows{first, tile, count};
    for (u32 row = 0; row < tile.rows; ++row) { rows.store(row, run_in(row)); }
  }
}

}  // namespace block

PackedVar::PackedVar(const Items& initial, Location where)
    : layout_(tuple_with_a_word(initial)), words_(as_words(layout_, initial), where) {}

void PackedVar::assign(const Items& items, Location where) {
  const AtLine at{where};
  words_ = as_words(layout_, items);
}

Items PackedVar::read(Location where) const {
  const AtLine at{where};
  const AnyValue tuple = bit_cast(words_, layout_);
  Items items;
  for (std::size_t index = 0; index + 1 < layout_.members().size(); ++index) { items.push_back(tuple[index]); }
  return items;
}

}  // namespace ptxx
