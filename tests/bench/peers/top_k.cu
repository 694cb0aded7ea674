#include "wrap.cuh"

#include <cub/device/device_topk.cuh>
#include <cuda/stream>

namespace peers {

Peer top_k(Array keys, Array out_keys) {
  namespace execution = cuda::execution;
  return typed<u32, u64, float>(keys, [=]<class T>(T* from) {
    return with_scratch("DeviceTopK::MaxKeys", [=](void* scratch, std::size_t& bytes, cudaStream_t stream) {
      const cuda::std::execution::env environment{
          cuda::stream_ref{stream},
          execution::require(execution::determinism::not_guaranteed, execution::output_ordering::unsorted)};
      return cub::DeviceTopK::MaxKeys(scratch, bytes, from, as<T>(out_keys), count_of(keys), count_of(out_keys),
                                      environment);
    });
  });
}

}  // namespace peers
