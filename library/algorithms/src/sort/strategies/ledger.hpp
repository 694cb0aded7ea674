// What the kernels of a two-level sort pass to each other, besides the tiles.
#pragma once

#include "sort/buckets/leaves.hpp"
#include "sort/job.hpp"

namespace ptxx::algorithms {

// The counters, all zero after the survey except the first.
enum class Tally : u8 { records, second_tiles, leaves, deferred_leaves, unsorted_extents, count };

// A tile of the second level: a stretch of the pieces of one first-level bucket's runs.
struct SecondTile {
  static constexpr u32 words = 8;

  Value<u32> number;
  Value<u32> bucket;
  Value<u32> first_piece;
  Value<u32> pieces;
  // The first-level tiles that those pieces are in.
  Value<u32> first_run;
  Value<u32> last_run;
  // If the bucket is counted instead of grouped: its codes, the low half of the first, and the tile that holds counts.
  Value<u32> counted_codes;
  Value<u32> lowest_code;
  Value<u32> counting_tile;
};

template <template <class> class Array, class Codes, class Number>
struct LedgerOf {
  Array<u32> tallies;
  // For each first-level bucket, its pieces above its records.
  Array<u64> totals;
  // The second-level map of each bucket, and then the first level's.
  Codes maps;
  // For each bucket and first-level tile, the bucket's pieces in earlier tiles. A second table may follow, of records.
  Array<u32> pieces_before;
  // In the order in which blocks take them.
  Array<u32> second_tiles;
  Array<u32> leaves;
  Array<u32> deferred_leaves;
  Array<u32> unsorted_extents;
  // The length of a row of `pieces_before`.
  Number pitch;
  // The first tile is short by this much, which aligns all the others in the output.
  Number skew;
};

using HostLedger = LedgerOf<Span, View, u32>;

struct Ledger : LedgerOf<Global, AnyPointer, Value<u32>> {
  [[nodiscard]] Global<u32> tally(Tally which) const { return tallies + static_cast<u32>(which); }
  [[nodiscard]] AnyPointer map_of(const Value<u32>& bucket, u32 bucket_bits) const {
    return maps + bucket * BucketMap::stored_size(bucket_bits);
  }
  [[nodiscard]] AnyPointer first_map(u32 bucket_bits) const { return map_of(1U << bucket_bits, bucket_bits); }
  // The first level's tiles for this many records. A last one that is not whole stays out of the output.
  [[nodiscard]] GroupedTiles cut_to(const GroupedTiles& first, const Value<u32>& records) const {
    return first.limited_to((records + skew) / first.format().tile);
  }

  [[nodiscard]] SecondTile second_tile(const Value<u32>& turn) const {
    const Items word = load(second_tiles + turn * SecondTile::words, SecondTile::words);
    return {word[0], word[1] & 0xffffU, word[2], word[3], word[4], word[5], word[1] >> 16, word[6], word[7]};
  }
  void set_second_tile(const Value<u32>& turn, const SecondTile& tile) const {
    store(second_tiles + turn * SecondTile::words,
          {tile.number, tile.counted_codes << 16 | tile.bucket, tile.first_piece, tile.pieces, tile.first_run,
           tile.last_run, tile.lowest_code, tile.counting_tile});
  }
};

template <>
struct Binding<Ledger> {
  using Host = HostLedger;

  static void bind(Bound& bound, const HostLedger& host) {
    bound.fix(host.maps.element);
    bound.arguments.insert(bound.arguments.end(),
                           {host.tallies, host.totals, host.maps.memory, host.pieces_before, host.second_tiles,
                            host.leaves, host.deferred_leaves, host.unsorted_extents, host.pitch, host.skew});
  }
  static Ledger declare(const HostLedger& host) {
    const auto words = [] { return pointer_parameter(Scalar::u32); };
    return {{words(), pointer_parameter(Scalar::u64), pointer_parameter(host.maps.element), words(), words(), words(),
             words(), words(), parameter(Scalar::u32), parameter(Scalar::u32)}};
  }
};

// A counted bucket needs no tiles of the second level, so the counts lie in its first.
inline Global<u32> counts_in(const GroupedTiles& second_tiles, const Value<u32>& tile) {
  return second_tiles.records(0, tile).as<u32>();
}

}  // namespace ptxx::algorithms
