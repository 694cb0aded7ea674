#include "wrap.cuh"

#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <cub/device/device_merge.cuh>
#include <cub/device/device_merge_sort.cuh>

namespace peers {

constexpr cuda::std::less<> less;

Peer merge_sort(Array in, Array out) {
  return typed<u32, u64, float>(in, [=]<class T>(T* from) {
    return CUB_PEER(DeviceMergeSort::SortKeysCopy, from, as<T>(out), count_of(in), less);
  });
}

Peer merge_sort_pairs(Array keys, Array values, Array out_keys, Array out_values) {
  return CUB_PEER(DeviceMergeSort::SortPairsCopy, as<u32>(keys), as<u32>(values), as<u32>(out_keys),
                  as<u32>(out_values), count_of(keys), less);
}

Peer merge(Array a, Array b, Array out) {
  return typed<u32, u64>(a, [=]<class T>(T* first) {
    return CUB_PEER(DeviceMerge::MergeKeys, first, count_of(a), as<T>(b), count_of(b), as<T>(out), less);
  });
}

Peer merge_pairs(Array a_keys, Array a_values, Array b_keys, Array b_values, Array out_keys, Array out_values) {
  return CUB_PEER(DeviceMerge::MergePairs, as<u32>(a_keys), as<u32>(a_values), count_of(a_keys), as<u32>(b_keys),
                  as<u32>(b_values), count_of(b_keys), as<u32>(out_keys), as<u32>(out_values), less);
}

Peer lower_bound(Array sorted, Array queries, Array out) {
  const u32* keys = as<u32>(sorted);
  const u32* sought = as<u32>(queries);
  return typed<u32, u64>(out, [=](auto* positions) {
    return without_scratch("thrust::lower_bound", [=](cudaStream_t stream) {
      const auto policy = thrust::cuda::par_nosync.on(stream);
      thrust::lower_bound(policy, keys, keys + sorted.size, sought, sought + queries.size, positions);
    });
  });
}

Peer upper_bound(Array sorted, Array queries, Array out) {
  const u32* keys = as<u32>(sorted);
  const u32* sought = as<u32>(queries);
  return typed<u32, u64>(out, [=](auto* positions) {
    return without_scratch("thrust::upper_bound", [=](cudaStream_t stream) {
      const auto policy = thrust::cuda::par_nosync.on(stream);
      thrust::upper_bound(policy, keys, keys + sorted.size, sought, sought + queries.size, positions);
    });
  });
}

}  // namespace peers
