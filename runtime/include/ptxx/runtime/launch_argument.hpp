// Kernel arguments and signatures, as the compiled runtime sees them.
#pragma once

#include <ptxx/runtime/launch_options.hpp>
#include <ptxx/runtime/tensor_map.hpp>

#include <array>
#include <span>

namespace ptxx {
namespace runtime {

/// As much of a parameter's type as PTX can confirm.
struct ParameterType {
  enum class Kind : u8 { unknown, pointer, signed_integer, unsigned_integer, floating, structure };

  Kind kind = Kind::unknown;
  u32 bytes = 0;
};

template <class T>
constexpr ParameterType parameter_type_of() {
  using Kind = ParameterType::Kind;
  if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
    return {Kind::pointer, sizeof(void*)};
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    return {std::is_signed_v<T> ? Kind::signed_integer : Kind::unsigned_integer, sizeof(T)};
  } else if constexpr (std::is_floating_point_v<T>) {
    return {Kind::floating, sizeof(T)};
  } else if constexpr (std::is_base_of_v<AnyTensorMap, T>) {
    return {Kind::structure, tensor_map_bytes};
  } else {
    // A 16-bit float is a struct to one compiler and a scalar to another.
    return {sizeof(T) == 2 ? Kind::unknown : Kind::structure, sizeof(T)};
  }
}

/// What the host says that a kernel's parameters are.
struct Signature {
  std::span<const ParameterType> parameters;
  /// The compiler's name for a function with the signature as its template argument; null if there is no signature.
  const char* spelling = nullptr;
};

template <class Sig>
inline constexpr std::array<ParameterType, 0> parameter_types{};
template <class... Parameters>
inline constexpr std::array<ParameterType, sizeof...(Parameters)> parameter_types<void(Parameters...)>{
    parameter_type_of<Parameters>()...};

template <class Sig>
Signature signature_of() {
  return {parameter_types<Sig>, std::is_void_v<Sig> ? nullptr : static_cast<const char*>(__PRETTY_FUNCTION__)};
}

template <class T>
concept DeviceMemory = std::is_convertible_v<const T&, AnySpan>;

template <class T>
concept PlainValue = (std::is_trivially_copyable_v<T> ||
                      (std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>)) &&
                     !std::is_array_v<T> && !DeviceMemory<T>;

}  // namespace runtime

/// One argument of an untyped launch: a span, a tensor map, or the bytes of a scalar or struct. Values of up to
/// `inline_capacity` bytes are copied; a larger one is referred to, and must outlive the launch call.
class LaunchArgument {
 public:
  /// In bytes.
  static constexpr std::size_t inline_capacity = 16;

  /// A null pointer.
  LaunchArgument() = default;
  /// A pointer to a span's memory.
  template <runtime::DeviceMemory Memory>
  LaunchArgument(const Memory& memory) noexcept {
    const AnySpan bytes = memory;
    words_[0] = bytes.address();
    owner_ = bytes.owner();
    writable_bytes_ = bytes.size_bytes();
  }
  /// A value, or a tensor map.
  template <runtime::PlainValue T>
  LaunchArgument(const T& value) noexcept : type_(runtime::parameter_type_of<T>()) {
    if constexpr (std::is_base_of_v<AnyTensorMap, T>) {
      *this = LaunchArgument{value.memory()};
      outside_ = value.data();
      type_ = runtime::parameter_type_of<T>();
    } else if constexpr (!std::is_null_pointer_v<T>) {
      hold(&value, type_.bytes);
    }
  }

  /// A value of which only the size is checked.
  static LaunchArgument from_bytes(const void* value, u32 bytes) noexcept {
    LaunchArgument argument;
    argument.type_ = {.bytes = bytes};
    argument.hold(value, bytes);
    return argument;
  }

  /// The same pointer, for a parameter through which the kernel only reads.
  [[nodiscard]] LaunchArgument read_only() const noexcept {
    LaunchArgument argument = *this;
    argument.writable_bytes_ = 0;
    return argument;
  }
  /// The memory that a kernel may write through it, where that is known.
  [[nodiscard]] std::optional<AnySpan> writable() const noexcept {
    if (writable_bytes_ == unknown) { return std::nullopt; }
    return AnySpan{words_[0], writable_bytes_, owner_};
  }

  /// The bytes that the kernel is given, their type, and the buffer that they point into.
  [[nodiscard]] const void* data() const noexcept { return outside_ != nullptr ? outside_ : words_.data(); }
  [[nodiscard]] runtime::ParameterType type() const noexcept { return type_; }
  [[nodiscard]] runtime::Owner owner() const noexcept { return owner_; }

 private:
  static constexpr u64 unknown = ~u64{0};

  void hold(const void* value, std::size_t bytes) noexcept {
    if (bytes <= inline_capacity) {
      __builtin_memcpy(words_.data(), value, bytes);
    } else {
      outside_ = value;
    }
  }

  std::array<u64, inline_capacity / sizeof(u64)> words_{};
  const void* outside_ = nullptr;
  runtime::Owner owner_;
  u64 writable_bytes_ = unknown;
  runtime::ParameterType type_ = runtime::parameter_type_of<void*>();
};

namespace runtime {

template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool>;

template <class T>
concept ReadOnlyMap = std::is_base_of_v<AnyTensorMap, T> && std::same_as<T, typename T::read_only>;

template <class Given, class Parameter>
concept MemoryFor = DeviceMemory<Given> && std::is_pointer_v<Parameter> &&
                    (std::same_as<Given, AnySpan> || std::is_convertible_v<typename Given::element_type*, Parameter>);

/// Whether a `Given` can be passed for a `Parameter` with nothing lost. Integers are judged by their values, later.
template <class Given, class Parameter>
concept ArgumentFor =
    std::same_as<Given, Parameter> || MemoryFor<Given, Parameter> || (Integer<Given> && Integer<Parameter>) ||
    std::same_as<typename Given::read_only, Parameter> || (std::same_as<Given, f32> && std::same_as<Parameter, f64>) ||
    (std::is_pointer_v<Parameter> && std::is_convertible_v<Given, Parameter>);

template <class Parameter, class Given>
LaunchArgument pass_as(const Given& given) {
  if constexpr (std::is_const_v<std::remove_pointer_t<Parameter>> || ReadOnlyMap<Parameter>) {
    return LaunchArgument{given}.read_only();
  } else if constexpr (std::same_as<Given, Parameter> || DeviceMemory<Given>) {
    return given;
  } else if constexpr (Integer<Parameter>) {
    return exactly<Parameter>(given, "an integer parameter");
  } else {
    return static_cast<Parameter>(given);
  }
}

/// Converts arguments to the parameters of `Sig`. With no signature they are passed as they are.
template <class Sig>
struct Passing {
  template <class... Given>
    requires((DeviceMemory<Given> || PlainValue<Given>) && ...)
  static std::array<LaunchArgument, sizeof...(Given)> pass(const Given&... given) {
    return {LaunchArgument{given}...};
  }
};

template <class... Parameters>
struct Passing<void(Parameters...)> {
  template <class... Given>
    requires(sizeof...(Given) == sizeof...(Parameters) && (ArgumentFor<Given, Parameters> && ...))
  static std::array<LaunchArgument, sizeof...(Given)> pass(const Given&... given) {
    return {pass_as<Parameters>(given)...};
  }
};

template <class Sig, class... Given>
concept ArgumentsMatchSignature = requires(const Given&... given) { Passing<Sig>::pass(given...); };

}  // namespace runtime
}  // namespace ptxx
