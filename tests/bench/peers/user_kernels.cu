#include "user_kernels.hpp"

#include "wrap.cuh"

#include <cooperative_groups.h>

namespace peers {
namespace {

__global__ void __launch_bounds__(tile_side* tile_side)
    multiply_kernel(const float* a, const float* b, float* out, u32 side) {
  __shared__ float from_a[tile_side * tile_side];
  __shared__ float from_b[tile_side * tile_side];
  const u32 x = threadIdx.x;
  const u32 y = threadIdx.y;
  const u32 row = blockIdx.y * tile_side + y;
  const u32 column = blockIdx.x * tile_side + x;
  float sum = 0;
  for (u32 start = 0; start < side; start += tile_side) {
    from_a[y * tile_side + x] = a[row * side + start + x];
    from_b[y * tile_side + x] = b[(start + y) * side + column];
    __syncthreads();
#pragma unroll
    for (u32 k = 0; k < tile_side; ++k) sum = fmaf(from_a[y * tile_side + k], from_b[k * tile_side + x], sum);
    __syncthreads();
  }
  out[row * side + column] = sum;
}

__global__ void __launch_bounds__(256) barriers_kernel(u32* out, u32 barriers) {
  u32 passed = 0;
  for (u32 i = 0; i < barriers; ++i) {
    cooperative_groups::this_grid().sync();
    ++passed;
  }
  if (threadIdx.x == 0) out[blockIdx.x] = passed;
}

}  // namespace

Peer multiply_matrices(Array a, Array b, Array out, int side) {
  return without_scratch("CUDA C++", [=](cudaStream_t stream) {
    const dim3 grid(side / tile_side, side / tile_side);
    multiply_kernel<<<grid, dim3(tile_side, tile_side), 0, stream>>>(as<float>(a), as<float>(b), as<float>(out), side);
  });
}

Peer grid_barriers(Array out, int barriers) {
  return without_scratch("CUDA C++", [=](cudaStream_t stream) {
    u32* counts = as<u32>(out);
    u32 count = barriers;
    void* arguments[] = {&counts, &count};
    check(cudaLaunchCooperativeKernel(barriers_kernel, count_of(out), 256, arguments, 0, stream));
  });
}

}  // namespace peers
