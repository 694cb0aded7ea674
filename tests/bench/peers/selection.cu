#include "selection.hpp"
#include "wrap.cuh"

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_partition.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_select.cuh>

namespace peers {
namespace {

struct ByKey {
  __device__ bool operator()(const Triple& triple) const { return IsOdd{}(triple.key); }
  __device__ bool operator()(const Triple& a, const Triple& b) const { return a.key < b.key; }
};

Triple* triples(Array words) { return reinterpret_cast<Triple*>(as<u32>(words)); }

__global__ void reverse_rest(u32* data, const u64* chosen, u32 size) {
  const auto first = static_cast<u32>(*chosen);
  for (u32 i = blockIdx.x * blockDim.x + threadIdx.x; i < (size - first) / 2; i += gridDim.x * blockDim.x) {
    cuda::std::swap(data[first + i], data[size - 1 - i]);
  }
}

}  // namespace

Peer stable_partition_odd(Array in, Array out, Array count) {
  constexpr int threads = 512;
  constexpr int most_blocks = 4096;
  const Call partition = partition_odd(in, out, count).front();
  const int blocks = std::min(count_of(in) / (2 * threads) + 1, most_blocks);
  return {{partition.name + " and a reversal", partition.scratch_bytes, [=](void* scratch, StreamHandle stream) {
             partition.run(scratch, stream);
             reverse_rest<<<blocks, threads, 0, stream>>>(as<u32>(out), as<u64>(count), count_of(in));
           }}};
}

Peer partition_flagged(Array in, Array flags, Array out, Array count) {
  return CUB_PEER(DevicePartition::Flagged, as<u32>(in), as<u8>(flags), as<u32>(out), as<u64>(count), count_of(in));
}

Peer select_odd_triples(Array in, Array out, Array count) {
  return CUB_PEER(DeviceSelect::If, triples(in), triples(out), as<u64>(count), count_of(in) / 3, ByKey{});
}

Peer merge_sort_triples(Array in, Array out) {
  return CUB_PEER(DeviceMergeSort::SortKeysCopy, triples(in), triples(out), count_of(in) / 3, ByKey{});
}

Peer repeated_runs(Array in, Array out_offsets, Array out_lengths, Array count) {
  return CUB_PEER(DeviceRunLengthEncode::NonTrivialRuns, as<u32>(in), as<u32>(out_offsets), as<u32>(out_lengths),
                  as<u64>(count), count_of(in));
}

}  // namespace peers
