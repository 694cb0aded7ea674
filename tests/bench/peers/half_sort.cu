#include "half_sort.hpp"
#include "wrap.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cub/device/device_radix_sort.cuh>

namespace peers {
namespace {

template <class Make>
Peer with_halves(HalfFormat format, Array in, Array out, Make make) {
  const auto as_halves = [&]<class Half>(Half) {
    return make(reinterpret_cast<Half*>(as<u16>(in)), reinterpret_cast<Half*>(as<u16>(out)));
  };
  return format == HalfFormat::f16 ? as_halves(__half{}) : as_halves(__nv_bfloat16{});
}

int end_bit(Bits bits) { return bits.end != 0 ? bits.end : 16; }

}  // namespace

Peer radix_sort_halves(HalfFormat format, Array in, Array out, Bits bits) {
  return with_halves(format, in, out, [=]<class Half>(Half* from, Half* to) {
    return CUB_PEER(DeviceRadixSort::SortKeys, from, to, count_of(in), bits.begin, end_bit(bits));
  });
}

Peer radix_sort_half_pairs(HalfFormat format, Array keys, Array values, Array out_keys, Array out_values, Bits bits) {
  return with_halves(format, keys, out_keys, [=]<class Half>(Half* from, Half* to) {
    return CUB_PEER(DeviceRadixSort::SortPairs, from, to, as<u32>(values), as<u32>(out_values), count_of(keys),
                    bits.begin, end_bit(bits));
  });
}

}  // namespace peers
