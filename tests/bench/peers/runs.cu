#include "wrap.cuh"

#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <cub/device/device_copy.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>

namespace peers {
namespace {

struct Repeated {
  __host__ __device__ thrust::constant_iterator<u32> operator()(u32 value) const { return {value}; }
};

struct AddressIn {
  u32* base;
  __host__ __device__ u32* operator()(u32 offset) const { return base + offset; }
};

}  // namespace

Peer run_length_encode(Array in, Array out_values, Array out_lengths, Array count) {
  return typed<u32, u64>(out_lengths, [=](auto* lengths) {
    return CUB_PEER(DeviceRunLengthEncode::Encode, as<u32>(in), as<u32>(out_values), lengths, as<u64>(count),
                    count_of(in));
  });
}

Peer run_length_decode(Array values, Array lengths, Array out) {
  const int runs = count_of(values);
  const auto find_starts = [=](u32* starts, void* scratch, std::size_t& bytes, cudaStream_t stream) {
    check(cub::DeviceScan::ExclusiveSum(scratch, bytes, as<u32>(lengths), starts, runs, stream));
  };
  const auto repeat_values = [=](u32* starts, void* scratch, std::size_t& bytes, cudaStream_t stream) {
    check(cub::DeviceCopy::Batched(scratch, bytes, thrust::make_transform_iterator(as<u32>(values), Repeated{}),
                                   thrust::make_transform_iterator(starts, AddressIn{as<u32>(out)}), as<u32>(lengths),
                                   runs, stream));
  };
  std::size_t scan_bytes = 0;
  std::size_t copy_bytes = 0;
  find_starts(nullptr, nullptr, scan_bytes, nullptr);
  repeat_values(nullptr, nullptr, copy_bytes, nullptr);
  const std::size_t total = lengths.bytes() + std::max(scan_bytes, copy_bytes);
  return {{"DeviceCopy::Batched", total, [=](void* scratch, StreamHandle stream) mutable {
             u32* starts = static_cast<u32*>(scratch);
             find_starts(starts, starts + runs, scan_bytes, stream);
             repeat_values(starts, starts + runs, copy_bytes, stream);
           }}};
}

Peer sum_by_key(Array keys, Array values, Array out_keys, Array out_values, Array count) {
  return typed<u32, float>(values, [=]<class T>(T* from) {
    return CUB_PEER(DeviceReduce::ReduceByKey, as<u32>(keys), as<u32>(out_keys), from, as<T>(out_values),
                    as<u64>(count), cuda::std::plus<>{}, count_of(keys));
  });
}

}  // namespace peers
