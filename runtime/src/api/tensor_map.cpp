// The hardware's rules for tensor maps, which the driver enforces without saying which one was broken.
#include "api/access.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ptxx {
namespace {

using emit::TensorDescription;

constexpr u64 tensor_unit_bytes = 16;
constexpr u64 max_tensor_size = u64{1} << 32;
constexpr u64 max_tensor_stride = (u64{1} << 40) - tensor_unit_bytes;
constexpr u64 max_box_size = 256;
constexpr u64 max_box_step = 8;

template <class... Values>
[[noreturn]] void refuse_tensor(fmt::format_string<Values...> reason, Values&&... values) {
  throw Error(ErrorKind::configuration, "TensorMap: " + fmt::format(reason, std::forward<Values>(values)...));
}

emit::Type tensor_type_of(TensorElement element) {
  using Kind = TensorElement::Kind;
  using enum emit::Type;
  const bool floating = element.kind == Kind::floating;
  const bool with_sign = element.kind == Kind::signed_integer;
  switch (element.bytes) {
    case 1: return u8;
    case 2: return element.kind == Kind::brain_floating ? bf16 : floating ? f16 : u16;
    case 4: return floating ? f32 : with_sign ? s32 : u32;
    case 8: return floating ? f64 : with_sign ? s64 : u64;
    default: refuse_tensor("an element has 1, 2, 4 or 8 bytes, not {}; make its parts a dimension", element.bytes);
  }
}

void require_counts(u32 rank, const TensorShape& shape) {
  if (rank == 0 || rank > max_tensor_rank) { refuse_tensor("a tensor has 1 to 5 dimensions, not {}", rank); }
  if (shape.size.count != rank || shape.box.count != rank) {
    refuse_tensor(".size has {} numbers and .box has {}; give each one for each of the {} dimensions", shape.size.count,
                  shape.box.count, rank);
  }
  for (const u32 count : {shape.strides.count, shape.steps.count}) {
    if (count != 0 && count != rank - 1) {
      refuse_tensor(".strides and .steps start at the second dimension, so they have {} numbers, not {}", rank - 1,
                    count);
    }
  }
}

u64 within(std::string_view member, const Extents& numbers, u32 index, u64 most) {
  const u64 number = numbers.values.at(index);
  if (number == 0 || number > most) { refuse_tensor("{}[{}] is {}; it must be 1 to {}", member, index, number, most); }
  return number;
}

u64 stride_bytes(const TensorShape& shape, const TensorDescription& tensor, u32 dimension) {
  const bool dense = shape.strides.count == 0;
  const u64 count = dense ? tensor.size.at(dimension - 1) : shape.strides.values.at(dimension - 1);
  const u64 unit = tensor.strides.at(dense ? dimension - 1 : 0);
  if (count > max_tensor_stride / unit) {
    refuse_tensor("the stride of dimension {} is {} times {} bytes; it must be under 2^40", dimension, count, unit);
  }
  const u64 bytes = count * unit;
  if (bytes % tensor_unit_bytes != 0) {
    refuse_tensor("the stride of dimension {} is {} bytes, which is no multiple of 16; pad the rows, and give .strides",
                  dimension, bytes);
  }
  if (bytes < tensor.size[0] * tensor.strides[0]) {
    refuse_tensor("the stride of dimension {} is {} elements, but a row has {}; the innermost dimension comes first",
                  dimension, count, tensor.size[0]);
  }
  return bytes;
}

void require_box_fits(const TensorDescription& tensor, const DeviceProperties& device) {
  const u64 row = tensor.box[0] * tensor.strides[0];
  if (row % tensor_unit_bytes != 0) {
    refuse_tensor("a row of the box has {} bytes, which is no multiple of 16; widen .box[0]", row);
  }
  if (tensor.swizzle != Swizzle::none && row != swizzle_bytes(tensor.swizzle)) {
    refuse_tensor("this swizzle needs rows of {} bytes, but the box's have {}; make .box[0] {}",
                  swizzle_bytes(tensor.swizzle), row, swizzle_bytes(tensor.swizzle) / tensor.strides[0]);
  }
  if (tensor.box_bytes() > device.shared_bytes_per_block) {
    refuse_tensor("a box of {} bytes does not fit in a block's {} of shared memory", tensor.box_bytes(),
                  device.shared_bytes_per_block);
  }
}

void require_inside_memory(const TensorDescription& tensor, const AnySpan& memory) {
  if (memory.address() % tensor_unit_bytes != 0) {
    refuse_tensor("the memory starts {} bytes past a multiple of 16; start it earlier, and offset the coordinates",
                  memory.address() % tensor_unit_bytes);
  }
  // Exact below 2^53 bytes, and it cannot overflow.
  auto reach = static_cast<double>(tensor.strides[0]);
  for (u32 dimension = 0; dimension < tensor.rank; ++dimension) {
    reach += static_cast<double>(tensor.size.at(dimension) - 1) * static_cast<double>(tensor.strides.at(dimension));
  }
  if (reach > static_cast<double>(memory.size_bytes())) {
    throw Error(ErrorKind::length, fmt::format("TensorMap: the tensor reaches over {:.0f} bytes, but its memory has {}",
                                               reach, memory.size_bytes()));
  }
}

// The driver accepts any row, but the hardware clips a store only at whole pieces.
void require_whole_pieces(const TensorDescription& tensor) {
  const u64 unit = tensor_unit_bytes / tensor.strides[0];
  if (tensor.size[0] % unit == 0) { return; }
  refuse_tensor(
      "a store writes 16 bytes at a time, and would overwrite what follows a row of {} elements; make "
      ".size[0] {} if that is padding, or the elements const if the tensor is only read",
      tensor.size[0], (tensor.size[0] / unit + 1) * unit);
}

TensorDescription describe_tensor(u64 address, TensorElement element, u32 rank, const TensorShape& shape) {
  require_counts(rank, shape);
  if (std::ranges::count(std::array{0U, 64U, 128U, 256U}, shape.fetch_bytes) == 0) {
    refuse_tensor(".fetch_bytes is {}; it must be 0, 64, 128 or 256", shape.fetch_bytes);
  }
  TensorDescription tensor{.address = address,
                           .strides = {element.bytes},
                           .fetch_bytes = static_cast<u16>(shape.fetch_bytes),
                           .rank = static_cast<u8>(rank),
                           .element = tensor_type_of(element),
                           .swizzle = shape.swizzle,
                           .fills_with_nan = shape.fill == TensorFill::nan};
  if (tensor.fills_with_nan && emit::kind_of(tensor.element) != emit::TypeKind::floating) {
    refuse_tensor("TensorFill::nan needs floating-point elements");
  }
  for (u32 dimension = 0; dimension < rank; ++dimension) {
    tensor.size.at(dimension) = within(".size", shape.size, dimension, max_tensor_size);
    tensor.box.at(dimension) = static_cast<u16>(within(".box", shape.box, dimension, max_box_size));
    if (dimension == 0) { continue; }
    tensor.strides.at(dimension) = stride_bytes(shape, tensor, dimension);
    if (shape.steps.count != 0) {
      tensor.steps.at(dimension) = static_cast<u8>(within(".steps", shape.steps, dimension - 1, max_box_step));
    }
  }
  return tensor;
}

}  // namespace

AnyTensorMap::AnyTensorMap(const Device& device, const AnySpan& memory, TensorElement element, u32 rank,
                           const TensorShape& shape, bool read_only)
    : memory_(memory) {
  if (device.compute_capability() < sm_90) {
    refuse_tensor("tensor maps need sm_90 or later, and {} is {}", device.name(), device.compute_capability().name());
  }
  const TensorDescription tensor = describe_tensor(memory.address(), element, rank, shape);
  require_box_fits(tensor, device.properties());
  require_inside_memory(tensor, memory);
  if (!read_only) { require_whole_pieces(tensor); }
  box_bytes_ = static_cast<u32>(tensor.box_bytes());
  runtime::Access::state(device)->backend().encode(tensor, std::as_writable_bytes(std::span{words_}));
}

}  // namespace ptxx
