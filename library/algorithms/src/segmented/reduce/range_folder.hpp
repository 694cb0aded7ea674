// Reducing ranges of a view: a short one for each lane of a warp, or a long one by a whole block.
#pragma once

#include "segmented/reduce/fold_shape.hpp"

namespace ptxx::algorithms {

using SegmentBounds = DeviceSegments::Bounds;

// Unless they are integers, which element meets which depends on positions alone, never on addresses.
class RangeFolder {
 public:
  RangeFolder(const DeviceReduction& call, FoldShape shape)
      : in_(call.in()), op_(call.op()), accumulator_(call.accumulator()), shape_(shape) {}

  // Each lane has a range of its own, which may be empty, and the warp shares the work evenly.
  [[nodiscard]] AnyValue append_in_warp(const AnyValue& before, const SegmentBounds& own) const;
  // The whole block calls it for one range, which is not empty, and every thread gets the result.
  [[nodiscard]] AnyValue fold_in_block(const SegmentBounds& whole) const;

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

  [[nodiscard]] Value<bool> has_partial_run(const SegmentBounds& range) const;
  [[nodiscard]] Items read_in_runs(const Slice& slice) const;
  [[nodiscard]] Items read_singly(const Slice& slice) const;
  [[nodiscard]] AnyValue fold_counted(const Slice& slice, Items items) const;
  [[nodiscard]] AnyValue fold_slice(const Slice& slice, const Value<bool>& singly) const;
  [[nodiscard]] AnyValue append_in_rounds(const AnyValue& before, const Window& own, const Value<u32>& slices,
                                          const Value<bool>& singly) const;
  [[nodiscard]] Items read_whole_run(const Value<u64>& first) const;
  [[nodiscard]] AnyValue fold_own_runs(const Value<u64>& origin, const Value<u32>& count) const;
  [[nodiscard]] AnyValue fold_in_any_order(const SegmentBounds& whole) const;
  [[nodiscard]] AnyValue fold_in_order(const SegmentBounds& whole) const;

  const DeviceView& in_;
  Combine op_;
  Layout accumulator_;
  FoldShape shape_;
};

}  // namespace ptxx::algorithms
