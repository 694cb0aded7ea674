#include <ptxx/collectives/tile.hpp>

#include <deque>

#include "unaligned_rows.hpp"

namespace ptxx {
namespace {

using collectives::UnalignedRows;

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

}  // namespace ptxx
