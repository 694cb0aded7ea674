// Segmented sums beside CUB's, and segmented scans beside the flat scan.
#pragma once

#include "bench/harness.hpp"

#include <ptxx/algorithms/scan/scan.hpp>
#include <ptxx/algorithms/segmented/reduce.hpp>
#include <ptxx/algorithms/segmented/scan.hpp>

namespace ptxx::bench {

using peers::SegmentShape;
using Form = Segments::Form;

struct Shaped {
  Span<u32> offsets;
  Segments segments;

  Shaped(Trial& trial, SegmentShape shape, u32 n, Form form)
      : offsets(trial.input(peers::segment_offsets(shape, n))), segments(offsets) {
    if (form == Form::ranges) {
      const Span<u32> ends = trial.input<u32>(count());
      trial.stream().copy(offsets.subspan(1), ends);
      segments = {offsets.subspan(0, count()), ends};
    }
    if (form == Form::uniform) { segments = Segments::uniform(shape.length); }
  }

  [[nodiscard]] u64 count() const { return offsets.size() - 1; }
  [[nodiscard]] u64 bytes() const { return (segments.begins().size + segments.ends().size) * sizeof(u32); }
};

template <class T>
std::string row_name(std::string_view call, SegmentShape shape, u32 n, Form form) {
  constexpr std::array forms{"", " as ranges", " uniform"};
  return fmt::format("{}/{}/{}{}/{}", call, name_of(scalar_of<T>), name_of(shape), forms.at(static_cast<u8>(form)),
                     size_name(n));
}

inline constexpr auto plain_sums = [](Stream& stream, auto in, const Segments& segments, auto out) {
  segmented_reduce(stream, in, segments, out);
};

template <class T, class Call = decltype(plain_sums)>
Comparison sums(Trial& trial, SegmentShape shape, u32 n, Form form, u64 offset = 0, const Call& call = {}) {
  const auto in = trial.input<T>(n, {}, offset);
  const Shaped shaped{trial, shape, n, form};
  const auto out = trial.outputs<T>(shaped.count(), std::is_integral_v<T> ? 0 : 1e-3);
  return {.bytes = in.size_bytes() + shaped.bytes() + out.ours.size_bytes(),
          .ptxx = [=](Stream& stream) { call(stream, in, shaped.segments, out.ours); },
          .peer = form == Form::uniform ? peers::segmented_sum(in, shape.length, out.theirs)
                                        : peers::segmented_sum(in, shaped.offsets, out.theirs)};
}

// The ranges come last first, so that none follows the one before it in memory. CUB has them in order.
inline Comparison reversed_sums(Trial& trial, SegmentShape shape, u32 n) {
  const auto in = trial.input<u32>(n);
  const Shaped shaped{trial, shape, n, Form::offsets};
  const std::vector<u32> offsets = trial.stream().download(shaped.offsets);
  const Span<u32> begins = trial.input(std::vector<u32>{offsets.rbegin() + 1, offsets.rend()});
  const Span<u32> ends = trial.input(std::vector<u32>{offsets.rbegin(), offsets.rend() - 1});
  const Span<u32> ours = trial.allocate<u32>(shaped.count());
  const Span<u32> theirs = trial.allocate<u32>(shaped.count());
  return {.bytes = in.size_bytes() + 3 * ours.size_bytes(),
          .ptxx = [=](Stream& stream) { segmented_reduce(stream, in, {begins, ends}, ours); },
          .peer = peers::segmented_sum(in, shaped.offsets, theirs),
          .check =
              [=, &trial] {
                const std::vector<u32> expected = trial.stream().download(theirs);
                return trial.stream().download(ours) == std::vector<u32>{expected.rbegin(), expected.rend()};
              }};
}

// The peer is the flat scan, and CUB's scan by key gives the expected result.
inline Comparison scans(Trial& trial, SegmentShape shape, u32 n, Form form, u64 offset = 0) {
  const auto in = trial.input<u32>(n, {}, offset);
  const Shaped shaped{trial, shape, n, form};
  const Span<u32> out = trial.allocate<u32>(n);
  const Span<u32> keys = trial.allocate<u32>(n);
  trial.run(peers::upper_bound(shaped.offsets, trial.input<u32>(n, {Distribution::counting}), keys));
  const Span<u32> expected = trial.allocate<u32>(n);
  trial.run(peers::inclusive_sum_by_key(keys, in, expected));
  const double flat_share = 8.0 * n / (8.0 * n + static_cast<double>(shaped.bytes()));
  return {.bytes = 2 * in.size_bytes() + shaped.bytes(),
          .target = flat_share / 1.3,
          .ptxx = [=](Stream& stream) { segmented_inclusive_scan(stream, in, shaped.segments, out); },
          .peer = trial.as_peer("flat scan", [=](Stream& stream) { inclusive_scan(stream, in, keys); }),
          .check = [=, &trial] { return trial.equal(out, expected); }};
}

}  // namespace ptxx::bench
