// How a sequence is divided into segments.
#pragma once

#include <ptxx/algorithms/base/tuning.hpp>
#include <ptxx/algorithms/base/views.hpp>

namespace ptxx {

/// A range of integers of 32 or 64 bits.
template <class R>
concept OffsetRange = InputRange<R> && std::integral<RangeValue<R>> && sizeof(RangeValue<R>) >= sizeof(u32);

/// The segments of a sequence. It views its offsets as a span does, so their buffer must outlive it.
/// A segment that is not empty and reaches outside the data is a data error, whose position is the segment's number.
class Segments {
 public:
  enum class Form : u8 { offsets, ranges, uniform };

  /// Segment `i` is from `offsets[i]` up to `offsets[i + 1]`. Decreasing offsets are a data error.
  template <OffsetRange Offsets>
  Segments(const Offsets& offsets) : form_(Form::offsets), begins_(offsets) {}

  /// Segment `i` is from `begins[i]` up to `ends[i]`, or empty unless that is later. They may come in any order and
  /// leave gaps. Only for a reduction may they overlap.
  template <OffsetRange Begins, OffsetRange Ends>
  Segments(const Begins& begins, const Ends& ends) : form_(Form::ranges), begins_(begins), ends_(ends) {}

  /// Segments of `length` elements that cover the data. The last is shorter if the length does not divide the data's.
  static Segments uniform(u64 length) {
    Segments segments;
    segments.length_ = length;
    return segments;
  }

  [[nodiscard]] Form form() const { return form_; }
  /// The offsets, the begins, or an empty view. It must not outlive this.
  [[nodiscard]] algorithms::View begins() const { return begins_.view(); }
  /// The ends, or an empty view. It must not outlive this.
  [[nodiscard]] algorithms::View ends() const { return ends_.view(); }
  /// The length of uniform segments.
  [[nodiscard]] u64 length() const { return length_; }

 private:
  // A copy of a range of any type, since a view only refers to a lazy range's function.
  class AnyRange {
   public:
    AnyRange() = default;
    template <InputRange R, class Copy = typename algorithms::Kept<R>::type>
    explicit AnyRange(const R& range)
        : copy_(std::make_shared<Copy>(range)),
          view_([](const void* copy) { return algorithms::view_of(*static_cast<const Copy*>(copy)); }) {}

    [[nodiscard]] algorithms::View view() const { return copy_ ? view_(copy_.get()) : algorithms::View{}; }

   private:
    std::shared_ptr<const void> copy_;
    algorithms::View (*view_)(const void*) = nullptr;
  };

  Segments() = default;

  Form form_ = Form::uniform;
  AnyRange begins_;
  AnyRange ends_;
  u64 length_ = 0;
};

}  // namespace ptxx
