#include <ptxx/collectives/tile.hpp>

#include "tiles/checks.hpp"
#include "tiles/run_registers.hpp"
#include "tiles/unaligned_rows.hpp"

namespace ptxx {
namespace {

using collectives::check_items_to_store;
using collectives::check_tile;
using collectives::PackedRuns;
using collectives::RotatedRows;
using collectives::run_in_tile;
using collectives::RunRegisters;
using collectives::UnalignedRows;

// As `if_`, but a side that cannot run is not traced.
template <class Yes, class No>
void either(const Value<bool>& condition, const Yes& yes, const No& no) {
  if (const auto known = condition.constant_bits()) { return *known != 0 ? yes() : no(); }
  if_ (condition) {
    yes();
  } else {
    no();
  }
}

// Whether a tile that is not aligned can move as `RotatedRows`.
Value<bool> can_rotate(const AnyPointer& first, Tile tile, const Value<u32>& count) {
  return RotatedRows::can_move(first.element(), tile) ? Value<bool>{count >= block::tile_size(tile)} : false;
}

Value<bool> moves_in_runs(const AnyPointer& first, Tile tile, const Value<u32>& count) {
  const Value aligned = block::runs_are_aligned(first, tile.run);
  return count >= block::tile_size(tile) && aligned;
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
void store_short_tile(const AnyPointer& first, Tile tile, const Value<u32>& count, const PackedRuns& runs) {
  const Value whole_runs_end = count / tile.run * tile.run;
  AnyValue last_run = runs[0];
  AnyValue has_last_run = false;
  for (u32 row = 0; row < tile.rows; ++row) {
    const Value position = block::position_in_tile(tile, row * tile.run);
    if_ (position < whole_runs_end) { runs.store(row, first + position); }
    last_run = select(position == whole_runs_end, runs[row], last_run);
    has_last_run = has_last_run || position == whole_runs_end;
  }
  if (tile.run == 1) { return; }
  if_ (has_last_run) {
    const Items elements = runs.unpack(last_run);
    const AnyPointer to = first + whole_runs_end;
    for (u32 index = 0; index + 1 < tile.run; ++index) {
      if_ (index < count % tile.run) { to[index] = elements[index]; }
    }
  }
}

}  // namespace

namespace block {

u32 tile_size(Tile tile, Location where) {
  check_tile(tile, where);
  return declared_block_size("a tile", where) * tile.items();
}

Value<u32> position_in_tile(Tile tile, u32 item, Location where) {
  const AtLine at{where};
  check_tile(tile);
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
  check_tile(tile);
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
  check_items_to_store(tile, items);
  const PackedRuns runs{first.element(), tile, items};
  if_ (count >= tile_size(tile)) {
    runs.store_all(first, tile);
  } else {
    store_short_tile(first, tile, count, runs);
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
    either(
        can_rotate(first, tile, count), [&] { runs.assign(RotatedRows{first, tile}.load()); },
        [&] { UnalignedRows{first, tile, count}.load([&](u32 row, const Items& run) { runs.assign(row, run); }); });
  }
  return runs.items();
}

void store(const AnyPointer& first, Tile tile, const Value<u32>& count, const Items& items, Location where) {
  const AtLine at{where};
  check_items_to_store(tile, items);
  const PackedRuns runs{first.element(), tile, items};
  const auto store_singly = [&] {
    const UnalignedRows rows{first, tile, count};
    for (u32 row = 0; row < tile.rows; ++row) { rows.store(row, runs.unpack(runs[row])); }
  };
  either(
      moves_in_runs(first, tile, count), [&] { runs.store_all(first, tile); },
      [&] {
        either(can_rotate(first, tile, count), [&] { RotatedRows{first, tile}.store(runs.words()); }, store_singly);
      });
}

}  // namespace block

}  // namespace ptxx
