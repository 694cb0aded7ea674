#include "wrap.cuh"

#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

namespace peers {
namespace {

Peer either(Peer first, const Peer& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

Peer segmented_sort(Array in, Array offsets, Array out) {
  const int* begins = offsets_of(offsets);
  const int n = count_of(in);
  const int segments = count_of(offsets) - 1;
  return typed<u32, u64, float>(in, [=]<class T>(T* from) {
    constexpr int width = sizeof(T) * CHAR_BIT;
    return either(
        CUB_PEER(DeviceSegmentedSort::StableSortKeys, from, as<T>(out), n, segments, begins, begins + 1),
        CUB_PEER(DeviceSegmentedRadixSort::SortKeys, from, as<T>(out), n, segments, begins, begins + 1, 0, width));
  });
}

Peer segmented_sort_pairs(Array keys, Array values, Array offsets, Array out_keys, Array out_values) {
  const int* begins = offsets_of(offsets);
  const int n = count_of(keys);
  const int segments = count_of(offsets) - 1;
  return typed<u32, u64, float>(keys, [=]<class T>(T* from) {
    constexpr int width = sizeof(T) * CHAR_BIT;
    return either(CUB_PEER(DeviceSegmentedSort::StableSortPairs, from, as<T>(out_keys), as<u32>(values),
                           as<u32>(out_values), n, segments, begins, begins + 1),
                  CUB_PEER(DeviceSegmentedRadixSort::SortPairs, from, as<T>(out_keys), as<u32>(values),
                           as<u32>(out_values), n, segments, begins, begins + 1, 0, width));
  });
}

}  // namespace peers
