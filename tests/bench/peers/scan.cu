#include "wrap.cuh"

#include <cub/device/device_scan.cuh>

namespace peers {

Peer inclusive_sum(Array in, Array out) {
  return typed<u8, u32, u64, float, double>(
      in, [=]<class T>(T* from) { return CUB_PEER(DeviceScan::InclusiveSum, from, as<T>(out), count_of(in)); });
}

Peer exclusive_sum(Array in, Array out) {
  return typed<u8, u32, u64, float, double>(
      in, [=]<class T>(T* from) { return CUB_PEER(DeviceScan::ExclusiveSum, from, as<T>(out), count_of(in)); });
}

Peer inclusive_sum_by_key(Array keys, Array values, Array out) {
  return typed<u32, float>(values, [=]<class T>(T* from) {
    return CUB_PEER(DeviceScan::InclusiveSumByKey, as<u32>(keys), from, as<T>(out), count_of(keys),
                    cuda::std::equal_to<>{});
  });
}

}  // namespace peers
