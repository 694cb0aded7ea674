// Groups one tile by bucket in shared memory, and writes it out whole.
#pragma once

#include <ptxx/collectives/sort/digit_counters.hpp>

#include "sort/buckets/bucket_map.hpp"
#include "sort/buckets/tiles.hpp"

namespace ptxx::algorithms {

class TileGrouper {
 public:
  // Takes its memory with `shared`. With no `copies` of the counters, records keep their order in every case.
  TileGrouper(const KeyOrder& order, const GroupedTiles& tiles, u32 rows, u32 copies);

  // Where a tile may wait for `group`, which overwrites it.
  [[nodiscard]] const Records& staged() const { return staged_; }

  // Comes before each `group`, with a barrier between them.
  void prepare() const;

  struct Input {
    Rows rows;
    Items keys;
    // Called once the keys have left their registers. If it reads `staged`, it ends with a barrier.
    std::function<Items()> read_values;
  };
  // Writes tile number `tile`. Thread `b` passes the run of bucket `b` to `note_run`. The thread that stored the tile
  // has waited for `stage`.
  void group(const BucketMap& map, const Input& input, const Value<u32>& tile, BulkStage stage,
             const std::function<void(const Run&)>& note_run = {}) const;

 private:
  [[nodiscard]] block::DigitCounters counters(bool stable) const;
  void group_with(const block::DigitCounters& counters, const PackedBytes& buckets, const Input& input) const;
  void send(const Value<u32>& tile, const Value<u32>& count, BulkStage stage) const;

  KeyOrder order_;
  GroupedTiles tiles_;
  u32 copies_;
  Records staged_;
  u32 counter_words_;
  Shared<u32> counters_;
};

}  // namespace ptxx::algorithms
