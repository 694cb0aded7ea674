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

// A thread's runs while control flow decides where they come from.
class RunRegisters {
 public:
  RunRegisters(Layout element, Tile tile)
      : array_(Layout::array(element, tile.run)), packed_(packed_run(element, tile.run)) {
    for (u32 row = 0; row < tile.rows; ++row) { runs_.emplace_back(zero_of(packed_)); }
  }

  void assign(u32 row, const Items& run) { runs_[row] = bit_cast(aggregate_of(array_, run), packed_); }

  void load(u32 row, const AnyPointer& from) {
    const auto words = static_cast<u32>(packed_.members().size());
    runs_[row] = aggregate_of(packed_, ptxx::load(from.as(packed_.members().front().layout), words));
  }

  void load_all(const AnyPointer& first, Tile tile) {
    for (u32 row = 0; row < tile.rows; ++row) { load(row, run_in_tile(first, tile, row)); }
  }

  [[nodiscard]] Items items() const {
    Items all;
    for (const AnyVar& run : runs_) {
      const AnyValue elements = bit_cast(run, array_);
      for (std::size_t index = 0; index < array_.members().size(); ++index) { all.push_back(elements[index]); }
    }
    return all;
  }

 private:
  Layout array_;
  Layout packed_;
  std::deque<AnyVar> runs_;
};

Items run_in_row(const Items& items, Tile tile, u32 row) {
  if (items.size() != tile.items()) { throw_trace_error("a store needs as many items as the tile gives each thread"); }
  const std::span run = std::span{items}.subspan(std::size_t{row} * tile.run, tile.run);
  return {run.begin(), run.end()};
}

// The run in which a tile ends, padded with the last element, also serves for every run after it.
void load_short_tile(const AnyPointer& first, Tile tile, const Value<u32>& count, RunRegisters& runs) {
  const Value whole_runs_end = count / tile.run * tile.run;
  Items last_run;
  for (u32 index = 0; index < tile.run; ++index) {
    last_run.emplace_back(first[min(whole_runs_end + index, count - 1)]);
  }
  for (u32 row = 0; row < tile.rows; ++row) {
    const AnyPointer from = run_in_tile(first, tile, row);
    if_ (block::position_in_tile(tile, row * tile.run) < whole_runs_end) {
      runs.load(row, from);
    } else {
      runs.assign(row, last_run);
    }
  }
  // No thread may overwrite the last run before all have it.
  sync_block();
}

// One thread has the run in which the tile ends, and stores that one element at a time.
void store_short_tile(const AnyPointer& first, Tile tile, const Value<u32>& count, const Items& items) {
  const Layout array = Layout::array(first.element(), tile.run);
  const Layout packed = packed_run(first.element(), tile.run);
  const Value whole_runs_end = count / tile.run * tile.run;
  AnyValue last_run = zero_of(packed);
  AnyValue has_last_run = false;
  for (u32 row = 0; row < tile.rows; ++row) {
    const Items run = run_in_row(items, tile, row);
    const Value position = block::position_in_tile(tile, row * tile.run);
    if_ (position < whole_runs_end) { ptxx::store(first + position, run); }
    last_run = select(position == whole_runs_end, bit_cast(aggregate_of(array, run), packed), last_run);
    has_last_run = has_last_run || position == whole_runs_end;
  }
  if (tile.run == 1) { return; }
  if_ (has_last_run) {
    const AnyValue elements = bit_cast(last_run, array);
    const AnyPointer to = first + whole_runs_end;
    for (u32 index = 0; index + 1 < tile.run; ++index) {
      if_ (index < count % tile.run) { to[index] = elements[index]; }
    }
  }
}

void store_whole_tile(const AnyPointer& first, Tile tile, const Items& items) {
  for (u32 row = 0; row < tile.rows; ++row) {
    ptxx::store(run_in_tile(first, tile, row), run_in_row(items, tile, row));
  }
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

Items load_aligned(const AnyPointer& first, Tile tile, const Value<u32>& count, Location where) {
  const AtLine at{where};
  if (count.constant_bits() == tile_size(tile)) { return load_aligned(first, tile); }
  RunRegisters runs{first.element(), tile};
  if_ (count >= tile_size(tile)) {
    runs.load_all(first, tile);
  } else {
    load_short_tile(first, tile, count, runs);
  }
  return runs.items();
}

void store_aligned(const AnyPointer& first, Tile tile, const Value<u32>& count, const Items& items, Location where) {
  const AtLine at{where};
  if_ (count >= tile_size(tile)) {
    store_whole_tile(first, tile, items);
  } else {
    store_short_tile(first, tile, count, items);
  }
}

Items load(const AnyPointer& first, Tile tile, const Value<u32>& count, Location where) {
  const AtLine at{where};
  const Value direct = moves_in_runs(first, tile, count);
  if (direct.constant_bits() == 1) { return load_aligned(first, tile); }
  RunRegisters runs{first.element(), tile};
  if_ (direct) {
    runs.load_all(first, tile);
  } else {
    UnalignedRows{first, tile, count}.load([&](u32 row, const Items& run) { runs.assign(row, run); });
  }
  return runs.items();
}

void store(const AnyPointer& first, Tile tile, const Value<u32>& count, const Items& items, Location where) {
  const AtLine at{where};
  if_ (moves_in_runs(first, tile, count)) {
    store_whole_tile(first, tile, items);
  } else {
    const UnalignedRows rows{first, tile, count};
    for (u32 row = 0; row < tile.rows; ++row) { rows.store(row, run_in_row(items, tile, row)); }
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
