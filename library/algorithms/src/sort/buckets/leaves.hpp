// The buckets of the last level, which blocks take from a list and put in their final places.
#pragma once

#include "sort/block_sort.hpp"
#include "sort/buckets/bucket_map.hpp"
#include "sort/buckets/gather.hpp"

namespace ptxx::algorithms {

// Some consecutive tiles, whose records belong at `begin` and after.
struct Parent {
  Value<u32> begin;
  Value<u32> first_tile;
  Value<u32> tiles;
};

// One bucket of a parent. A bucket of one code needs no sorting and can be of any size, so it is cut into parts.
struct Leaf {
  static constexpr u32 words = 8;
  static constexpr u32 most_parts = 0xffff;

  Parent parent;
  Value<u32> bucket;
  Value<u32> part = 0U;
  // Zero unless the bucket has one code, or has been counted.
  Value<u32> parts = 0U;
  AnyValue code = 0U;
  // Keys that are in no tile, because the code tells all about them.
  Value<u32> loose_keys = 0U;
  // If it is not zero, all keys are loose, and there are counts of so many codes from `code` on.
  Value<u32> counted_codes = 0U;

  // This part's share of the bucket's `count` records.
  [[nodiscard]] Extent part_of(const Value<u32>& count) const;

  static Leaf load(const Global<u32>& list, const Value<u32>& index, Scalar code_type);
  void store(const Global<u32>& list, const Value<u32>& index) const;
};

struct LeafList {
  Global<u32> leaves;
  // One thread calls it with the number of leaves, and is told the index of the first.
  std::function<Value<u32>(const Value<u32>&)> reserve;
  // The keys in one part.
  u32 part_size;

  // The whole block calls it, and is told the index of the first.
  [[nodiscard]] Value<u32> take(const Value<u32>& count) const;
};

// Lists the `buckets` that the map has made from a sample of `count` keys.
void list_leaves(const BucketMap& map, const Value<u32>& buckets, const Sample& sample, const Value<u32>& count,
                 const Parent& parent, const LeafList& list);

// Whether writing the code's key as often as it occurs is as good as moving the records.
Value<bool> can_be_filled_in(const KeyOrder& order, bool has_values, const AnyValue& code);

// The whole block makes each call.
class LeafFinisher {
 public:
  // Takes memory for the whole kernel. Unless it is `stable`, it fails on floats whose order shows.
  LeafFinisher(const KeyOrder& order, const GroupedTiles& tiles, const Records& out, u32 items, bool stable);

  // Puts the leaf's records in their final places. False if a block cannot sort it, and then nothing was written.
  [[nodiscard]] Value<bool> finish(const Leaf& leaf);
  // Copies a leaf that `finish` refused to its stretch of the output, in the order of the input.
  [[nodiscard]] Extent copy_unsorted(const Leaf& leaf) const;

 private:
  [[nodiscard]] Value<bool> sort(const Leaf& leaf);
  void place_part(const Leaf& leaf) const;
  [[nodiscard]] Extent extent_of(const Leaf& leaf) const;
  void copy_runs(const Leaf& leaf, const Extent& whole, const Value<u32>& from, const Value<u32>& to) const;

  KeyOrder order_;
  GroupedTiles tiles_;
  Records out_;
  u32 items_;
  bool stable_;
  Gather gather_;
};

}  // namespace ptxx::algorithms
