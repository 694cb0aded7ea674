// One call of the segmented reduction, in a plan and inside its kernel.
#pragma once

#include <algorithm>

#include "segmented/device_segments.hpp"

namespace ptxx::algorithms {

// A block asks for no more than this before it needs it, in case the segments leave most of the data out.
inline constexpr u32 most_prefetched_bytes = 64 << 10;

// It has been checked, and what it refers to outlives the plan's run.
struct SegmentedReduction {
  const View& in;
  const SegmentViews& segments;
  const View& out;
  const Operator& op;
  std::optional<HostValue> initial;

  [[nodiscard]] Layout accumulator() const { return accumulator_for(out.element); }
  // The bytes that an element costs to read, or to hold.
  [[nodiscard]] u32 element_bytes() const { return std::max(in.widest_in_memory(), in.element.size()); }
  // Small data is asked for while the offsets are still on their way. This is the share of each of so many blocks,
  // which is 0 if the data is large.
  [[nodiscard]] u64 early_share(const DeviceProperties& device, u64 blocks) const;
};

class DeviceReduction {
 public:
  explicit DeviceReduction(const SegmentedReduction& call);

  [[nodiscard]] const DeviceView& in() const { return in_; }
  [[nodiscard]] const DeviceSegments& segments() const { return segments_; }
  [[nodiscard]] const DeviceView& out() const { return out_; }
  // Refers to this object.
  [[nodiscard]] Combine op() const { return function_.combine(); }
  [[nodiscard]] Layout accumulator() const { return accumulator_for(out_.element()); }
  // The caller's, or the identity.
  [[nodiscard]] const AnyValue& initial() const { return initial_; }

  // See `early_share`.
  void prefetch_share(const Value<u64>& share) const;
  // The whole block calls it, with a segment's result.
  void write_once(const Value<u64>& segment, const AnyValue& result) const;

 private:
  DeviceView in_;
  DeviceSegments segments_;
  DeviceView out_;
  DeviceOperator function_;
  AnyValue initial_;
};

template <>
struct Binding<DeviceReduction> {
  using Host = SegmentedReduction;

  static void bind(Bound& bound, const SegmentedReduction& call);
  static DeviceReduction declare(const SegmentedReduction& call) { return DeviceReduction{call}; }
};

}  // namespace ptxx::algorithms
