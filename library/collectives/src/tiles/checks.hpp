// What every move of a tile refuses.
#pragma once

#include <ptxx/collectives/tile.hpp>

namespace ptxx::collectives {

inline void check_tile(Tile tile, Location where = {}) {
  if (tile.items() == 0) { throw_trace_error("a tile needs at least one item a thread", where); }
}

inline void check_items_to_store(Tile tile, const Items& items) {
  check_tile(tile);
  if (items.size() != tile.items()) { throw_trace_error("a store needs as many items as the tile gives each thread"); }
}

}  // namespace ptxx::collectives
