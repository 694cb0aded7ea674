// Turns a call of CUB or Thrust into a Peer.
#pragma once

#include "peers.hpp"

#include <cuda_runtime.h>
#include <climits>
#include <source_location>
#include <stdexcept>

namespace peers {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

[[noreturn]] inline void refuse_type(const std::source_location& caller) {
  throw std::invalid_argument(std::string(caller.function_name()) + " is not compiled for these types");
}

/// The array's elements, which must be `T`s.
template <class T>
T* as(Array array, const std::source_location& caller = std::source_location::current()) {
  if (array.type != Type::of<T>()) refuse_type(caller);
  return static_cast<T*>(array.data);
}

/// The array's length as 32 bits, for which CUB has its fastest kernels.
inline int count_of(Array array) {
  if (array.size > INT_MAX) throw std::invalid_argument("this peer takes fewer than 2^31 elements");
  return static_cast<int>(array.size);
}

/// Segment offsets as `int`, the type that CUB is tuned for.
inline const int* offsets_of(Array offsets) { return reinterpret_cast<const int*>(as<u32>(offsets)); }

/// `make(elements)` for whichever of `Types` the array holds.
template <class... Types, class Make>
Peer typed(Array array, Make make, const std::source_location& caller = std::source_location::current()) {
  Peer peer;
  ((array.type == Type::of<Types>() ? void(peer = make(as<Types>(array))) : void()), ...);
  if (peer.empty()) refuse_type(caller);
  return peer;
}

/// Wraps `call(scratch, scratch_bytes, stream)`, which only sets `scratch_bytes` when `scratch` is null.
template <class TwoPhaseCall>
Peer with_scratch(const char* name, TwoPhaseCall call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes, nullptr));
  return {{name, bytes, [=](void* scratch, StreamHandle stream) mutable { check(call(scratch, bytes, stream)); }}};
}

/// Wraps `function(scratch, scratch_bytes, arguments..., stream)`, the shape of nearly all of CUB.
#define CUB_PEER(function, ...)                                                         \
  with_scratch(#function, [=](void* scratch, std::size_t& bytes, cudaStream_t stream) { \
    return cub::function(scratch, bytes, __VA_ARGS__, stream);                          \
  })

/// Wraps `call(stream)`.
template <class Launch>
Peer without_scratch(const char* name, Launch call) {
  return {{name, 0, [=](void*, StreamHandle stream) {
             call(stream);
             check(cudaGetLastError());
           }}};
}

struct IsOdd {
  template <class T>
  __device__ bool operator()(T x) const {
    return (x & 1) != 0;
  }
};

}  // namespace peers
