#include "wrap.cuh"

#include <cub/device/device_partition.cuh>
#include <cub/device/device_select.cuh>

namespace peers {
namespace {

template <u32 Remainder>
struct LeavesRemainder {
  __device__ bool operator()(u32 x) const { return x % 3 == Remainder; }
};

}  // namespace

Peer select_odd(Array in, Array out, Array count) {
  return typed<u8, u32, u64>(in, [=]<class T>(T* from) {
    return CUB_PEER(DeviceSelect::If, from, as<T>(out), as<u64>(count), count_of(in), IsOdd{});
  });
}

Peer select_flagged(Array in, Array flags, Array out, Array count) {
  return CUB_PEER(DeviceSelect::Flagged, as<u32>(in), as<u8>(flags), as<u32>(out), as<u64>(count), count_of(in));
}

Peer partition_odd(Array in, Array out, Array count) {
  return CUB_PEER(DevicePartition::If, as<u32>(in), as<u32>(out), as<u64>(count), count_of(in), IsOdd{});
}

Peer partition_three_ways(Array in, Array zeros, Array ones, Array twos, Array counts) {
  return CUB_PEER(DevicePartition::If, as<u32>(in), as<u32>(zeros), as<u32>(ones), as<u32>(twos), as<u64>(counts),
                  count_of(in), LeavesRemainder<0>{}, LeavesRemainder<1>{});
}

Peer unique(Array in, Array out, Array count) {
  return typed<u32, u64>(in, [=]<class T>(T* from) {
    return CUB_PEER(DeviceSelect::Unique, from, as<T>(out), as<u64>(count), count_of(in));
  });
}

Peer unique_by_key(Array keys, Array values, Array out_keys, Array out_values, Array count) {
  return CUB_PEER(DeviceSelect::UniqueByKey, as<u32>(keys), as<u32>(values), as<u32>(out_keys), as<u32>(out_values),
                  as<u64>(count), count_of(keys));
}

}  // namespace peers
