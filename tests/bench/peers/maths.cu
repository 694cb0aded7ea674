#include "maths.hpp"

#include "wrap.cuh"

namespace peers {
namespace {

#define PEERS_SUMS_KERNEL(function)                                      \
  __global__ void __launch_bounds__(256) function##_sums(float* out) {   \
    const u32 index = blockIdx.x * 256 + threadIdx.x;                    \
    float x = fmaf(static_cast<float>(index), 0x1p-20f, 0.25f);          \
    float sum = 0;                                                       \
    _Pragma("unroll 8") for (int call = 0; call < maths_calls; ++call) { \
      sum += function##f(x);                                             \
      x += maths_step;                                                   \
    }                                                                    \
    out[index] = sum;                                                    \
  }
PEERS_MATHS_FUNCTIONS(PEERS_SUMS_KERNEL)

}  // namespace

Peer maths_sums(std::string_view function, Array out) {
  void (*kernel)(float*) = nullptr;
#define PEERS_CHOOSE(name) kernel = function == #name ? name##_sums : kernel;
  PEERS_MATHS_FUNCTIONS(PEERS_CHOOSE)
  return without_scratch("CUDA C++",
                         [=](cudaStream_t stream) { kernel<<<count_of(out) / 256, 256, 0, stream>>>(as<float>(out)); });
}

}  // namespace peers
