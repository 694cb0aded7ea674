// Sorts that only a large GPU can hold. Their keys are computed from positions, so the device can check the results.
#include <ptxx/algorithms/base/argument.hpp>
#include <ptxx/algorithms/reduce/reduce.hpp>
#include <ptxx/algorithms/segmented_sort/segmented_sort.hpp>

#include "sort_case.hpp"

namespace ptxx {
namespace {

constexpr std::array<u64, 4> huge_lengths{(u64{1} << 31) - 3, (u64{1} << 31) + 5, (u64{1} << 32) - 3,
                                          (u64{1} << 32) + 5};

void require_huge_memory() {
  if (test_device().is_simulator() || test_device().free_memory() < u64{48} << 30) SKIP("needs a GPU with 48 GiB free");
}

Value<u64> scrambled(const Value<u64>& number) {
  const Value product = number * 0x9e3779b97f4a7c15;
  return (product ^ product >> 29) * 0xbf58476d1ce4e5b9;
}

template <class Key>
constexpr auto key_at = [](Value<u64> position) { return convert<Key>(scrambled(position) >> (64 - 8 * sizeof(Key))); };

// The keys ascend, and have the sum of hashes that they had.
template <class Key>
void check_huge_keys(u64 count) {
  CAPTURE(sizeof(Key), count);
  const Stream stream{test_device()};
  const auto in = mapped(counting<u64>(count), key_at<Key>);
  const Buffer<Key> out = stream.allocate<Key>(count);
  radix_sort(stream, in, out);
  const auto descents = mapped(counting<u64>(count - 1), [&](Value<u64> index) {
    const Global<Key> keys = argument(out.span());
    return convert<u32>(keys[index] > keys[index + 1]);
  });
  CHECK(reduce(stream, descents) == 0);
  const auto hash = [](Value<Key> key) { return scrambled(convert<u64>(key)); };
  CHECK(reduce(stream, mapped(out, hash)) == reduce(stream, mapped(in, hash)));
}

// Each value is a position in its own segment, with that position's key, and the pairs ascend strictly. That is true
// only of the stable order. Without a segment length, the sort is flat.
template <class Key, class Position>
void check_huge_pairs(u64 count, std::optional<u64> segment_length = {}) {
  CAPTURE(sizeof(Key), count);
  const Stream stream{test_device()};
  const auto in = mapped(counting<u64>(count), key_at<Key>);
  const Buffer<Key> out = stream.allocate<Key>(count);
  const Buffer<Position> origins = stream.allocate<Position>(count);
  if (segment_length) {
    segmented_sort_pairs(stream, in, counting<Position>(count), Segments::uniform(*segment_length), out, origins);
  } else {
    radix_sort_pairs(stream, in, counting<Position>(count), out, origins);
  }
  const auto faults = mapped(counting<u64>(count), [&](Value<u64> index) {
    const Global<Key> keys = argument(out.span());
    const Global<Position> values = argument(origins.span());
    const Value<u64> length = argument(segment_length.value_or(count));
    const Value key = keys[index];
    const Value origin = convert<u64>(values[index]);
    const Value ascends =
        index % length == 0 || keys[index - 1] < key || (keys[index - 1] == key && values[index - 1] < origin);
    return convert<u32>(!ascends || key != key_at<Key>(origin) || origin / length != index / length);
  });
  CHECK(reduce(stream, faults) == 0);
}

TEST_CASE("sorts of about 2^31 and 2^32 elements lose nothing", "[.alone]") {
  require_huge_memory();
  for (const u64 count : huge_lengths) {
    check_huge_keys<u32>(count);
    check_huge_pairs<u8, u64>(count);
  }
  check_huge_keys<u64>(huge_lengths[1]);
  check_huge_pairs<u32, u32>(huge_lengths[1]);
}

TEST_CASE("sorts are right on both sides of the switch from two levels to digits", "[.alone]") {
  require_huge_memory();
  const DeviceProperties& device = test_device().properties();
  for (const u64 fewer : {1U, 0U}) {
    check_huge_keys<u32>(first_length_by_digits(device, {}) - fewer);
    check_huge_keys<u64>(first_length_by_digits(device, {.key_bytes = 8, .bits = 64}) - fewer);
    check_huge_pairs<u32, u32>(first_length_by_digits(device, {.value_bytes = 4}) - fewer);
  }
}

TEST_CASE("segmented sorts reach beyond 2^31 and 2^32 elements", "[.alone]") {
  require_huge_memory();
  check_huge_pairs<u32, u32>(huge_lengths[1], huge_lengths[1] - 2);
  for (const u64 length : {13U, 200U, 5000U}) check_huge_pairs<u8, u64>(huge_lengths[3], length);
}

}  // namespace
}  // namespace ptxx
