// Scanning the values of a tile run by run, and carrying an unfinished run from tile to tile.
#pragma once

#include "segmented/headed_tile.hpp"
#include "select/marks.hpp"

namespace ptxx::algorithms {

// What a tile can know alone. Every value reaches back to the head of its run, or else to the start of the tile.
struct RunScan {
  // For each item, the values up to and including it.
  Items inclusive;
  // For each item, `inclusive` of the one before. For the tile's first it means nothing.
  Items preceding;
  // The marks of the items before the tile's first head.
  AnyValue open;
  SinceHead total;
};

// The whole block calls it.
RunScan scan_runs(const HeadedTile& tile);

// The total of some tiles is their number of heads, and the values since the last of those.
inline Layout run_total(Layout counter, Layout accumulator) { return Layout::tuple(std::array{counter, accumulator}); }

struct JoinRunTotals {
  Combine op;

  AnyValue operator()(const AnyValue& earlier, const AnyValue& later) const;
};

// How a tile writes the runs that begin or end in it. Its heads are numbered as slots, and all tiles' as runs.
struct RunWriter {
  // Runs from this one on have no place.
  Value<u64> end;
  std::function<void(const Value<u32>& slot, const Value<u64>& run)> write_head;
  // The result of a run that ends in the tile too.
  std::function<AnyValue(const Value<u32>& slot)> result_of{};
  // The result of the run that earlier tiles have left open, given what they found.
  std::function<AnyValue(const AnyValue& carried)> complete{};
  std::function<void(const Value<u64>& run, const AnyValue& result)> write_result;
  std::function<void(const Value<u64>& runs)> write_count;

  // The whole block calls it. `before` is a `run_total`.
  void write(const TileSpan& span, const Value<u32>& heads, const Partial& before) const;
};

}  // namespace ptxx::algorithms
