// One pass of a merge sort, which merges groups of neighbouring runs from one copy of the data into the other.
// A comparator that is no strict weak order can make its tiles overlap, which would lose records. A block that sees
// this spoils the pass, and a plain copy then replaces it.
#pragma once

#include "base/mailboxes.hpp"
#include "merge/merger.hpp"

namespace ptxx::algorithms {

// Shares of runs are spread over a warp: lane `i` has that of run `i % ways` of the tile's group.
struct MergePass {
  const Source& from;
  const Source& to;
  Value<u64> length;
  // Each run is `2^level` tiles.
  Value<u32> level;
  MergeTuning tuning;
  // Whether `from` and `to` have changed places, in a kernel that makes several passes.
  std::optional<Value<bool>> is_backwards{};

  // The shares in the group's records before a tile, or up to its end. Unless the search is narrow, all lanes of a warp
  // have the same tile.
  [[nodiscard]] Value<u64> split(const Value<u64>& tile, const Value<bool>& at_end, const DeviceOperator& less) const;
  [[nodiscard]] Value<bool> starts_group(const Value<u64>& tile) const { return tile == first_in_group(tile); }
  // Merges the records between two splits. If those do not make a tile, it writes nothing and gives false.
  [[nodiscard]] Value<bool> merge(const Merger& merger, const Value<u64>& tile, const Value<u64>& before,
                                  const Value<u64>& through) const;
  // The whole grid copies the records as they are.
  void copy() const;

 private:
  void with_direction(const std::function<void(const Source& source, const Source& destination)>& step) const;
  [[nodiscard]] Value<u64> first_in_group(const Value<u64>& tile) const;
  // This lane's run. Those past the end are empty.
  [[nodiscard]] SortedRun own_run(const Value<u64>& tile) const;
};

// Which passes are spoilt, by any numbers that tell them apart.
class SpoiltPasses {
 public:
  explicit SpoiltPasses(const DeviceWorkspace& workspace) : marks_(workspace.mailboxes(Scalar::u32)) {}

  void add(const Value<u32>& pass) const {
    if_ (thread_index() == 0) { marks_.send(pass, 0U); }
  }
  [[nodiscard]] Value<bool> has(const Value<u32>& pass) const { return marks_.peek(pass).arrived; }

 private:
  Mailboxes marks_;
};

}  // namespace ptxx::algorithms
