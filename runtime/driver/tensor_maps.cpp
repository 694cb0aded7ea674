// Tensor maps in the driver's encoding.
#include "code.hpp"

#include <algorithm>
#include <bit>

namespace ptxx::runtime::driver {
namespace {

int data_type_of(emit::Type element) {
  switch (element) {
    case emit::Type::u8: return code::tensor_u8;
    case emit::Type::u16: return code::tensor_u16;
    case emit::Type::u32: return code::tensor_u32;
    case emit::Type::s32: return code::tensor_i32;
    case emit::Type::u64: return code::tensor_u64;
    case emit::Type::s64: return code::tensor_i64;
    case emit::Type::f16: return code::tensor_f16;
    case emit::Type::bf16: return code::tensor_bf16;
    case emit::Type::f32: return code::tensor_f32;
    default: return code::tensor_f64;
  }
}

}  // namespace

void encode_tensor(const emit::TensorDescription& tensor, std::span<std::byte> map) {
  constexpr std::array swizzles{code::swizzle_none, code::swizzle_32, code::swizzle_64, code::swizzle_128};
  constexpr std::array fetches{code::fetch_least, code::fetch_64, code::fetch_128, code::fetch_256};
  std::array<u32, max_tensor_rank> box{};
  std::array<u32, max_tensor_rank> steps{};
  std::ranges::copy(tensor.box, box.begin());
  std::ranges::copy(tensor.steps, steps.begin());
  alignas(tensor_map_bytes) std::array<std::byte, tensor_map_bytes> encoded{};
  api().tensor_encode(encoded.data(), data_type_of(tensor.element), tensor.rank, host_pointer(tensor.address),
                      tensor.size.data(), &tensor.strides[1], box.data(), steps.data(), code::not_interleaved,
                      swizzles.at(static_cast<std::size_t>(tensor.swizzle)),
                      fetches.at(static_cast<std::size_t>(std::bit_width(tensor.fetch_bytes / 64U))),
                      tensor.fills_with_nan ? code::fill_nan : code::fill_zero);
  std::ranges::copy(encoded, map.begin());
}

}  // namespace ptxx::runtime::driver
