// A tensor map before it is encoded.
#pragma once

#include <ptxx/emit/tensor.hpp>
#include <ptxx/emit/vocabulary.hpp>

#include <array>

namespace ptxx::emit {

/// A tensor that has passed the host's checks. The driver encodes it for a GPU, and the simulator takes it as it is.
struct TensorDescription {
  static constexpr u64 valid_mark = 0x70616d2d78787470;

  u64 address = 0;
  /// In elements, innermost first. Dimensions beyond the rank have one.
  std::array<u64, max_tensor_rank> size{1, 1, 1, 1, 1};
  /// In bytes. The first is the size of an element.
  std::array<u64, max_tensor_rank> strides{};
  /// Tells a description from other bytes.
  u64 mark = valid_mark;
  std::array<u16, max_tensor_rank> box{1, 1, 1, 1, 1};
  u16 fetch_bytes = 0;
  std::array<u8, max_tensor_rank> steps{1, 1, 1, 1, 1};
  u8 rank = 0;
  Type element = Type::u8;
  Swizzle swizzle = Swizzle::none;
  bool fills_with_nan = false;

  /// How many elements a copy moves along one dimension, and how many bytes in all.
  [[nodiscard]] u32 copied(u32 dimension) const {
    return (u32{box.at(dimension)} + steps.at(dimension) - 1) / steps.at(dimension);
  }
  [[nodiscard]] u64 box_bytes() const { return strides[0] * copied(0) * copied(1) * copied(2) * copied(3) * copied(4); }
};

static_assert(sizeof(TensorDescription) <= tensor_map_bytes);

}  // namespace ptxx::emit
