// Reducing ranges of a view: a short one for each lane of a warp, or a long one by a whole block.
#pragma once

#include "segmented/device_segments.hpp"

namespace ptxx::algorithms {

// What a thread loads at once: runs of `run` elements, each of which starts at a multiple of that.
struct FoldShape {
  static constexpr u32 one_at_a_time = ~0U;

  u32 run;
  // None if no warp folds by itself.
  u32 warp_rows;
  u32 block_rows;
  // How many elements after an aligned address the view starts, or `one_at_a_time` if it cannot be read in runs.
  u32 phase;
};

// Which element meets which depends on positions alone, never on addresses.
class RangeFolder {
 public:
  using Bounds = DeviceSegments::Bounds;

  RangeFolder(const DeviceView& in, const Combine& op, Layout accumulator, FoldShape shape)
      : in_(in), op_(op), accumulator_(accumulator), shape_(shape) {}

  // Each lane has a range of its own, which may be empty, and the warp shares the work evenly.
  [[nodiscard]] AnyValue append_in_warp(const AnyValue& before, const Bounds& own) const;
  // The whole block calls it for one range, which is not empty, and every thread gets the result.
  [[nodiscard]] AnyValue fold_in_block(const Bounds& whole) const;

 private:
  // Positions count from `origin`, a multiple of the run. Only those from `begin` up to `end`, at least one, count.
  struct Window {
    Value<u64> origin;
    Value<u32> begin;
    Value<u32> end;
  };

  // Consecutive runs, from `first` in a window.
  struct Slice {
    Window window;
    Value<u32> first;
    u32 rows;
  };

  [[nodiscard]] Value<bool> has_partial_run(const Bounds& range) const;
  [[nodiscard]] Items read_in_runs(const Slice& slice) const;
  [[nodiscard]] Items read_singly(const Slice& slice) const;
  [[nodiscard]] AnyValue fold_counted(const Slice& slice, Items items) const;
  [[nodiscard]] AnyValue fold_slice(const Slice& slice, const Value<bool>& singly) const;
  [[nodiscard]] AnyValue append_in_rounds(const AnyValue& before, const Window& own, const Value<u32>& slices,
                                          const Value<bool>& singly) const;
  [[nodiscard]] AnyValue fold_in_any_order(const Bounds& whole) const;
  [[nodiscard]] AnyValue fold_in_order(const Bounds& whole) const;

  const DeviceView& in_;
  Combine op_;
  Layout accumulator_;
  FoldShape shape_;
};

}  // namespace ptxx::algorithms
