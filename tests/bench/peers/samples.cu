#include "samples.hpp"

#include "wrap.cuh"

namespace peers::samples {
namespace {

unsigned parts_for(u64 count, u64 part) { return static_cast<unsigned>((count + part - 1) / part); }

__global__ void __launch_bounds__(256) saxpy_kernel(float a, const float* x, float* y, u64 n) {
  const u64 i = u64{blockIdx.x} * 256 + threadIdx.x;
  if (i < n) y[i] = fmaf(a, x[i], y[i]);
}

constexpr u32 tile_side = 32;
constexpr u32 tile_rows_at_once = 8;

__global__ void __launch_bounds__(256) transpose_kernel(const float* in, float* out, u32 rows, u32 columns) {
  __shared__ float tile[tile_side][tile_side + 1];
  const u32 x = threadIdx.x;
  const u32 left = blockIdx.x * tile_side;
  const u32 top = blockIdx.y * tile_side;
#pragma unroll
  for (u32 step = 0; step < tile_side; step += tile_rows_at_once) {
    const u32 y = threadIdx.y + step;
    if (top + y < rows && left + x < columns) tile[y][x] = in[u64{top + y} * columns + (left + x)];
  }
  __syncthreads();
#pragma unroll
  for (u32 step = 0; step < tile_side; step += tile_rows_at_once) {
    const u32 y = threadIdx.y + step;
    if (left + y < columns && top + x < rows) out[u64{left + y} * rows + (top + x)] = tile[x][y];
  }
}

constexpr u32 strip_width = 128;
constexpr u32 strip_height = 8;

__global__ void __launch_bounds__(strip_width)
    diffuse_kernel(const float* __restrict__ in, float* __restrict__ out, u32 width, u32 height, float rate) {
  const u32 x = blockIdx.x * strip_width + threadIdx.x;
  const u32 top = blockIdx.y * strip_height;
  if (x >= width) return;
  const u32 left = max(x, 1u) - 1;
  const u32 right = min(x + 1, width - 1);
  const auto row = [&](u32 y) { return in + u64{min(y, height - 1)} * width; };
  float above = row(max(top, 1u) - 1)[x];
  float centre = row(top)[x];
#pragma unroll
  for (u32 step = 0; step < strip_height; ++step) {
    const u32 y = top + step;
    const float below = row(y + 1)[x];
    const float around = (above + below) + (row(y)[left] + row(y)[right]);
    if (y < height) out[u64{y} * width + x] = fmaf(rate, fmaf(-4.0f, centre, around), centre);
    above = centre;
    centre = below;
  }
}

constexpr u32 bodies_a_tile = 256;

// rsqrtf under -ftz=true.
__device__ float fast_rsqrt(float x) {
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

template <int min_blocks>
__global__ void __launch_bounds__(bodies_a_tile, min_blocks)
    accelerate_kernel(const float4* bodies, float3* out, u32 n) {
  __shared__ float4 tile[bodies_a_tile];
  const u32 index = blockIdx.x * bodies_a_tile + threadIdx.x;
  const float4 own = bodies[min(index, n - 1)];
  float3 sum{};
  for (u32 first = 0; first < n; first += bodies_a_tile) {
    const u32 source = first + threadIdx.x;
    tile[threadIdx.x] = source < n ? bodies[source] : float4{};
    __syncthreads();
    for (u32 i = 0; i < bodies_a_tile; ++i) {
      const float4 other = tile[i];
      const float dx = other.x - own.x;
      const float dy = other.y - own.y;
      const float dz = other.z - own.z;
      const float closeness = fast_rsqrt(fmaf(dx, dx, fmaf(dy, dy, fmaf(dz, dz, 0.01f))));
      const float pull = (other.w * closeness) * (closeness * closeness);
      sum = {fmaf(dx, pull, sum.x), fmaf(dy, pull, sum.y), fmaf(dz, pull, sum.z)};
    }
    __syncthreads();
  }
  if (index < n) out[index] = sum;
}

template <u32 lanes>
__global__ void __launch_bounds__(256)
    sparse_kernel(const u32* offsets, const u32* columns, const float* values, const float* x, float* y, u32 rows) {
  const u32 row = blockIdx.x * (256 / lanes) + threadIdx.x / lanes;
  const u32 lane = threadIdx.x % lanes;
  if (row >= rows) return;
  float sum = 0;
  for (u32 entry = offsets[row] + lane, end = offsets[row + 1]; entry < end; entry += lanes) {
    sum = fmaf(values[entry], x[columns[entry]], sum);
  }
  for (u32 distance = lanes / 2; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0u, sum, distance, lanes);
  if (lane == 0) y[row] = sum;
}

__global__ void __launch_bounds__(128)
    mandelbrot_kernel(u32* counts, u32 width, u32 height, float left, float top, float step) {
  const u32 column = blockIdx.x * 8 + threadIdx.x;
  const u32 row = blockIdx.y * 16 + threadIdx.y;
  if (column >= width || row >= height) return;
  const float real = fmaf(static_cast<float>(column), step, left);
  const float imaginary = fmaf(static_cast<float>(row), step, top);
  float x = 0;
  float y = 0;
  u32 count = 0;
  while (count < 256 && fmaf(x, x, y * y) < 4.0f) {
    const float next = fmaf(x, x, fmaf(-y, y, real));
    y = fmaf(x + x, y, imaginary);
    x = next;
    ++count;
  }
  counts[u64{row} * width + column] = count;
}

}  // namespace

Peer saxpy(float a, Array x, Array y) {
  return without_scratch("CUDA C++", [=](cudaStream_t stream) {
    saxpy_kernel<<<parts_for(x.size, 256), 256, 0, stream>>>(a, as<float>(x), as<float>(y), x.size);
  });
}

Peer transpose(Array in, Array out, u32 rows, u32 columns) {
  return without_scratch("CUDA C++", [=](cudaStream_t stream) {
    const dim3 grid(parts_for(columns, tile_side), parts_for(rows, tile_side));
    transpose_kernel<<<grid, dim3(tile_side, tile_rows_at_once), 0, stream>>>(as<float>(in), as<float>(out), rows,
                                                                              columns);
  });
}

Peer diffuse(Array in, Array out, u32 width, u32 height, float rate) {
  return without_scratch("CUDA C++", [=](cudaStream_t stream) {
    const dim3 grid(parts_for(width, strip_width), parts_for(height, strip_height));
    diffuse_kernel<<<grid, strip_width, 0, stream>>>(as<float>(in), as<float>(out), width, height, rate);
  });
}

Peer accelerate(Array bodies, Array out) {
  const int n = count_of(bodies) / 4;
  const auto call_of = [=](auto kernel) {
    const auto launch = [=](cudaStream_t stream) {
      kernel<<<parts_for(n, bodies_a_tile), bodies_a_tile, 0, stream>>>(static_cast<float4*>(bodies.data),
                                                                        static_cast<float3*>(out.data), n);
    };
    return without_scratch("CUDA C++", launch).front();
  };
  return {call_of(accelerate_kernel<4>), call_of(accelerate_kernel<8>)};
}

Peer sparse_multiply(Array offsets, Array columns, Array values, Array x, Array y, u32 lanes) {
  if (lanes != 4 && lanes != 32) throw std::invalid_argument("sparse_multiply is compiled for 4 or 32 lanes");
  const auto kernel = lanes == 4 ? sparse_kernel<4> : sparse_kernel<32>;
  return without_scratch("CUDA C++", [=](cudaStream_t stream) {
    kernel<<<parts_for(y.size * lanes, 256), 256, 0, stream>>>(as<u32>(offsets), as<u32>(columns), as<float>(values),
                                                               as<float>(x), as<float>(y), count_of(y));
  });
}

Peer mandelbrot(Array counts, u32 width, u32 height, float left, float top, float step) {
  return without_scratch("CUDA C++", [=](cudaStream_t stream) {
    const dim3 grid(parts_for(width, 8), parts_for(height, 16));
    mandelbrot_kernel<<<grid, dim3(8, 16), 0, stream>>>(as<u32>(counts), width, height, left, top, step);
  });
}

}  // namespace peers::samples
