#include "sort/buckets/sample.hpp"

#include <atomic>

namespace ptxx::algorithms {

u32 next_sample_seed() {
  static std::atomic<u32> calls;
  return ++calls * 0x9e3779b9U;
}

Value<u32> jittered_position(const Value<u32>& index, const Value<u32>& stretches, const Value<u32>& length,
                             const Value<u32>& seed) {
  const Value mixed = (index + seed) * 0x7feb352dU;
  const Value random = (mixed ^ mixed >> 15) * 0x846ca68bU;
  const Value stretch = ~0U / stretches;
  return mul_hi(index * stretch + mul_hi(random, stretch), length);
}

Sample::Sample(Scalar code, u32 items, const Value<u32>& wanted)
    : items_(items),
      sorter_(KeyOrder{code}, {.items = items, .stable = false}),
      size_(min(wanted + 4, sorter_.capacity()) / 4 * 4) {}

void Sample::draw(const KeyOrder& order, const DeviceView& keys, const Value<u32>& length,
                  const Value<u32>& seed) const {
  // Rows past the size read its last key again, which needs no branch and no more memory traffic.
  Items drawn;
  const Rows rows = Rows::of_block(items_, size_);
  for (u32 row = 0; row < items_; ++row) {
    drawn.push_back(keys.read(jittered_position(min(rows.position(row), size_ - 1), size_, length, seed)));
  }
  for (u32 row = 0; row < items_; ++row) { codes()[rows.position(row)] = order.encode(drawn[row]); }
  sync_block();
}

void Sample::sort() const { sorter_.sort(block::TileSort::leading(size_)); }

Sample::Stretch Sample::equal_range(const AnyValue& code) const {
  const Items ends = partition_points({false, true}, size_, [&](const AnyValue& inclusive, const Value<u32>& place) {
    const AnyValue found = at(place);
    return found < code || (inclusive && found == code);
  });
  return {ends[0], ends[1]};
}

}  // namespace ptxx::algorithms
