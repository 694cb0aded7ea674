#include "wrap.cuh"

#include <thrust/execution_policy.h>
#include <thrust/find.h>
#include <thrust/iterator/discard_iterator.h>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>

namespace peers {
namespace {

// Lends Thrust the scratch, which it would otherwise allocate inside the timed call. It holds one block at a time.
struct LentScratch {
  using value_type = char;
  static constexpr std::size_t capacity = 1 << 20;

  void* scratch;

  char* allocate(std::size_t bytes) const {
    if (bytes > capacity) throw std::length_error("Thrust asked for more scratch than it was lent");
    return static_cast<char*>(scratch);
  }
  void deallocate(char*, std::size_t) const {}
};

}  // namespace

Peer sum(Array in, Array out) {
  if (in.type != out.type) {
    return typed<u8, u32>(in,
                          [=](auto* from) { return CUB_PEER(DeviceReduce::Sum, from, as<u64>(out), count_of(in)); });
  }
  return typed<u8, u32, u64, float, double>(
      in, [=]<class T>(T* from) { return CUB_PEER(DeviceReduce::Sum, from, as<T>(out), count_of(in)); });
}

Peer maximum(Array in, Array out) {
  return typed<u32, float>(
      in, [=]<class T>(T* from) { return CUB_PEER(DeviceReduce::Max, from, as<T>(out), count_of(in)); });
}

Peer arg_min(Array in, Array position) {
  return typed<u32, float>(in, [=](auto* from) {
    return CUB_PEER(DeviceReduce::ArgMin, from, thrust::make_discard_iterator(), as<u64>(position), count_of(in));
  });
}

Peer arg_max(Array in, Array position) {
  return typed<u32, float>(in, [=](auto* from) {
    return CUB_PEER(DeviceReduce::ArgMax, from, thrust::make_discard_iterator(), as<u64>(position), count_of(in));
  });
}

Peer count_odd(Array in, Array count) {
  return CUB_PEER(DeviceReduce::TransformReduce, as<u32>(in), as<u64>(count), count_of(in), cuda::std::plus<u32>{},
                  IsOdd{}, u32{0});
}

Peer find(Array in, u32 value, u64& position) {
  const u32* first = as<u32>(in);
  return {{"thrust::find", LentScratch::capacity, [=, &position](void* scratch, StreamHandle stream) {
             LentScratch allocator{scratch};
             const auto policy = thrust::cuda::par_nosync(allocator).on(stream);
             position = thrust::find(policy, first, first + in.size, value) - first;
           }}};
}

Peer segmented_sum(Array in, Array offsets, Array out) {
  const int* begins = offsets_of(offsets);
  return typed<u32, u64, float>(in, [=]<class T>(T* from) {
    return CUB_PEER(DeviceSegmentedReduce::Sum, from, as<T>(out), count_of(offsets) - 1, begins, begins + 1);
  });
}

Peer segmented_sum(Array in, std::size_t length, Array out) {
  return typed<u32, float>(in, [=]<class T>(T* from) {
    return CUB_PEER(DeviceSegmentedReduce::Sum, from, as<T>(out), count_of(out), static_cast<int>(length));
  });
}

}  // namespace peers
