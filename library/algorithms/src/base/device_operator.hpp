// Operators inside a primitive's kernel.
#pragma once

#include <ptxx/algorithms/base/call.hpp>

#include <list>

namespace ptxx::algorithms {

struct OperatorTrace {
  // One call of `argument`. A pointer's layout is `u64`, and `memory` is what it points to.
  struct Argument {
    Layout layout;
    LaunchArgument value;
    std::optional<AnySpan> memory;
  };

  KernelIdentity identity;
  std::vector<Argument> arguments;
  // The bytes of arguments that are too large to be held in place.
  std::list<std::vector<std::byte>> large_values;
};

// An operator whose arguments have become parameters of the kernel that is being traced.
class DeviceOperator {
 public:
  DeviceOperator() = default;
  explicit DeviceOperator(const Operator& op);

  [[nodiscard]] AnyValue call(std::span<const AnyValue> values) const { return op_.invoke(values, arguments_); }
  AnyValue operator()(const AnyValue& value) const { return call({&value, 1}); }
  AnyValue operator()(const AnyValue& a, const AnyValue& b) const { return call(std::array{a, b}); }

  [[nodiscard]] Builtin builtin() const { return op_.builtin(); }
  // Refers to this object.
  [[nodiscard]] Combine combine() const { return builtin() != Builtin::none ? Combine{builtin()} : Combine{*this}; }

 private:
  Operator op_;
  Items arguments_;
};

// The type in which results of this type are accumulated, as `Accumulator`.
inline Layout accumulator_for(Layout result) {
  return result.is_scalar() && is_half(result.scalar()) ? Scalar::f32 : result;
}

// Each item converted to the layout.
Items convert_all(const Items& items, Layout layout);

}  // namespace ptxx::algorithms
