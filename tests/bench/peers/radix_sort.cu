#include "wrap.cuh"

#include <cub/device/device_radix_sort.cuh>

namespace peers {
namespace {

int end_bit(Bits bits, Array keys) { return bits.end != 0 ? bits.end : static_cast<int>(keys.type.bytes * CHAR_BIT); }

}  // namespace

Peer radix_sort(Array in, Array out, Bits bits) {
  const int end = end_bit(bits, in);
  if (in.size > INT_MAX)
    return CUB_PEER(DeviceRadixSort::SortKeys, as<u32>(in), as<u32>(out), in.size, bits.begin, end);
  return typed<u8, u16, u32, u64, float, double>(in, [=]<class T>(T* from) {
    return CUB_PEER(DeviceRadixSort::SortKeys, from, as<T>(out), count_of(in), bits.begin, end);
  });
}

Peer radix_sort_descending(Array in, Array out, Bits bits) {
  return CUB_PEER(DeviceRadixSort::SortKeysDescending, as<u32>(in), as<u32>(out), count_of(in), bits.begin,
                  end_bit(bits, in));
}

Peer radix_sort_pairs(Array keys, Array values, Array out_keys, Array out_values, Bits bits) {
  const auto carrying = [=]<class Value>(Value* from_values) {
    return [=]<class Key>(Key* from_keys) {
      return CUB_PEER(DeviceRadixSort::SortPairs, from_keys, as<Key>(out_keys), from_values, as<Value>(out_values),
                      count_of(keys), bits.begin, end_bit(bits, keys));
    };
  };
  if (values.type == Type::of<u64>()) return typed<u32, u64>(keys, carrying(as<u64>(values)));
  return typed<u16, u32, u64, float>(keys, carrying(as<u32>(values)));
}

}  // namespace peers
