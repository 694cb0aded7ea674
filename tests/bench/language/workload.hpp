// A kernel of any length, for timing the tracer.
#pragma once

#include <ptxx/dsl.hpp>

namespace ptxx::bench {

inline constexpr u32 instructions_per_round = 21;

/// Each round mixes integer and float arithmetic, memory, variables and a branch, as real kernels do.
inline std::string long_kernel_ptx(u32 rounds) {
  const auto body = [rounds](Global<u32> numbers, Global<f32> weights, Value<u32> n) {
    const Value i = thread_index();
    Var hash = i;
    Var sum = 0.0F;
    for (u32 round = 0; round < rounds; ++round) {
      const Value number = numbers[i + round];
      hash = (hash ^ number) * 0x9e3779b9U + (number >> 7);
      const Value weight = weights[hash & 1023];
      sum = fma(weight, convert<f32>(number), sum * 0.5F);
      if_ (hash < n) {
        numbers[hash] = min(number, n - hash);
        sum -= weight;
      }
    }
    weights[i] = sum;
  };
  return kernel("long_kernel", {.block = 256}, body).ptx(sm_90);
}

}  // namespace ptxx::bench
