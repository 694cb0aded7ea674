// Spans to and from DLPack tensors, which PyTorch, CuPy and JAX exchange. Only this header needs DLPack's.
#pragma once

#include <ptxx/dsl/types/scalar.hpp>
#include <ptxx/runtime/stream.hpp>

#include <dlpack/dlpack.h>

namespace ptxx {
namespace dlpack {

/// `kDLBool`, which DLPack names only from version 0.8.
inline constexpr u8 bool_code = 6;

constexpr DLDataType type_of(Scalar scalar) {
  const auto bits = static_cast<u8>(8 * size_of(scalar));
  if (scalar == Scalar::boolean) { return {bool_code, bits, 1}; }
  if (scalar == Scalar::bf16) { return {kDLBfloat, bits, 1}; }
  if (is_float(scalar)) { return {kDLFloat, bits, 1}; }
  return {static_cast<u8>(is_signed(scalar) ? kDLInt : kDLUInt), bits, 1};
}

/// The scalar type that it stands for, if any.
constexpr std::optional<Scalar> scalar_for(DLDataType type) {
  for (u8 index = 0; index <= static_cast<u8>(Scalar::f64); ++index) {
    const DLDataType own = type_of(Scalar{index});
    if (own.code == type.code && own.bits == type.bits && type.lanes == 1) { return Scalar{index}; }
  }
  return std::nullopt;
}

/// A simulator's memory is not the host's, so it counts as an extension device.
inline DLDevice place_of(const Device& device) {
  return {device.is_simulator() ? kDLExtDev : kDLCUDA, device.ordinal().value_or(0)};
}

inline std::string describe(DLDataType type) {
  if (const std::optional<Scalar> scalar = scalar_for(type)) { return std::string{name_of(*scalar)}; }
  return "DLPack type " + std::to_string(type.code) + " (" + std::to_string(type.lanes) + " x " +
         std::to_string(type.bits) + " bits)";
}

inline std::string describe(DLDevice place) {
  if (place.device_type == kDLCPU) { return "the CPU"; }
  if (place.device_type == kDLExtDev) { return "a simulator"; }
  if (place.device_type == kDLCUDA) { return "GPU " + std::to_string(place.device_id); }
  return "DLPack device type " + std::to_string(place.device_type);
}

inline std::string describe(std::span<const i64> numbers) {
  std::string text;
  for (const i64 number : numbers) { text.append(text.empty() ? "" : ", ").append(std::to_string(number)); }
  return text.insert(0, 1, '(') + ")";
}

inline void require_reachable(DLDevice place, const Device& device) {
  const DLDevice own = place_of(device);
  if (place.device_type == own.device_type && place.device_id == own.device_id) { return; }
  if (place.device_type == kDLCUDAHost || (place.device_type == kDLCUDAManaged && !device.is_simulator())) { return; }
  throw Error(ErrorKind::device, "from_dlpack: the tensor is on " + describe(place) + " but the stream is on " +
                                     describe(own) + "; move the tensor there");
}

/// The bytes of a tensor of this shape. Throws, naming `call`, if there can be no such tensor.
inline u64 bytes_in(std::span<const i64> shape, Scalar element, const std::string& call) {
  i64 bytes = size_of(element);
  bool empty = false;
  for (const i64 extent : shape) {
    empty = empty || extent == 0;
    if (extent < 0 || (extent != 0 && __builtin_mul_overflow(bytes, extent, &bytes))) {
      throw Error(ErrorKind::length, call + ": no tensor can have the shape " + describe(shape));
    }
  }
  return empty ? 0 : static_cast<u64>(bytes);
}

inline void require_row_major(std::span<const i64> shape, std::span<const i64> strides) {
  i64 expected = 1;
  for (std::size_t axis = strides.size(); axis-- > 0; expected *= shape[axis]) {
    // Frameworks give any stride to an axis that is never stepped along.
    if (shape[axis] == 1 || strides[axis] == expected) { continue; }
    throw Error(ErrorKind::configuration, "from_dlpack: a tensor of shape " + describe(shape) + " with strides " +
                                              describe(strides) + " is not contiguous; make a contiguous copy of it");
  }
}

inline AnySpan memory_of(const DLTensor& tensor, Scalar element, const Device& device) {
  if (scalar_for(tensor.dtype) != element) {
    throw Error(ErrorKind::type, "from_dlpack: the tensor holds " + describe(tensor.dtype) + ", not " +
                                     describe(type_of(element)) + "; convert it, or ask for its own type");
  }
  require_reachable(tensor.device, device);
  if (tensor.ndim < 0 || (tensor.ndim > 0 && tensor.shape == nullptr)) {
    throw Error(ErrorKind::length,
                "from_dlpack: the tensor claims " + std::to_string(tensor.ndim) + " dimensions, but has no such shape");
  }
  const std::span<const i64> shape{tensor.shape, static_cast<std::size_t>(tensor.ndim)};
  const u64 bytes = bytes_in(shape, element, "from_dlpack");
  if (bytes == 0) { return {}; }
  if (tensor.strides != nullptr) { require_row_major(shape, {tensor.strides, shape.size()}); }
  const u64 base = reinterpret_cast<u64>(tensor.data);
  const u64 address = base + tensor.byte_offset;
  if (base == 0 || address < base || address + bytes < address || address % size_of(element) != 0) {
    throw Error(ErrorKind::configuration, "from_dlpack: the address " + std::to_string(base) + " and the byte_offset " +
                                              std::to_string(tensor.byte_offset) + " do not lead to aligned " +
                                              describe(tensor.dtype) + " elements; make a copy of the tensor");
  }
  return {address, bytes};
}

/// What an exported tensor keeps. The stream outlives the owner, so that freeing the memory follows that stream's work.
template <class Owner>
struct Export {
  Stream stream;
  Owner owner;
  std::vector<i64> shape;
  std::vector<i64> strides;
  DLManagedTensor managed{};
};

struct CallDeleter {
  void operator()(DLManagedTensor* tensor) const noexcept {
    if (tensor->deleter != nullptr) { tensor->deleter(tensor); }
  }
};

}  // namespace dlpack

/// Owns a DLPack tensor. `release()` it to whoever is to call its deleter.
using ManagedTensor = std::unique_ptr<DLManagedTensor, dlpack::CallDeleter>;

/// Whether the tensor's elements are `T`s.
template <ScalarType T>
[[nodiscard]] constexpr bool holds(const DLTensor& tensor) {
  return dlpack::scalar_for(tensor.dtype) == scalar_of<T>;
}

/// A view of a tensor's elements. Throws unless they are `T`s, in row-major order with no gaps, that `stream` can
/// reach.
template <class T>
  requires ScalarType<std::remove_const_t<T>>
[[nodiscard]] Span<T> from_dlpack(const Stream& stream, const DLTensor& tensor) {
  return Span<T>{dlpack::memory_of(tensor, scalar_of<std::remove_const_t<T>>, stream.device())};
}

/// A row-major tensor that views a `Span`, or owns a `Buffer` or a `PinnedBuffer` that is moved into it. With no
/// `shape` it has one dimension. A borrowed `stream` must outlive it.
template <class Memory, ScalarType T = typename Memory::element_type>
  requires std::derived_from<Memory, Span<T>>
[[nodiscard]] ManagedTensor to_dlpack(const Stream& stream, Memory memory, std::vector<i64> shape = {}) {
  static_assert(!std::is_const_v<T>, "ptxx: a DLPack tensor can be written to, so it needs mutable elements");
  stream.require_usable(memory, "to_dlpack");
  if (shape.empty()) { shape.push_back(static_cast<i64>(memory.size())); }
  if (dlpack::bytes_in(shape, scalar_of<T>, "to_dlpack") != memory.size_bytes()) {
    throw Error(ErrorKind::length, "to_dlpack: " + std::to_string(memory.size()) + " elements do not have the shape " +
                                       dlpack::describe(shape));
  }
  std::vector<i64> strides(shape.size(), 1);
  for (std::size_t axis = shape.size() - 1; axis > 0; --axis) { strides[axis - 1] = strides[axis] * shape[axis]; }

  using Export = dlpack::Export<Memory>;
  auto* const kept = new Export{stream, std::move(memory), std::move(shape), std::move(strides)};
  const bool pinned = std::same_as<Memory, PinnedBuffer<T>>;
  kept->managed = {.dl_tensor = {.data = kept->owner.data(),
                                 .device = pinned ? DLDevice{kDLCUDAHost, 0} : dlpack::place_of(stream.device()),
                                 .ndim = static_cast<int>(kept->shape.size()),
                                 .dtype = dlpack::type_of(scalar_of<T>),
                                 .shape = kept->shape.data(),
                                 .strides = kept->strides.data(),
                                 .byte_offset = 0},
                   .manager_ctx = kept,
                   .deleter = [](DLManagedTensor* self) { delete static_cast<Export*>(self->manager_ctx); }};
  return ManagedTensor{&kept->managed};
}

}  // namespace ptxx
