#include "sort/splitters.hpp"

namespace ptxx::algorithms {
namespace {

// Splitters lie with a gap after every 32, which puts the probes of one step of a search in different banks.
template <class Index>
auto with_gaps(const Index& index) {
  return index + index / warp_size;
}

}  // namespace

Splitters::Splitters(Scalar code, u32 bits) : room_(1U << bits), codes_(shared(code, with_gaps(room_))) {}

AnyPointer Splitters::at(const Value<u32>& index) const { return codes_ + with_gaps(index); }

// A search keeps a byte offset, so that a step is a load, a comparison and an addition.
Items Splitters::count_below(const Items& codes) const {
  const u32 size = codes_.element().size();
  const AnyPointer table = codes_.as<u8>() - size;
  Items offsets(codes.size(), size);
  for (u32 step = room_ / 2; step != 0; step /= 2) {
    for (std::size_t item = 0; item < codes.size(); ++item) {
      const AnyValue probe = *(table + offsets[item] + with_gaps(step - 1) * size).as(codes_.element());
      offsets[item] = select(codes[item] > probe, offsets[item] + with_gaps(step) * size, offsets[item]);
    }
  }
  const auto without_gaps = static_cast<u32>((u64{warp_size} << 32) / (u64{warp_size + 1} * size) + 1);
  for (AnyValue& offset : offsets) { offset = mul_hi(offset, without_gaps); }
  return offsets;
}

}  // namespace ptxx::algorithms
