#include "segmented/device_segments.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/prefetch.hpp"

namespace ptxx::algorithms {
namespace {

Value<bool> is_negative(const AnyValue& offset) {
  return is_signed(offset.layout().scalar()) ? Value<bool>{offset < 0} : Value<bool>{false};
}

// Exact, even if one is signed and the other is not.
Value<bool> offset_precedes(const AnyValue& a, const AnyValue& b) {
  if (a.layout() == b.layout()) { return a < b; }
  return select(is_negative(a) == is_negative(b), convert<u64>(a) < convert<u64>(b), is_negative(a));
}

u64 count_segments(const Plan& plan, const SegmentViews& views) {
  if (views.form == Segments::Form::ranges) {
    plan.require_same_length(views.begins, "begins", views.ends, "ends");
    return views.begins.size;
  }
  if (views.form == Segments::Form::offsets) {
    if (views.begins.size == 0) {
      plan.fail(ErrorKind::length, "there are no offsets; give one more than there are segments");
    }
    return views.begins.size - 1;
  }
  if (views.data_size == 0) { return 0; }
  if (views.length == 0) {
    plan.fail(ErrorKind::configuration,
              fmt::format("uniform segments of length 0 cannot cover {} elements", views.data_size));
  }
  return (views.data_size - 1) / views.length + 1;
}

}  // namespace

SegmentViews checked_segments(const Plan& plan, const Segments& segments, u64 data_size,
                              std::initializer_list<std::reference_wrapper<const View>> outputs) {
  SegmentViews views{segments.form(), segments.begins(), segments.ends(), std::min(segments.length(), data_size), 0,
                     data_size};
  views.count = count_segments(plan, views);
  if (views.form != Segments::Form::uniform) { plan.require_usable({views.begins}, outputs); }
  if (views.form == Segments::Form::ranges) { plan.require_usable({views.ends}, outputs); }
  return views;
}

void Binding<DeviceSegments>::bind(Bound& bound, const SegmentViews& views) {
  bound.text.add(static_cast<u64>(views.form));
  bound.arguments.emplace_back(views.data_size);
  if (views.form == Segments::Form::uniform) {
    bound.arguments.emplace_back(std::max<u64>(views.length, 1));
    return;
  }
  Binding<DeviceView>::bind(bound, views.begins);
  if (views.form == Segments::Form::ranges) { Binding<DeviceView>::bind(bound, views.ends); }
}

DeviceSegments::DeviceSegments(const SegmentViews& views) : form_(views.form), data_size_(parameter(Scalar::u64)) {
  if (form_ == Segments::Form::uniform) {
    length_ = parameter(Scalar::u64);
    return;
  }
  begins_.emplace(views.begins);
  if (form_ == Segments::Form::ranges) { ends_.emplace(views.ends); }
}

DeviceSegments DeviceSegments::within(const Value<u64>& data_size) const {
  DeviceSegments shortened = *this;
  shortened.data_size_ = data_size;
  return shortened;
}

Value<u64> DeviceSegments::count() const {
  if (form_ == Segments::Form::uniform) { return (data_size_ + length_ - 1) / length_; }
  if (form_ == Segments::Form::ranges) { return min(begins_->size(), ends_->size()); }
  return max(begins_->size(), 1U) - 1;
}

Value<u64> DeviceSegments::clamped(const AnyValue& offset) const {
  return min(convert<u64>(max(offset, 0)), data_size_);
}

Value<u64> DeviceSegments::boundary(const Value<u64>& index) const {
  if (form_ == Segments::Form::uniform) { return min(index * length_, data_size_); }
  return clamped(begins_->read(index));
}

DeviceSegments::Bounds DeviceSegments::extent(const Value<u64>& first, const Value<u64>& last) const {
  const Value begin = boundary(first);
  const Value end = ends_ ? clamped(ends_->read(last)) : boundary(last + 1);
  return {begin, max(begin, end)};
}

void DeviceSegments::prefetch(const Value<u64>& first, const Value<u64>& count) const {
  if (begins_) { prefetch_elements(*begins_, first, count); }
  if (ends_) { prefetch_elements(*ends_, first, count); }
}

DeviceSegments::Bounds DeviceSegments::find(const Value<u64>& segment, bool report) const {
  if (form_ == Segments::Form::uniform) { return {segment * length_, boundary(segment + 1)}; }
  const AnyValue begin = begins_->read(segment);
  const AnyValue end = form_ == Segments::Form::ranges ? ends_->read(segment) : begins_->read(segment + 1);
  const Value occupied = offset_precedes(begin, end);
  const Value<bool> outside = convert<u64>(end) > data_size_ || is_negative(begin);
  if (report) {
    if_ (occupied && outside) { data_error("Segments: a segment reaches outside the data", segment); }
  }
  if (report && form_ == Segments::Form::offsets) {
    if_ (end < begin) {
      data_error("Segments: the offsets decrease, so that a segment ends before it begins", segment);
    }
  }
  const Value good = occupied && !outside;
  return {select(good, convert<u64>(begin), 0U), select(good, convert<u64>(end), 0U)};
}

}  // namespace ptxx::algorithms
