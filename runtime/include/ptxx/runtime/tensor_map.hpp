// Tensor maps, which tell the copy engine of sm_90 how an array of up to five dimensions is cut into boxes.
#pragma once

#include <ptxx/emit/tensor.hpp>
#include <ptxx/runtime/launch_options.hpp>
#include <ptxx/runtime/span.hpp>

#include <array>

namespace ptxx {

/// A number for each dimension, innermost first, from integers of any type.
struct Extents {
  std::array<u64, max_tensor_rank> values{};
  u32 count = 0;

  constexpr Extents() = default;
  template <std::integral... Numbers>
    requires(sizeof...(Numbers) <= max_tensor_rank)
  constexpr Extents(Numbers... numbers)
      : values{runtime::exactly<u64>(numbers, "a tensor's size, stride, box or step")...}, count(sizeof...(Numbers)) {}
};

/// What a load gives for the elements of its box that lie outside the tensor.
enum class TensorFill : u8 { zero, nan };

/// A tensor's shape, in elements.
struct TensorShape {
  /// Such as `{columns, rows}`. Unless the tensor is only read, its rows are a multiple of 16 bytes.
  Extents size{};
  /// From the second dimension on, each a multiple of 16 bytes. Left out, the tensor is dense.
  Extents strides{};
  /// What one copy covers: up to 256 in each dimension, with rows that are a multiple of 16 bytes.
  Extents box{};
  /// From the second dimension on: a copy takes only every so many, from 1 to 8. Left out, it takes all.
  Extents steps{};
  Swizzle swizzle = Swizzle::none;
  TensorFill fill = TensorFill::zero;
  /// How much L2 fetches at once: 64, 128 or 256, or 0 for no more than it must.
  u32 fetch_bytes = 128;
};

/// What the copy engine takes an element for. This matters to reductions and to `TensorFill::nan`.
struct TensorElement {
  enum class Kind : u8 { unsigned_integer, signed_integer, floating, brain_floating };

  Kind kind = Kind::unsigned_integer;
  u32 bytes = 1;
};

/// Any type of 1, 2, 4 or 8 bytes that is not a number moves as an unsigned one.
template <class T>
inline constexpr TensorElement tensor_element_of{std::same_as<T, bf16> ? TensorElement::Kind::brain_floating
                                                 : std::same_as<T, f16> || std::floating_point<T>
                                                     ? TensorElement::Kind::floating
                                                 : std::is_signed_v<T> ? TensorElement::Kind::signed_integer
                                                                       : TensorElement::Kind::unsigned_integer,
                                                 sizeof(T)};

/// A tensor map whose element and rank are known only at run time. It is a view, as a `Span` is: a launch keeps its
/// buffer for as long as the kernel needs it, and refuses one that is gone.
class AnyTensorMap {
 public:
  /// Throws a `configuration` or `length` error that says what the hardware needs instead.
  AnyTensorMap(const Device& device, const AnySpan& memory, TensorElement element, u32 rank, const TensorShape& shape,
               bool read_only = false);

  /// The span that it was made from.
  [[nodiscard]] const AnySpan& memory() const noexcept { return memory_; }
  /// What one copy moves, and so what its barrier must expect.
  [[nodiscard]] u32 box_bytes() const noexcept { return box_bytes_; }
  /// The `tensor_map_bytes` that a kernel is given. On a GPU they are a `CUtensorMap`.
  [[nodiscard]] const void* data() const noexcept { return words_.data(); }

 private:
  std::array<u64, tensor_map_bytes / sizeof(u64)> words_{};
  AnySpan memory_;
  u32 box_bytes_ = 0;
};

/// The argument for a kernel's `GlobalTensor<T, Rank>`. One of `T` also serves for `const T`.
template <class T, u32 Rank>
class TensorMap : public AnyTensorMap {
 public:
  using read_only = TensorMap<const T, Rank>;

  TensorMap(const Device& device, const Span<T>& memory, const TensorShape& shape)
      : AnyTensorMap(device, memory, tensor_element_of<std::remove_const_t<T>>, Rank, shape, std::is_const_v<T>) {}
};

}  // namespace ptxx
