// Segments of many shapes, on the host and in each of their forms on the device.
#pragma once

#include <ptxx/algorithms/segmented/segments.hpp>

#include <string>

#include "support/sequences.hpp"

namespace ptxx::inline testing {

struct HostSegments {
  std::string name;
  std::size_t data_size = 0;
  Segments::Form form = Segments::Form::offsets;
  std::vector<i32> begins;
  std::vector<i32> ends;

  static HostSegments of_lengths(std::string name, const std::vector<i32>& lengths, i32 before = 0, i32 after = 0) {
    HostSegments segments{std::move(name), 0, Segments::Form::offsets, {}, {}};
    for (const i32 length : lengths) {
      segments.begins.push_back(before);
      segments.ends.push_back(before += length);
    }
    segments.data_size = static_cast<std::size_t>(before) + static_cast<std::size_t>(after);
    return segments;
  }

  static HostSegments uniform(i32 length, i32 data_size) {
    std::vector<i32> lengths(static_cast<std::size_t>(data_size / length), length);
    if (data_size % length != 0) { lengths.push_back(data_size % length); }
    HostSegments segments = of_lengths("uniform " + std::to_string(length), lengths);
    segments.form = Segments::Form::uniform;
    return segments;
  }

  [[nodiscard]] HostSegments as_ranges() const {
    return {name + " as ranges", data_size, Segments::Form::ranges, begins, ends};
  }

  /// Ranges in another order, of which some are cut short and some are backwards.
  [[nodiscard]] HostSegments scattered() const {
    HostSegments ranges = as_ranges();
    ranges.name += ", scattered";
    Random random{count()};
    for (std::size_t index = 0; index < count(); ++index) {
      if (random.below(3) == 0) { ranges.ends[index] -= random.between(1, 9); }
      const std::size_t other = random.below(index + 1);
      std::swap(ranges.begins[index], ranges.begins[other]);
      std::swap(ranges.ends[index], ranges.ends[other]);
    }
    return ranges;
  }

  [[nodiscard]] std::size_t count() const { return begins.size(); }
};

/// Keeps the memory that its `Segments` views.
class UploadedSegments {
 public:
  UploadedSegments(const Stream& stream, const HostSegments& host)
      : begins_(stream.upload(begins_or_offsets(host))), ends_(stream.upload(host.ends)), segments_(begins_) {
    if (host.form == Segments::Form::ranges) { segments_ = {begins_, ends_}; }
    if (host.form == Segments::Form::uniform) { segments_ = Segments::uniform(static_cast<u64>(host.ends.front())); }
  }

  operator const Segments&() const { return segments_; }

 private:
  static std::vector<i32> begins_or_offsets(const HostSegments& host) {
    std::vector<i32> offsets = host.begins;
    if (host.form == Segments::Form::offsets) { offsets.push_back(host.ends.empty() ? 0 : host.ends.back()); }
    return offsets;
  }

  Buffer<i32> begins_;
  Buffer<i32> ends_;
  Segments segments_;
};

/// Every form, with ends on and around the boundaries of runs, tiles and blocks.
inline std::vector<HostSegments> segment_shapes() {
  std::vector<i32> mixed = random_vector<i32>(600, 1, 0, 5);
  mixed[300] = 9000;
  std::vector<i32> mostly_empty(6000);
  mostly_empty[5] = 700;
  mostly_empty[5000] = 3;
  const std::vector<HostSegments> adjacent{
      HostSegments::of_lengths("no segments", {}, 0, 5),
      HostSegments::of_lengths("no elements", {0, 0, 0}),
      HostSegments::of_lengths("one element", {1}),
      HostSegments::of_lengths("one segment", {7001}),
      HostSegments::of_lengths("short", random_vector<i32>(900, 2, 0, 12)),
      HostSegments::of_lengths("medium, in the middle of the data", random_vector<i32>(40, 3, 0, 400), 777, 1234),
      HostSegments::of_lengths("powers of two", {1024, 0, 2048, 512, 256, 128, 64, 32, 32, 4095, 1}),
      HostSegments::of_lengths("one huge among tiny", mixed),
      HostSegments::of_lengths("mostly empty", mostly_empty, 3)};
  std::vector<HostSegments> all;
  for (const HostSegments& shape : adjacent) { all.insert(all.end(), {shape, shape.as_ranges(), shape.scattered()}); }
  for (const i32 length : {1, 3, 32, 33, 255, 2050, 5000}) { all.push_back(HostSegments::uniform(length, 5000)); }
  return all;
}

/// Each segment folded from left to right.
template <class Result, class T, class Op>
std::vector<Result> fold_segments(const std::vector<T>& values, const HostSegments& segments, Result initial, Op op) {
  std::vector<Result> totals(segments.count(), initial);
  for (std::size_t segment = 0; segment < segments.count(); ++segment) {
    for (i32 index = segments.begins[segment]; index < segments.ends[segment]; ++index) {
      totals[segment] = static_cast<Result>(op(totals[segment], static_cast<Result>(values[static_cast<u32>(index)])));
    }
  }
  return totals;
}

}  // namespace ptxx::inline testing
