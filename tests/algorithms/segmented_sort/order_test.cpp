// The result of a segmented sort, for every shape, type and spread of keys.
#include "segmented_case.hpp"

namespace ptxx {
namespace {

// Lengths on both sides of every limit of a tuning, a long one, and gaps at both ends.
HostSegments around_limits(const SegmentedSortTuning& tuning, i32 longest) {
  std::vector<u32> limits{1, tuning.longest_tiny};
  for (u32 lanes = 2; lanes <= 32; lanes *= 2) limits.push_back(lanes * tuning.classify.items);
  for (const SortBlock& block : tuning.whole) limits.push_back(block.threads * block.items);
  std::vector<i32> lengths = random_vector<i32>(32, 1, 0, 16);
  for (const i32 length : random_vector<i32>(48, 2, 0, 32)) lengths.push_back(length);
  lengths.push_back(longest);
  for (const u32 limit : limits) {
    for (const i32 step : {-1, 1, 0}) lengths.push_back(static_cast<i32>(limit) + step);
  }
  return HostSegments::of_lengths("around the limits", lengths, 5, 3);
}

TEST_CASE("segments of every shape and form are sorted, and gaps keep their contents") {
  const WithTuning tuning{tiny_segmented_tuning};
  const std::array<SegmentedCase, 2> cases{{{}, {.value_bytes = 4, .spread = Spread::pairs, .where = Where::in_place}}};
  for (const HostSegments& segments : segment_shapes()) {
    for (const SegmentedCase& test : cases) check_segmented_sort(test, segments);
  }
}

TEST_CASE("few segments are sorted by a block each, and gaps keep their contents") {
  SegmentedSortTuning few = tiny_segmented_tuning;
  few.most_few = 64;
  const WithTuning tuning{few};
  const HostSegments lengths =
      HostSegments::of_lengths("few", {0, 1, 63, 64, 65, 0, 319, 320, 321, 448, 449, 2500, 7}, 2100, 33);
  for (const HostSegments& segments : {lengths, lengths.scattered(), HostSegments::of_lengths("none", {}, 9)}) {
    check_segmented_sort({.spread = Spread::zipf}, segments);
    check_segmented_sort({.key = Scalar::f32, .value_bytes = 4, .spread = Spread::extremes}, segments);
    check_segmented_sort({.key = Scalar::u64, .spread = Spread::narrow, .where = Where::in_place}, segments);
  }
}

TEST_CASE("little data is ranked within its segments, and gaps keep their contents") {
  const WithTuning tuning{ranking_segmented_tuning()};
  std::vector<i32> lengths = random_vector<i32>(70, 3, 0, 2);
  lengths.insert(lengths.begin() + 20, 75);
  const HostSegments mixed = HostSegments::of_lengths("mixed", lengths, 5, 3);
  for (const HostSegments& segments :
       {mixed, mixed.scattered(), HostSegments::of_lengths("none", {}, 9), HostSegments::of_lengths("one", {192}),
        HostSegments::of_lengths("one too long", {193}), HostSegments::uniform(32, 100),
        HostSegments::uniform(5, 32)}) {
    check_segmented_sort({.spread = Spread::few, .where = Where::in_place}, segments);
    check_segmented_sort({Scalar::f16, 40, Spread::extremes, {.descending = true}}, segments);
    check_segmented_sort({Scalar::i64, 4, Spread::pairs, {1, 60}, Where::double_buffer}, segments);
  }
}

TEST_CASE("the ends of the data are copied around many segments") {
  const WithTuning tuning{tiny_segmented_tuning};
  const HostSegments segments = HostSegments::of_lengths("in the middle", std::vector(100, 9), 5000, 9001);
  check_segmented_sort({.value_bytes = 4}, segments);
  check_segmented_sort({.value_bytes = 4}, segments.scattered());
}

TEST_CASE("a segment that needs two moves is split into balanced parts") {
  const WithTuning tuning{tiny_segmented_tuning};
  for (const Spread spread : {Spread::uniform, Spread::zipf, Spread::narrow}) {
    check_segmented_sort({.spread = spread}, HostSegments::of_lengths("long", {2560, 2561, 9000}));
    check_segmented_sort({.value_bytes = 4, .spread = spread}, HostSegments::of_lengths("long", {9000}));
  }
}

TEST_CASE("short segments of one length are sorted at any alignment") {
  const WithTuning tuning{tiny_segmented_tuning};
  for (const i32 length : {2, 16, 17, 32, 33, 63, 64}) {
    for (const i32 gap : {0, 1, 127}) {
      check_segmented_sort({}, HostSegments::of_lengths("equal", std::vector(70, length), gap));
    }
  }
}

TEST_CASE("segmented sorts are stable however the keys are spread") {
  const WithTuning tuning{tiny_segmented_tuning};
  const HostSegments segments = around_limits(tiny_segmented_tuning, 2500);
  for (const Spread spread : all_spreads) {
    check_segmented_sort({.spread = spread, .where = Where::double_buffer}, segments);
    check_segmented_sort({.value_bytes = 4, .spread = spread}, segments);
    check_segmented_sort({.key = Scalar::u64, .value_bytes = 4, .spread = spread, .where = Where::in_place}, segments);
  }
}

TEST_CASE("segmented sorts take every key type, in both directions") {
  const WithTuning tuning{tiny_segmented_tuning};
  const HostSegments segments = around_limits(tiny_segmented_tuning, 900);
  bool descending = false;
  for (const Scalar key : all_key_types) {
    descending = !descending;
    for (const Spread spread : {Spread::uniform, Spread::extremes}) {
      check_segmented_sort({.key = key, .spread = spread, .options = {.descending = descending}}, segments);
    }
  }
}

TEST_CASE("segmented sorts compare only the selected bits") {
  const WithTuning tuning{tiny_segmented_tuning};
  const HostSegments segments = around_limits(tiny_segmented_tuning, 900);
  for (const auto& [begin, end] : {std::pair{0, 0}, {32, 32}, {31, 32}, {3, 9}, {5, 30}}) {
    check_segmented_sort({.options = {begin, end}}, segments);
    check_segmented_sort({.key = Scalar::f64, .options = {2 * begin, 2 * end, true}}, segments);
  }
}

TEST_CASE("segmented sorts move values of any size") {
  const WithTuning tuning{tiny_segmented_tuning};
  const HostSegments segments = around_limits(tiny_segmented_tuning, 900).scattered();
  for (const u32 bytes : {3U, 16U, 40U}) {
    for (const Where where : {Where::out_of_place, Where::in_place, Where::double_buffer}) {
      check_segmented_sort({.value_bytes = bytes, .spread = Spread::few, .where = where}, segments);
    }
  }
}

TEST_CASE("the device's own tuning sorts segments on both sides of its limits") {
  for (const SegmentedCase& test :
       {SegmentedCase{}, {Scalar::u64, 0, Spread::clusters}, {Scalar::f64, 16, Spread::zipf}}) {
    const SortShape shape{1 << 26, size_of(test.key), test.value_bytes, 8 * size_of(test.key), is_float(test.key)};
    SegmentedSortTuning usual = segmented_sort_tuning(test_device().properties(), shape);
    for (const i32 size : {1024, 1025, 4097}) check_segmented_sort(test, HostSegments::uniform(300, size));
    check_segmented_sort(test, around_limits(usual, 40'000));
    usual.most_few = 0;
    const WithTuning as_if_many{usual};
    check_segmented_sort(test, around_limits(usual, 40'000));
  }
}

TEST_CASE("the usual segmented tuning fits smaller GPUs") {
  for (const Target target : {sm_75, sm_86}) {
    const Device device = Device::simulator({.target = target});
    const Stream owner{device};
    const Buffer<u64> keys = owner.allocate<u64>(20'000);
    const Buffer<std::array<u32, 4>> values = owner.allocate<std::array<u32, 4>>(keys.size());
    const Buffer<u32> offsets = owner.allocate<u32>(100);
    CHECK_NOTHROW(
        device.prepare([&](Stream& stream) { segmented_sort_pairs(stream, keys, values, Segments{offsets}); }));
  }
}

}  // namespace
}  // namespace ptxx
