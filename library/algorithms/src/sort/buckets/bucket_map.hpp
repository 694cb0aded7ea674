// Which bucket each code belongs to.
#pragma once

#include "sort/buckets/sample.hpp"
#include "sort/splitters.hpp"

namespace ptxx::algorithms {

// Buckets are ascending ranges of codes. Where keys are evenly spread, a straight line finds the bucket; otherwise
// a search among splitters does, and a frequent code has a bucket of its own. The last number is never a bucket's:
// absent items get it. The map is in shared memory, and a barrier must come between making it and using it.
class BucketMap {
 public:
  // The codes that `store` writes.
  static constexpr u32 stored_size(u32 bucket_bits) { return (1U << bucket_bits) + line_size; }

  // Takes its memory with `shared`.
  BucketMap(Scalar code, u32 bucket_bits);

  [[nodiscard]] u32 numbers() const { return 1U << bits_; }

  // How many buckets to aim for, if the sample is even and if it is not.
  struct Wanted {
    Value<u32> even;
    Value<u32> uneven;
  };
  // Cuts the sample into buckets of about one size, and gives their number. Ends with a barrier.
  Value<u32> choose(const Sample& sample, const Wanted& wanted) const;
  // Sends everything to bucket 0.
  void choose_one() const;

  void store(const AnyPointer& to) const;
  void load(const AnyPointer& from) const;

  [[nodiscard]] PackedBytes buckets_of(const KeyOrder& order, const Items& keys, const Rows& rows) const;

  struct OnlyCode {
    Value<bool> exists;
    AnyValue code;
  };
  // The one code that a bucket can hold, if it is that narrow. The sample of such a map has been sorted.
  [[nodiscard]] OnlyCode only_code(const Value<u32>& bucket) const;
  // No code of the bucket is outside these. They may be loose where buckets have more than `most_codes` on average.
  [[nodiscard]] block::Extremes bounds_of(const Value<u32>& bucket, u32 most_codes) const;

 private:
  // A slope of zero means that the splitters count instead.
  struct Line {
    AnyValue lowest;
    AnyValue highest;
    Value<u32> spare_bits;
    Value<u32> slope;

    [[nodiscard]] Value<u32> operator()(const AnyValue& code) const;
  };
  static constexpr u32 line_size = 4;

  [[nodiscard]] Line line() const;
  void set_line(const Line& line) const;
  struct Verdict {
    Value<bool> is_even;
    // Buckets would hold only a few different codes.
    Value<bool> is_coarse;
  };
  [[nodiscard]] Verdict judge(const Sample& sample, const Line& line, const Value<f32>& buckets) const;
  [[nodiscard]] Value<u32> choose_splitters(const Sample& sample, const Value<u32>& quantiles) const;

  Scalar code_;
  u32 bits_;
  AnyPointer line_;
  // The highest code of each bucket.
  Splitters splitters_;
};

}  // namespace ptxx::algorithms
