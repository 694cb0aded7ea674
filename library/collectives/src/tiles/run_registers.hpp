// A thread's runs of a tile, packed into as few registers as they need.
#pragma once

#include <algorithm>
#include <deque>

#include "tiles/rotated_rows.hpp"

namespace ptxx::collectives {

inline AnyPointer run_in_tile(const AnyPointer& first, Tile tile, u32 row) {
  return first + block::position_in_tile(tile, row * tile.run);
}

// A run as whole words, so that it takes no more registers than it must. Otherwise as the array itself.
inline Layout packed_run(Layout element, u32 run) {
  const Layout array = Layout::array(element, run);
  const bool packs = element.size() < sizeof(u32) && array.size() % sizeof(u32) == 0;
  return packs ? Layout::array(Scalar::u32, array.size() / size_of(Scalar::u32)) : array;
}

inline Layout words_of(Layout run) { return Layout::array(Scalar::u32, run.size() / size_of(Scalar::u32)); }

// A thread's runs while control flow decides where they come from.
class RunRegisters {
 public:
  RunRegisters(Layout element, Tile tile)
      : array_(Layout::array(element, tile.run)), packed_(packed_run(element, tile.run)) {
    for (u32 row = 0; row < tile.rows; ++row) { runs_.emplace_back(zero_of(packed_)); }
  }

  void assign(u32 row, const Items& run) { runs_[row] = bit_cast(aggregate_of(array_, run), packed_); }

  void assign(const RotatedRows::Runs& runs) {
    for (u32 row = 0; row < runs.size(); ++row) {
      runs_[row] = bit_cast(aggregate_of(words_of(packed_), runs[row]), packed_);
    }
  }

  void load(u32 row, const AnyPointer& from) {
    const auto words = static_cast<u32>(packed_.members().size());
    runs_[row] = aggregate_of(packed_, ptxx::load(from.as(packed_.members().front().layout), words));
  }

  void load_all(const AnyPointer& first, Tile tile) {
    for (u32 row = 0; row < tile.rows; ++row) { load(row, run_in_tile(first, tile, row)); }
  }

  [[nodiscard]] Items items() const {
    Items all;
    for (const AnyVar& run : runs_) { std::ranges::copy(members_of(bit_cast(run, array_)), std::back_inserter(all)); }
    return all;
  }

 private:
  Layout array_;
  Layout packed_;
  std::deque<AnyVar> runs_;
};

// The runs that a thread is to store. Packing them before any branch keeps narrow items from each holding a register.
class PackedRuns {
 public:
  PackedRuns(Layout element, Tile tile, const Items& items)
      : array_(Layout::array(element, tile.run)), packed_(packed_run(element, tile.run)) {
    for (u32 row = 0; row < tile.rows; ++row) {
      const std::span run = std::span{items}.subspan(std::size_t{row} * tile.run, tile.run);
      runs_.emplace_back(bit_cast(aggregate_of(array_, run), packed_));
    }
  }

  const AnyValue& operator[](u32 row) const { return runs_[row]; }
  [[nodiscard]] Items unpack(const AnyValue& run) const { return members_of(bit_cast(run, array_)); }
  [[nodiscard]] RotatedRows::Runs words() const {
    RotatedRows::Runs runs;
    for (const AnyValue& run : runs_) { runs.push_back(members_of(bit_cast(run, words_of(packed_)))); }
    return runs;
  }
  void store(u32 row, const AnyPointer& to) const {
    ptxx::store(to.as(packed_.members().front().layout), members_of(runs_[row]));
  }

  void store_all(const AnyPointer& first, Tile tile) const {
    for (u32 row = 0; row < tile.rows; ++row) { store(row, run_in_tile(first, tile, row)); }
  }

 private:
  Layout array_;
  Layout packed_;
  Items runs_;
};

}  // namespace ptxx::collectives
