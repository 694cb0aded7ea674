// What can be asked about a loaded kernel.
#pragma once

#include <ptxx/emit/target.hpp>
#include <ptxx/runtime/kernel_ref.hpp>

namespace ptxx {
namespace runtime {

/// The driver's numbers for the attributes.
enum class AttributeCode : u8 {
  max_threads_per_block = 0,
  shared_memory_size = 1,
  const_memory_size = 2,
  local_memory_size = 3,
  num_regs = 4,
  virtual_arch = 5,
  binary_arch = 6,
  cache_mode_ca = 7,
  requires_cluster_dims = 10,
};

[[nodiscard]] int attribute_of(KernelKey kernel, const Device& device, AttributeCode code);

/// `CUfunction_attribute`, which cannot be named without cuda.h.
template <class Enum>
concept DriverAttribute = std::is_enum_v<Enum> && requires { Enum::CU_FUNC_ATTRIBUTE_NUM_REGS; };

}  // namespace runtime

/// A kernel attribute whose value is a `T`.
template <runtime::AttributeCode Code, class T>
struct KernelAttribute {
  /// The type of its value.
  using type = T;

  /// Its `CUfunction_attribute`.
  template <runtime::DriverAttribute Enum>
  constexpr operator Enum() const noexcept {
    return static_cast<Enum>(Code);
  }
  template <runtime::DriverAttribute Enum>
  friend constexpr bool operator==(KernelAttribute /*attribute*/, Enum code) noexcept {
    return static_cast<Enum>(Code) == code;
  }

  /// The attribute's value for a kernel on a device.
  template <class Sig>
  [[nodiscard]] T operator()(KernelRef<Sig> kernel, const Device& device) const {
    const int value = runtime::attribute_of(kernel.key_, device, Code);
    if constexpr (std::is_same_v<T, Target>) {
      return {value / 10, value % 10};
    } else {
      return static_cast<T>(value);
    }
  }
};

namespace attributes {

/// The largest block that the kernel can be launched with.
inline constexpr KernelAttribute<runtime::AttributeCode::max_threads_per_block, int> max_threads_per_block{};
/// Bytes of static shared memory in a block.
inline constexpr KernelAttribute<runtime::AttributeCode::shared_memory_size, std::size_t> shared_memory_size{};
/// Bytes of constant memory in its module.
inline constexpr KernelAttribute<runtime::AttributeCode::const_memory_size, std::size_t> const_memory_size{};
/// Bytes of local memory in a thread.
inline constexpr KernelAttribute<runtime::AttributeCode::local_memory_size, std::size_t> local_memory_size{};
/// Registers in a thread; 0 on the simulator.
inline constexpr KernelAttribute<runtime::AttributeCode::num_regs, int> num_regs{};
/// The `.target` of its PTX.
inline constexpr KernelAttribute<runtime::AttributeCode::virtual_arch, Target> virtual_arch{};
/// The architecture that it was compiled for.
inline constexpr KernelAttribute<runtime::AttributeCode::binary_arch, Target> binary_arch{};
/// Whether it was compiled to cache global loads in L1.
inline constexpr KernelAttribute<runtime::AttributeCode::cache_mode_ca, bool> cache_mode_ca{};
/// Whether it must be launched with a cluster size.
inline constexpr KernelAttribute<runtime::AttributeCode::requires_cluster_dims, bool> requires_cluster_dims{};

}  // namespace attributes
}  // namespace ptxx
