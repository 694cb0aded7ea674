// Keys alone that have few possible codes, which a sort counts instead of moving them.
#include "sort_case.hpp"

namespace ptxx {
namespace {

constexpr std::array all_placements{Placement::out_of_place, Placement::in_place, Placement::double_buffer};

// About `values` different keys from `lowest` on, `step` apart. If they are skewed, lower ones are more frequent.
KeyBits dense_keys(std::size_t count, u64 lowest, u64 values, u64 step, bool are_skewed) {
  Random random{count + lowest};
  KeyBits keys(count);
  for (u64& key : keys) key = lowest + step * random.below(are_skewed ? 1 + random.below(values) : values);
  return keys;
}

TEST_CASE("buckets of few possible codes are sorted anywhere in the keys' range") {
  SortTuning many_buckets = tiny_tuning(SortStrategy::two_levels);
  many_buckets.fan_out = 8;
  const WithTuning tuning{many_buckets};
  constexpr u64 values = 200;
  for (const bool are_skewed : {false, true}) {
    for (const u64 lowest : {u64{0}, (u64{1} << 32) - values / 2, 0 - values}) {
      const KeyBits keys = dense_keys(6000, lowest, values, 1, are_skewed);
      check_sort({.key = Scalar::u64, .keys = keys});
      check_sort({.key = Scalar::i32, .options = {.descending = true}, .keys = keys});
    }
    for (const Placement placement : all_placements) {
      const KeyBits keys = dense_keys(9000, 1000, 100, 3, are_skewed);
      check_sort({.placement = placement, .key_offset = 1, .keys = keys});
      check_sort({.key = Scalar::u16, .placement = placement, .cut_to = 8000, .keys = keys});
    }
  }
}

TEST_CASE("keys that the sample misses are sorted with the counted ones") {
  const WithTuning tuning{tiny_tuning(SortStrategy::two_levels)};
  KeyBits keys = dense_keys(6000, 5000, 120, 1, false);
  keys[17] = 0;
  keys[1001] = 4999;
  keys[2002] = 5120;
  keys[5999] = ~u32{0};
  check_sort({.keys = keys});
}

TEST_CASE("keys of one byte are sorted by their counts") {
  for (const Spread spread : all_spreads) check_sort({Scalar::u8, 0, spread, 10'001});
  for (const Placement placement : all_placements) {
    check_sort({Scalar::i8, 0, Spread::zipf, 12'345, {.descending = true}, placement, 3});
    for (const i64 cut : {0, 1025}) check_sort({Scalar::u8, 0, Spread::few, 10'000, {}, placement, 0, 0, cut});
  }
  check_sort({Scalar::boolean, 0, Spread::uniform, 10'000});
}

}  // namespace
}  // namespace ptxx
