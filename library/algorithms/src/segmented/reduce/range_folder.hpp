// Reducing ranges of a view: a short one for each lane of a warp, or a long one by a whole block.
#pragma once

#include "segmented/device_segments.hpp"

namespace ptxx::algorithms {

// What a thread loads at once: runs of `run` elements, each of which starts at a multiple of that.
struct FoldShape {
  u32 run;
  // None if no warp folds by itself.
  u32 warp_rows;
  u32 block_rows;
  // Whether the view is aligned memory, so that a run is one access.
  u32 whole_runs;
};

// Which element meets which depends on positions alone, never on addresses.
class RangeFolder {
 public:
  using Bounds = DeviceSegments::Bounds;

  RangeFolder(const DeviceView& in, const Combine& op, Layout accumulator, FoldShape shape)
      : in_(in), op_(op), accumulator_(accumulator), shape_(shape) {}

  // The data may end inside a run, which cannot be loaded whole. That is a range's tail, and the rest is its body.
  [[nodiscard]] Bounds body_of(const Bounds& range) const {
    return has_tails() ? Bounds{min(range.begin, tail_begin()), min(range.end, tail_begin())} : range;
  }
  [[nodiscard]] AnyValue append_tail(const AnyValue& before, const Bounds& range) const;

  // Each lane has a body of its own, which may be empty, and the warp shares the work evenly.
  [[nodiscard]] AnyValue append_in_warp(const AnyValue& before, const Bounds& body) const;
  // The whole block calls it for one body, which is not empty, and every thread gets the result.
  [[nodiscard]] AnyValue fold_in_block(const Bounds& body) const;
  void prefetch_at(const Value<u64>& position) const {
    if (!in_.pointer()) { return; }
    if_ (position < in_.size()) { prefetch(*in_.pointer() + position); }
  }

 private:
  // Positions count from `origin`, a multiple of the run. Only those from `begin` up to `end`, at least one, count.
  struct Window {
    Value<u64> origin;
    Value<u32> begin;
    Value<u32> end;
  };

  // Only slices take runs that are partly outside their range.
  [[nodiscard]] bool has_tails() const { return shape_.run > 1 && (shape_.warp_rows != 0 || !is_monoid(op_.builtin())); }
  [[nodiscard]] Value<u64> tail_begin() const { return in_.size() & -u64{shape_.run}; }
  [[nodiscard]] Items read_run(const Window& window, const Value<u32>& position) const;
  [[nodiscard]] AnyValue fold_slice(const Window& window, const Value<u32>& first, u32 rows) const;
  [[nodiscard]] AnyValue fold_in_any_order(const Bounds& body) const;
  [[nodiscard]] AnyValue fold_in_order(const Bounds& body) const;

  const DeviceView& in_;
  Combine op_;
  Layout accumulator_;
  FoldShape shape_;
};

}  // namespace ptxx::algorithms
