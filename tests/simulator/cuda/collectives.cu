// CUB's warp and block algorithms. Each kernel is one block that takes 512 words to at most 512.
#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

constexpr int threads = 128;
constexpr int items = 4;
using Items = unsigned[items];

template <class Algorithm>
__device__ Algorithm shared() {
  __shared__ typename Algorithm::TempStorage storage;
  return Algorithm{storage};
}

template <class Change>
__device__ void change_tile(const unsigned* in, unsigned* out, Change change) {
  Items values;
  shared<cub::BlockLoad<unsigned, threads, items, cub::BLOCK_LOAD_WARP_TRANSPOSE>>().Load(in, values);
  change(values);
  shared<cub::BlockStore<unsigned, threads, items, cub::BLOCK_STORE_TRANSPOSE>>().Store(out, values);
}

template <cub::BlockScanAlgorithm Algorithm>
__device__ void scan(const unsigned* in, unsigned* out) {
  change_tile(in, out, [](Items& values) {
    shared<cub::BlockScan<unsigned, threads, Algorithm>>().InclusiveSum(values, values);
  });
}

template <cub::BlockReduceAlgorithm Algorithm>
__device__ void reduce(const unsigned* in, unsigned* out) {
  Items values;
  cub::LoadDirectBlockedVectorized(threadIdx.x, const_cast<unsigned*>(in), values);
  const unsigned sum = shared<cub::BlockReduce<unsigned, threads, Algorithm>>().Sum(values);
  if (threadIdx.x == 0) { out[0] = sum; }
}

template <cub::BlockHistogramAlgorithm Algorithm>
__device__ void histogram(const unsigned* in, unsigned* out) {
  __shared__ unsigned bins[threads];
  unsigned char samples[items];
  for (int item = 0; item < items; ++item) { samples[item] = in[threadIdx.x * items + item] % threads; }
  shared<cub::BlockHistogram<unsigned char, threads, items, threads, Algorithm>>().Histogram(samples, bins);
  __syncthreads();
  out[threadIdx.x] = bins[threadIdx.x];
}

extern "C" {
__global__ void scan_by_warps(const unsigned* in, unsigned* out) { scan<cub::BLOCK_SCAN_WARP_SCANS>(in, out); }
__global__ void scan_by_raking(const unsigned* in, unsigned* out) { scan<cub::BLOCK_SCAN_RAKING>(in, out); }
__global__ void sum_by_warps(const unsigned* in, unsigned* out) { reduce<cub::BLOCK_REDUCE_WARP_REDUCTIONS>(in, out); }
__global__ void sum_by_raking(const unsigned* in, unsigned* out) { reduce<cub::BLOCK_REDUCE_RAKING>(in, out); }
__global__ void count_by_atomics(const unsigned* in, unsigned* out) { histogram<cub::BLOCK_HISTO_ATOMIC>(in, out); }
__global__ void count_by_sorting(const unsigned* in, unsigned* out) { histogram<cub::BLOCK_HISTO_SORT>(in, out); }

__global__ void radix_sort(const unsigned* in, unsigned* out) {
  change_tile(in, out, [](Items& values) { shared<cub::BlockRadixSort<unsigned, threads, items>>().Sort(values); });
}

__global__ void merge_sort(const unsigned* in, unsigned* out) {
  change_tile(in, out, [](Items& values) {
    shared<cub::BlockMergeSort<unsigned, threads, items>>().Sort(values, [](unsigned a, unsigned b) { return a < b; });
  });
}

// Logical warps of seven lanes go through shared memory, and those of eight through shuffles.
__global__ void scan_seven_lanes(const unsigned* in, unsigned* out) {
  if (threadIdx.x < 7) { shared<cub::WarpScan<unsigned, 7>>().InclusiveSum(in[threadIdx.x], out[threadIdx.x]); }
}

__global__ void sum_eight_lanes(const unsigned* in, unsigned* out) {
  if (threadIdx.x >= 8) { return; }
  const double sum = shared<cub::WarpReduce<double, 8>>().Sum(static_cast<double>(in[threadIdx.x]));
  if (threadIdx.x == 0) { out[0] = static_cast<unsigned>(static_cast<unsigned long long>(sum)); }
}
}
