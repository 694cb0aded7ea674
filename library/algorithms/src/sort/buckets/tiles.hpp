// Tiles that have been grouped by bucket, as they lie in global memory. A tile is written whole, with a row of bounds,
// and a bucket is then one run in each of many tiles. Runs are read in pieces, which are whole multiples of 16 bytes.
#pragma once

#include "sort/columns.hpp"

namespace ptxx::algorithms {

struct TileFormat {
  // The records in a tile and in a piece.
  u32 tile;
  u32 piece;
  u32 bucket_bits;

  // For tiles that blocks of this shape group.
  static TileFormat of(const Columns<View>& columns, u32 threads, u32 items, u32 bucket_bits);

  [[nodiscard]] u32 pieces_per_tile() const { return tile / piece; }
};

// One column's tiles. Those from 1 to `borrowed_tiles` lie in the caller's memory, and the others in scratch.
template <class Memory, class Count>
struct TileMemory {
  Memory borrowed;
  Memory own;
  Count borrowed_tiles;
};

// The records `[begin, end)` of a tile.
struct Run {
  Value<u32> tile;
  Value<u32> begin;
  Value<u32> end;

  [[nodiscard]] Value<u32> length() const { return end - begin; }
  // The pieces that it touches.
  [[nodiscard]] Value<u32> pieces(u32 piece) const {
    return select(end != begin, (end + (piece - 1)) / piece - begin / piece, 0U);
  }
};

struct HostTiles {
  TileFormat format;
  Columns<TileMemory<View, u32>> columns;
  Span<u32> bounds;
};

class GroupedTiles {
 public:
  explicit GroupedTiles(const HostTiles& tiles);

  [[nodiscard]] const TileFormat& format() const { return format_; }
  [[nodiscard]] Columns<Layout> layouts() const {
    return columns_.map([](const auto& column) { return column.own.element(); });
  }
  // The same, but only the first `whole_tiles` tiles may touch the caller's memory.
  [[nodiscard]] GroupedTiles limited_to(const Value<u32>& whole_tiles) const;

  [[nodiscard]] AnyPointer records(std::size_t column, const Value<u32>& tile) const;
  // An empty run, for which nothing is read, unless the tile `exists`.
  [[nodiscard]] Run run(const Value<u32>& tile, const Value<u32>& bucket, const Value<bool>& exists = true) const;
  void set_run(const Value<u32>& bucket, const Run& run) const;

 private:
  TileFormat format_;
  Columns<TileMemory<AnyPointer, AnyValue>> columns_;
  Global<u32> bounds_;
};

template <>
struct Binding<GroupedTiles> {
  using Host = HostTiles;

  static void bind(Bound& bound, const HostTiles& tiles);
  static GroupedTiles declare(const HostTiles& tiles) { return GroupedTiles{tiles}; }
};

}  // namespace ptxx::algorithms
