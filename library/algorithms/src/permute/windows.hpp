// Sorting records into windows of neighbouring keys, each small enough for a block to finish in shared memory.
// Everything runs in one cooperative kernel.
#pragma once

#include "permute/grouping.hpp"
#include "permute/grouping_plan.hpp"

namespace ptxx::algorithms {

// What is fixed in the kernel's text.
struct WindowShape {
  u32 items;
  u32 counters;
  // A window has 2^window_bits keys.
  u32 window_bits;
  // The last pass makes 2^fine_bits groups. If there are more windows, a first pass makes `coarse_groups`.
  u32 fine_bits;
  u32 coarse_groups;
  // The windows that one pass over the keys counts.
  u32 counted_at_once;
};

// Records in memory: a key each, and optionally a payload.
struct RecordStore {
  View keys;
  std::optional<View> payloads;
};

// The shape and the scratch memory of one call.
struct WindowPlan {
  WindowShape shape;
  u32 windows;
  Span<u32> tables;
  // One word for the caller.
  Span<u32> spare;
  RecordStore fine;
  std::optional<RecordStore> coarse;

  // For `count` records with keys below `keys`, each of which takes `key_bytes` of a window. Nothing if that would not
  // repay, or the memory is not to be had.
  static std::optional<WindowPlan> make(Plan& plan, const PartitionTuning& tuning, u64 count, u64 keys, u32 key_bytes,
                                        std::optional<Layout> payload);
};

// Where the records come from. Both functions load a tile, as `DeviceView::load` does, and may be asked for it again.
struct RecordSource {
  using Load = std::function<Items(const Value<u64>& first, Tile tile, const Value<u32>& count)>;

  Value<u64> size;
  // `u32`s, with `no_key` past the count.
  Load keys;
  Load payloads;
};

// What a block does with its share of a window.
struct WindowVisitor {
  // Takes a key's place in its window, and the payload if there is one.
  std::function<void(const Value<u32>& place, const AnyValue& payload)> take;
  // Gets the window's first key. Barriers separate it from `take`.
  std::function<void(const Value<u32>& first_key)> finish;
};

class DeviceWindows {
 public:
  explicit DeviceWindows(const WindowPlan& plan);

  [[nodiscard]] u32 window_size() const { return 1U << shape_.window_bits; }

  // Sorts the records by window. The whole grid calls it, and it ends with a grid barrier.
  void partition(const RecordSource& source) const;
  // Shares the sorted records evenly among the blocks. A window is split only at multiples of `granule` records.
  void visit(u32 granule, const WindowVisitor& visitor) const;

 private:
  struct Store {
    AnyPointer keys;
    std::optional<AnyPointer> payloads;

    explicit Store(const RecordStore& store);
  };
  class Pass;

  void count_windows(const RecordSource& source) const;
  void lay_out_windows() const;
  void lay_out_coarse_groups() const;
  void split_source(const RecordSource& source) const;
  void split_coarse_groups() const;
  void visit_records(const Value<u32>& begin, const Value<u32>& end, const WindowVisitor& visitor) const;

  [[nodiscard]] Tile striped() const { return {.rows = shape_.items}; }
  [[nodiscard]] u32 coarse_shift() const { return shape_.window_bits + shape_.fine_bits; }

  WindowShape shape_;
  Value<u32> windows_;
  // Where each window begins, and where its next record goes. Both have one more entry, for the end.
  Global<u32> starts_;
  Global<u32> cursors_;
  // Where each coarse group's next record goes, and then the end of the last one's tiles.
  Global<u32> coarse_cursors_;
  Store fine_;
  std::optional<Store> coarse_;
};

template <>
struct Binding<DeviceWindows> {
  using Host = WindowPlan;

  static void bind(Bound& bound, const WindowPlan& plan);
  static DeviceWindows declare(const WindowPlan& plan) { return DeviceWindows{plan}; }
};

}  // namespace ptxx::algorithms
