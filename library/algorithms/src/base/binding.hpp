// How each parameter of a kernel function gets its value from the host.
#pragma once

#include <bit>
#include <memory_resource>

#include "base/device_view.hpp"

namespace ptxx::algorithms {

// What one launch consists of: all that determines the kernel's text, and the arguments that do not.
struct Bound {
  Target target;
  Hasher text;
  std::pmr::vector<LaunchArgument> arguments;
  std::pmr::vector<Operator> lambdas;

  // Layouts are never freed, so an address identifies one.
  void fix(Layout layout) { text.add(std::bit_cast<u64>(layout)); }
};

// `Binding<P>` has the `Host` type that a parameter of type `P` is given as. `bind` records a host value, and `declare`
// makes the parameter from it while the kernel is traced; they handle the same kernel parameters in the same order.
// This general form is for numbers, enumerations, layouts and tuning structs, which are fixed in the kernel's text.
template <class P>
struct Binding {
  static_assert(std::has_unique_object_representations_v<P>,
                "a value that is hashed must have no padding and no floats");
  using Host = P;

  static void bind(Bound& bound, const P& value) { bound.text.add_bytes(&value, sizeof value); }
  static P declare(const P& value) { return value; }
};

template <ScalarType T>
struct Binding<Value<T>> {
  using Host = T;

  static void bind(Bound& bound, T value) { bound.arguments.emplace_back(value); }
  static Value<T> declare(T /*value*/) { return parameter(layout_of<T>()); }
};

template <>
struct Binding<AnyValue> {
  using Host = HostValue;

  static void bind(Bound& bound, HostValue value) {
    bound.fix(value.layout);
    bound.arguments.push_back(LaunchArgument::from_bytes(value.bytes, value.layout.size()));
  }
  static AnyValue declare(HostValue value) { return parameter(value.layout); }
};

template <class T>
struct Binding<Global<T>> {
  using Host = Span<T>;

  static void bind(Bound& bound, const Span<T>& memory) { bound.arguments.emplace_back(memory); }
  static Global<T> declare(const Span<T>& /*memory*/) { return pointer_parameter(layout_of<T>()); }
};

// The view must be plain memory.
template <>
struct Binding<AnyPointer> {
  using Host = View;

  static void bind(Bound& bound, const View& view) {
    bound.fix(view.element);
    bound.arguments.emplace_back(view.memory);
  }
  static AnyPointer declare(const View& view) { return pointer_parameter(view.element); }
};

template <>
struct Binding<DeviceOperator> {
  using Host = Operator;

  static void bind(Bound& bound, const Operator& op);
  static DeviceOperator declare(const Operator& op) { return DeviceOperator{op}; }
};

template <>
struct Binding<DeviceView> {
  using Host = View;

  static void bind(Bound& bound, const View& view);
  static DeviceView declare(const View& view) { return DeviceView{view}; }
};

template <>
struct Binding<TiledView> {
  using Host = View;

  static void bind(Bound& bound, const View& view) {
    bound.text.add(view.is_aligned() ? 1 : 0);
    Binding<DeviceView>::bind(bound, view);
  }
  static TiledView declare(const View& view) { return TiledView{view}; }
};

// Whether there is a value is fixed in the text.
template <class P>
struct Binding<std::optional<P>> {
  using Host = std::optional<typename Binding<P>::Host>;

  static void bind(Bound& bound, const Host& value) {
    bound.text.add(value ? 1 : 0);
    if (value) { Binding<P>::bind(bound, *value); }
  }
  static std::optional<P> declare(const Host& value) {
    return value ? std::optional<P>{Binding<P>::declare(*value)} : std::nullopt;
  }
};

template <class P>
using BindingOf = Binding<std::remove_cvref_t<P>>;

}  // namespace ptxx::algorithms
