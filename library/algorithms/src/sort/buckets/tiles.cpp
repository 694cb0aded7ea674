#include "sort/buckets/tiles.hpp"

#include <algorithm>
#include <numeric>

namespace ptxx::algorithms {
namespace {

constexpr u32 bound_bits = 16;

}  // namespace

TileFormat TileFormat::of(const Columns<View>& columns, u32 threads, u32 items, u32 bucket_bits) {
  u32 piece = 1;
  for (const View& column : columns) {
    piece = std::max(piece, bulk_alignment / std::gcd(column.element.size(), bulk_alignment));
  }
  // In a full block, equal keys would give every lane's counter the same count, and their places one bank.
  constexpr u32 fewest_to_shorten = 8;
  return {threads * items - (items > fewest_to_shorten ? warp_size : 0), piece, bucket_bits};
}

void Binding<GroupedTiles>::bind(Bound& bound, const HostTiles& tiles) {
  Binding<TileFormat>::bind(bound, tiles.format);
  bound.text.add(tiles.columns.size());
  for (const auto& column : tiles.columns) {
    bound.fix(column.own.element);
    bound.arguments.insert(bound.arguments.end(), {column.borrowed.memory, column.own.memory, column.borrowed_tiles});
  }
  bound.arguments.emplace_back(tiles.bounds);
}

GroupedTiles::GroupedTiles(const HostTiles& tiles)
    : format_(tiles.format),
      columns_(tiles.columns.map([](const auto& column) {
        return TileMemory<AnyPointer, AnyValue>{pointer_parameter(column.own.element),
                                                pointer_parameter(column.own.element), parameter(Scalar::u32)};
      })),
      bounds_(pointer_parameter(Scalar::u32)) {}

GroupedTiles GroupedTiles::limited_to(const Value<u32>& whole_tiles) const {
  GroupedTiles limited = *this;
  for (auto& column : limited.columns_) {
    column.borrowed_tiles = min(column.borrowed_tiles, max(whole_tiles, 1U) - 1);
  }
  return limited;
}

AnyPointer GroupedTiles::records(std::size_t column, const Value<u32>& tile) const {
  const auto& memory = columns_[column];
  const AnyPointer own = memory.own.as<u8>();
  const Value is_borrowed = tile - 1 < memory.borrowed_tiles;
  const Value<i64> distance = memory.borrowed.as<u8>() - own;
  const Value<u32> index = select(is_borrowed, tile - 1, max(tile, memory.borrowed_tiles) - memory.borrowed_tiles);
  const AnyPointer base = own + select(is_borrowed, distance, 0);
  return (base + index * u64{format_.tile * memory.own.element().size()}).as(memory.own.element());
}

Run GroupedTiles::run(const Value<u32>& tile, const Value<u32>& bucket, const Value<bool>& exists) const {
  const Value<u32> bounds = select(exists, bounds_[(tile << format_.bucket_bits) + bucket], 0U);
  return {tile, bounds >> bound_bits, bounds % (1U << bound_bits)};
}

void GroupedTiles::set_run(const Value<u32>& bucket, const Run& run) const {
  bounds_[(run.tile << format_.bucket_bits) + bucket] = run.begin << bound_bits | run.end;
}

}  // namespace ptxx::algorithms
