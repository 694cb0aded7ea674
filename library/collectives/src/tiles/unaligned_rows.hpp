// The slow way to move a tile, which gives the same arrangement as the quick one.
#pragma once

#include <ptxx/collectives/tile.hpp>

#include <algorithm>

namespace ptxx::collectives {

// One warp's rows of a tile, at any alignment and of any length. Memory is accessed one element a lane, which keeps a
// warp's accesses together, and the elements change hands in shared memory.
class UnalignedRows {
 public:
  UnalignedRows(const AnyPointer& first, Tile tile, const Value<u32>& count)
      : tile_(tile), lanes_(warp::lane_count()), whole_(count.constant_bits() == block::tile_size(tile)) {
    const Value own = warp_index() * (warp_size * tile.items()) + lane_index();
    memory_ = first + own;
    left_ = convert<i32>(min(count, block::tile_size(tile)) - own);
    if (!whole_) { padding_ = first; }
    if (tile.run > 1) {
      const AnyPointer of_all_warps = shared(first.element(), block::tile_size({.run = tile.run}));
      stage_ = of_all_warps + warp_index() * (warp_size * tile.run);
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

}  // namespace ptxx::collectives
