#include "wrap.cuh"

#include <cub/device/device_adjacent_difference.cuh>
#include <cub/device/device_for.cuh>
#include <cub/device/device_memcpy.cuh>
#include <cub/device/device_transform.cuh>

namespace peers {
namespace {

struct TripleAndIncrement {
  template <class T>
  __device__ T operator()(T x) const {
    return static_cast<T>(3 * x + 1);
  }
};

struct StoreIndex {
  u32* out;
  __device__ void operator()(int index) const { out[index] = index; }
};

__global__ void do_nothing() {}

}  // namespace

Peer empty_kernel() {
  return without_scratch("CUDA C++", [](cudaStream_t stream) { do_nothing<<<1, 32, 0, stream>>>(); });
}

Peer copy(Array in, Array out) {
  return without_scratch("cudaMemcpyAsync", [=](cudaStream_t stream) {
    check(cudaMemcpyAsync(out.data, in.data, in.bytes(), cudaMemcpyDeviceToDevice, stream));
  });
}

Peer fill(Array out, u32 value) {
  return typed<u8, u32>(out, [=]<class T>(T* to) {
    return without_scratch("DeviceTransform::Fill", [=](cudaStream_t stream) {
      check(cub::DeviceTransform::Fill(to, count_of(out), static_cast<T>(value), stream));
    });
  });
}

Peer transform(Array in, Array out) {
  return typed<u8, u32, u64, float>(in, [=]<class T>(T* from) {
    return CUB_PEER(DeviceTransform::Transform, from, as<T>(out), count_of(in), TripleAndIncrement{});
  });
}

Peer transform(Array a, Array b, Array out) {
  return typed<u32, float>(a, [=]<class T>(T* first) {
    const auto both = cuda::std::make_tuple(first, as<T>(b));
    return CUB_PEER(DeviceTransform::Transform, both, as<T>(out), count_of(a), cuda::std::plus<>{});
  });
}

Peer for_each_index(Array out) { return CUB_PEER(DeviceFor::Bulk, count_of(out), StoreIndex{as<u32>(out)}); }

Peer adjacent_difference(Array in, Array out) {
  return typed<u32, float>(in, [=]<class T>(T* from) {
    return CUB_PEER(DeviceAdjacentDifference::SubtractLeftCopy, from, as<T>(out), count_of(in), cuda::std::minus<>{});
  });
}

Peer copy_batched(Array sources, Array destinations, Array sizes) {
  const auto addresses = [](Array array) { return reinterpret_cast<void**>(as<u64>(array)); };
  return CUB_PEER(DeviceMemcpy::Batched, addresses(sources), addresses(destinations), as<u32>(sizes), count_of(sizes));
}

}  // namespace peers
