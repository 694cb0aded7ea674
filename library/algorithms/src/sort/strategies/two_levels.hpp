// The large sort, in three moves whatever the keys' width: group each tile by bucket; gather each bucket's runs and
// group them again; gather each bucket of those and sort it in one block. These are its kernels, in their order.
#pragma once

#include "sort/strategies/ledger.hpp"

namespace ptxx::algorithms {

// One block clears the ledger, and makes the first level's map from a sample.
void survey_keys(const KeyOrder& order, const Source& source, const Ledger& ledger, Value<u32> buckets,
                 Value<u32> samples, Value<u32> seed, u32 items, u32 bucket_bits);

// Each block groups a tile of the input. `copies` is as for `TileGrouper`.
void group_input(const KeyOrder& order, const Source& source, const GroupedTiles& all_tiles, const Ledger& ledger,
                 u32 items, u32 copies);

// What is fixed in the text of `plan_second_level`.
struct PlanningShape {
  u32 sample_items;
  u32 samples_per_bucket;
  // The slots that a leaf should fill.
  u32 even_load;
  u32 uneven_load;
  u32 part_size;
  // A bucket with up to so many possible codes may be counted. Zero unless the codes tell all about the records.
  u32 most_counted_codes;
};

// Each block cuts one first-level bucket's runs into tiles, and samples them to make the map and the leaves of the
// second level.
void plan_second_level(const KeyOrder& order, const GroupedTiles& all_tiles, const GroupedTiles& second_tiles,
                       const Ledger& ledger, Value<u32> seed, PlanningShape shape);

// Each block gathers one of those tiles, and groups or counts it.
void group_again(const KeyOrder& order, const GroupedTiles& all_first_tiles, const GroupedTiles& second_tiles,
                 const Ledger& ledger, u32 items, u32 copies, bool may_count);

// Puts the leaves in their places, and defers those that its blocks cannot sort.
void finish_leaves(const KeyOrder& order, const GroupedTiles& tiles, const Records& out, const Ledger& ledger,
                   u32 items, u32 copies, u32 most_counted_codes);

// Takes the leaves that `finish_leaves` deferred. What even these blocks cannot hold is only copied.
void finish_large_leaves(const KeyOrder& order, const GroupedTiles& tiles, const Records& out, const Ledger& ledger,
                         u32 items);

// Sorts what was only copied. Nobody needs the second level's tiles by now, so their memory is spare.
void sort_unsorted_extents(const KeyOrder& order, const Records& out, const Records& spare, const Ledger& ledger);

}  // namespace ptxx::algorithms
