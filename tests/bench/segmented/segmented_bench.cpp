#include "bench/harness.hpp"

#include <ptxx/algorithms/scan/scan.hpp>
#include <ptxx/algorithms/segmented/reduce.hpp>
#include <ptxx/algorithms/segmented/scan.hpp>

#include <algorithm>
#include <bit>

namespace ptxx::bench {
namespace {

using peers::SegmentShape;
using Form = Segments::Form;

constexpr u32 large = 1 << 26;

struct Shaped {
  Span<u32> offsets;
  Segments segments;

  Shaped(Trial& trial, SegmentShape shape, u32 n, Form form)
      : offsets(trial.input(peers::segment_offsets(shape, n))), segments(offsets) {
    if (form == Form::ranges) { segments = {offsets.subspan(0, count()), offsets.subspan(1)}; }
    if (form == Form::uniform) { segments = Segments::uniform(shape.length); }
  }

  [[nodiscard]] u64 count() const { return offsets.size() - 1; }
  [[nodiscard]] u64 bytes() const { return segments.form() == Form::uniform ? 0 : offsets.size_bytes(); }
};

template <class T>
std::string row_name(std::string_view call, SegmentShape shape, u32 n, Form form) {
  constexpr std::array forms{"", " as ranges", " uniform"};
  return fmt::format("{}/{}/{}{}/{}", call, name_of(scalar_of<T>), name_of(shape), forms.at(static_cast<u8>(form)),
                     size_name(n));
}

template <class T>
Comparison sums(Trial& trial, SegmentShape shape, u32 n, Form form) {
  const auto in = trial.input<T>(n);
  const Shaped shaped{trial, shape, n, form};
  const auto out = trial.outputs<T>(shaped.count(), std::is_integral_v<T> ? 0 : 1e-3);
  return {.bytes = in.size_bytes() + shaped.bytes() + out.ours.size_bytes(),
          .ptxx = [=](Stream& stream) { segmented_reduce(stream, in, shaped.segments, out.ours); },
          .peer = form == Form::uniform ? peers::segmented_sum(in, shape.length, out.theirs)
                                        : peers::segmented_sum(in, shaped.offsets, out.theirs)};
}

// The ranges come last first, so that none follows the one before it in memory. CUB has them in order.
Comparison reversed_sums(Trial& trial, SegmentShape shape, u32 n) {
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
Comparison scans(Trial& trial, SegmentShape shape, u32 n, Form form) {
  const auto in = trial.input<u32>(n);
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

template <class T>
void add_sum_row(SegmentShape shape, u32 n, Form form = Form::offsets, double target = 0) {
  add_row(row_name<T>("segmented_reduce", shape, n, form), [=](Trial& trial) {
    Comparison comparison = sums<T>(trial, shape, n, form);
    comparison.target = target;
    trial.compare(comparison);
  });
}

void add_scan_row(SegmentShape shape, u32 n, Form form = Form::offsets) {
  add_row(row_name<u32>("segmented_scan", shape, n, form),
          [=](Trial& trial) { trial.compare(scans(trial, shape, n, form)); });
}

template <class Tuning>
Variant tuned(std::string name, const Tuning& tuning, const Work& call) {
  return {std::move(name), [=](Stream& stream) {
            const WithTuning with{tuning};
            call(stream);
          }};
}

void sweep_sums(Trial& trial, SegmentShape shape, u32 n) {
  const Comparison comparison = sums<u32>(trial, shape, n, Form::offsets);
  std::vector<Variant> variants{{"usual", comparison.ptxx}};
  const u64 piece = std::bit_ceil(std::max(n / 2112U, 8192U));
  const u32 average = shape.kind == SegmentShape::Kind::pareto ? 30 : shape.kind == SegmentShape::Kind::fixed ? shape.length : shape.length / 2;
  const auto add = [&](SegmentedReduceTuning t) {
    variants.push_back(tuned(fmt::format("{}x{} K{} rows {}/{} warp {} block {} piece {} helpers {}", t.threads, t.blocks_per_multiprocessor, t.segments_per_warp, t.warp_rows, t.block_rows, t.longest_for_warp, t.most_for_block, t.piece_length, t.helpers), t, comparison.ptxx));
  };
  const u32 most = n < 200'000 ? 0 : n < 10'000'000 ? 264 : 528;
  const u64 budget = std::max<u64>(piece, average > 1'000'000 ? 0 : 2 * average);
  if (average >= 1024 || n < 200'000) {
    for (const auto [threads, blocks, rows] : {std::array{256U, 4U, 8U}, {256U, 6U, 4U}, {128U, 8U, 8U}, {128U, 12U, 4U}, {512U, 3U, 4U}, {256U, 6U, 1U}}) {
      add({threads, blocks, 0, 4, rows, 0, budget, piece, most});
    }
    add({256, 4, 0, 4, 8, 0, budget, piece, 0});
    if (average > 100'000) { add({256, 4, 0, 4, 8, 0, piece, piece, 528}); add({256, 4, 0, 4, 8, 0, piece, piece * 4, 528}); }
  }
  if (average <= 1024) {
    const u32 k = std::clamp(1024 / average, 1U, 32U);
    const u32 warp = std::max(1024U, 4 * average);
    for (const auto [threads, blocks, rows] : {std::array{128U, 8U, 4U}, {128U, 10U, 4U}, {128U, 12U, 2U}, {128U, 8U, 5U}, {256U, 5U, 4U}, {64U, 20U, 4U}}) {
      add({threads, blocks, k, rows, 4, warp, budget, piece, most});
    }
    add({128, 10, k, 4, 4, warp, budget, piece, 0});
    add({128, 10, std::min(4 * k, 32U), 4, 4, warp, budget, piece, most});
    add({128, 10, std::max(k / 2, 1U), 4, 4, warp, budget, piece, most});
    if (shape.kind == SegmentShape::Kind::pareto) {
      add({128, 10, k, 4, 4, 4096, budget, piece, most});
      add({128, 10, k, 4, 4, warp, budget / 4, piece / 4, most});
      add({128, 8, k, 4, 8, warp, budget, piece, most});
    }
  }
  trial.sweep(variants, comparison);
}

void sweep_scans(Trial& trial, SegmentShape shape, u32 n, Form form) {
  const Comparison comparison = scans(trial, shape, n, form);
  std::vector<Variant> variants{{"usual", comparison.ptxx}};
  for (const SegmentedScanTuning t : {SegmentedScanTuning{512, 8, 1, 0, 64, 8, 1}, {512, 8, 1, 0, 64, 8, 265}, {512, 8, 1, 0, 64, 16, 265}, {256, 8, 2, 0, 64, 8, 265}, {256, 8, 2, 0, 64, 8, 0}, {512, 4, 1, 0, 64, 8, 265}, {256, 8, 3, 3, 1 << 17, 8, 0}, {512, 6, 2, 2, 1 << 17, 8, 0}}) {
    if (t.few_segments > 64 && (n == large || form == Form::ranges)) { continue; }
    variants.push_back(tuned(fmt::format("{}x{} rows {} wave {} marking {} ahead {}", t.threads, t.blocks_per_multiprocessor, t.rows, t.wave_tiles_per_multiprocessor, t.marking_rows, t.tiles_ahead), t, comparison.ptxx));
  }
  trial.sweep(variants, comparison);
}

const Rows segmented_rows{[] {
  constexpr std::array targets{45.0, 16.0, 4.5, 1.3, 1.0, 1.0, 9.0, 15.0};
  const auto& shapes = peers::segment_shapes;
  for (std::size_t index = 0; index < shapes.size(); ++index) {
    add_sum_row<u32>(shapes.at(index), large, Form::offsets, targets.at(index));
    add_scan_row(shapes.at(index), large);
  }
  for (const SegmentShape shape : {shapes[0], shapes[4]}) {
    add_sum_row<u32>(shape, large, Form::ranges);
    add_row(row_name<u32>("segmented_reduce reversed", shape, large, Form::ranges),
            [=](Trial& trial) { trial.compare(reversed_sums(trial, shape, large)); });
    add_sum_row<f32>(shape, 50'000'017);
    add_sum_row<u64>(shape, 30'000'001);
    add_scan_row(shape, large, Form::ranges);
  }
  for (const SegmentShape shape : {shapes[1], shapes[3], shapes[6]}) { add_sum_row<u32>(shape, large, Form::uniform); }
  add_scan_row(shapes[1], large, Form::uniform);
  for (const u32 n : {1000U, 100'003U, 3'000'017U}) {
    add_sum_row<u32>(shapes[2], n);
    add_sum_row<u32>(shapes[4], n);
    add_scan_row(shapes[2], n);
  }

  const auto sum = [](SegmentShape shape, u32 n) { add_sweep(row_name<u32>("segmented_reduce", shape, n, Form::offsets), [=](Trial& trial) { sweep_sums(trial, shape, n); }); };
  const auto scan = [](SegmentShape shape, u32 n, Form form) { add_sweep(row_name<u32>("segmented_scan", shape, n, form), [=](Trial& trial) { sweep_scans(trial, shape, n, form); }); };
  for (const SegmentShape shape : shapes) { sum(shape, large); }
  for (const u32 n : {1000U, 100'003U, 3'000'017U}) { sum(shapes[2], n); sum(shapes[4], n); }
  scan(shapes[2], 3'000'017, Form::offsets);
  scan(shapes[2], large, Form::offsets);
  scan(shapes[0], large, Form::ranges);
}};

}  // namespace
}  // namespace ptxx::bench
