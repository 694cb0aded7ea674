#include "wrap.cuh"

#include <thrust/execution_policy.h>
#include <thrust/gather.h>
#include <thrust/scatter.h>
#include <cub/device/device_for.cuh>

namespace peers {
namespace {

template <class T>
struct AddAtIndex {
  const T* values;
  const u32* indices;
  T* out;
  __device__ void operator()(int i) const { atomicAdd(out + indices[i], values[i]); }
};

}  // namespace

Peer gather(Array source, Array indices, Array out) {
  const u32* first = as<u32>(indices);
  return typed<u8, u32, u64>(source, [=]<class T>(T* from) {
    return without_scratch("thrust::gather", [=](cudaStream_t stream) {
      thrust::gather(thrust::cuda::par_nosync.on(stream), first, first + indices.size, from, as<T>(out));
    });
  });
}

Peer scatter(Array values, Array indices, Array out) {
  return typed<u8, u32, u64>(values, [=]<class T>(T* from) {
    return without_scratch("thrust::scatter", [=](cudaStream_t stream) {
      thrust::scatter(thrust::cuda::par_nosync.on(stream), from, from + values.size, as<u32>(indices), as<T>(out));
    });
  });
}

Peer scatter_add(Array values, Array indices, Array out) {
  return typed<u32, float>(values, [=]<class T>(T* from) {
    const AddAtIndex<T> add{from, as<u32>(indices), as<T>(out)};
    return CUB_PEER(DeviceFor::Bulk, count_of(values), add);
  });
}

}  // namespace peers
