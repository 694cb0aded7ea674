// Segments in a plan, and inside its kernels.
#pragma once

#include <ptxx/algorithms/segmented/segments.hpp>

#include "base/plan.hpp"

namespace ptxx::algorithms {

// One call's segments, which must outlive this.
struct SegmentViews {
  Segments::Form form;
  View begins;
  View ends;
  // Of uniform segments: from 1 to the data's length, unless there is no data.
  u64 length;
  // The most segments that there can be. Only `first` makes the device's count lower.
  u64 count;
  u64 data_size;
};

// The segments of data of this length. Throws unless their lengths make sense, and their memory is usable and apart
// from the outputs.
SegmentViews checked_segments(const Plan& plan, const Segments& segments, u64 data_size,
                              std::initializer_list<std::reference_wrapper<const View>> outputs);

// Whatever the offsets hold, every position that this gives is from 0 to the data's length.
class DeviceSegments {
 public:
  // `begin <= end`.
  struct Bounds {
    Value<u64> begin;
    Value<u64> end;

    [[nodiscard]] Value<u64> length() const { return end - begin; }
  };

  explicit DeviceSegments(const SegmentViews& views);
  // The same segments, over data that `first` may have shortened to this length.
  [[nodiscard]] DeviceSegments within(const Value<u64>& data_size) const;

  [[nodiscard]] Segments::Form form() const { return form_; }
  [[nodiscard]] Value<u64> count() const;
  [[nodiscard]] Value<u64> uniform_length() const { return length_; }

  // A bad segment is empty.
  [[nodiscard]] Bounds bounds(const Value<u64>& segment) const { return find(segment, false); }
  // The same, and a bad segment is a data error. Some thread of every call must ask this of each segment.
  [[nodiscard]] Bounds checked_bounds(const Value<u64>& segment) const { return find(segment, true); }
  // Where segment `index` begins and the one before it ends, for an index up to `count()`. Ranges have no such thing.
  // Bad offsets make boundaries that decrease.
  [[nodiscard]] Value<u64> boundary(const Value<u64>& index) const;
  // From where one segment begins to where a later one ends. That covers those between only if they are in order.
  [[nodiscard]] Bounds extent(const Value<u64>& first, const Value<u64>& last) const;
  // One thread has the offsets of so many segments brought into the cache.
  void prefetch(const Value<u64>& first, const Value<u64>& count) const;

 private:
  [[nodiscard]] Value<u64> clamped(const AnyValue& offset) const;
  [[nodiscard]] Bounds find(const Value<u64>& segment, bool report) const;

  Segments::Form form_;
  // Only what the form has becomes a parameter.
  std::optional<DeviceView> begins_;
  std::optional<DeviceView> ends_;
  AnyValue length_;
  AnyValue data_size_;
};

template <>
struct Binding<DeviceSegments> {
  using Host = SegmentViews;

  static void bind(Bound& bound, const SegmentViews& views);
  static DeviceSegments declare(const SegmentViews& views) { return DeviceSegments{views}; }
};

}  // namespace ptxx::algorithms
