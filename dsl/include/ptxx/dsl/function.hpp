// Functions that are called rather than inlined.
#pragma once

#include <ptxx/dsl/kernel.hpp>

namespace ptxx {
namespace detail {

struct FunctionDefinition;
using SharedDefinition = std::shared_ptr<const FunctionDefinition>;

SharedDefinition define_function(std::string_view name, std::optional<Layout> result, std::unique_ptr<Body> body,
                                 Location where);
Handle call_function(const SharedDefinition& definition, std::span<const Handle> arguments, Location where);
Handle function_parameter(Layout layout);
void return_from_function(std::optional<Handle> result, Location where);
void declare_pointer_result(const Address& type);
void return_pointer(const Address& result, Location where);

// How a function's parameter travels.
template <class P>
struct Passed {
  using Argument = P;
  static_assert(sizeof(P*) == 0, "ptxx: a device function's parameters must be Value<T>, Var<T> or typed pointers");
};

template <class P>
struct Passed<const P&> : Passed<P> {};

template <class P>
struct Passed<P&> : Passed<P> {
  using Argument = P;
  static_assert(sizeof(P) == 0, "ptxx: a device function cannot assign its caller's Var; return the new value");
};

template <Element T>
struct Passed<Value<T>> {
  using Argument = Value<T>;
  static Handle send(const Argument& value) { return value; }
  static Layout layout() { return layout_of<T>(); }
  static Argument from(Handle value) { return {Adopt{}, value}; }
  static Argument receive() { return from(function_parameter(layout())); }
};

template <Space Where, Element T>
struct Passed<Pointer<Where, T>> {
  using Argument = Pointer<Where, T>;
  static Handle send(const Argument& pointer) { return pointer.address().value; }
  static Layout layout() { return Where == Space::global ? Scalar::u64 : Scalar::u32; }
  static Argument from(Handle bits) { return {Adopt{}, {bits, layout_of<T>(), Where}}; }
  static Argument receive() { return from(function_parameter(layout())); }
};

template <Element T>
struct Passed<Var<T>> : Passed<Value<T>> {};

template <Space Where, Element T>
struct Passed<Var<Pointer<Where, T>>> : Passed<Pointer<Where, T>> {};

template <class Returned>
struct CallResult : std::type_identity<Value<ValueType<Returned>>> {};

template <DevicePointer Returned>
struct CallResult<Returned> : std::type_identity<typename std::remove_cvref_t<Returned>::pointer_type> {};

template <>
struct CallResult<void> : std::type_identity<void> {};

}  // namespace detail

template <class Signature>
class DeviceFunction;

/// A function that becomes a `.func`. Its body is traced once in each kernel that calls it, and may call itself.
/// `Result` is `void`, a `Value` or a typed pointer.
template <class Result, class... Ps>
class DeviceFunction<Result(Ps...)> {
 public:
  template <class Function>
  DeviceFunction(std::string_view name, Function body, Location where = Location::current())
      : definition_(detail::define_function(name, result_layout(), erased(std::move(body)), where)) {}

  Result operator()(const typename detail::Passed<Ps>::Argument&... arguments,
                    Location where = Location::current()) const {
    const std::array<detail::Handle, sizeof...(Ps)> values{detail::Passed<Ps>::send(arguments)...};
    [[maybe_unused]] const detail::Handle result = detail::call_function(definition_, values, where);
    if constexpr (!std::is_void_v<Result>) { return detail::Passed<Result>::from(result); }
  }

 private:
  static std::optional<Layout> result_layout() {
    if constexpr (std::is_void_v<Result>) {
      return std::nullopt;
    } else {
      return detail::Passed<Result>::layout();
    }
  }

  template <class Function>
  static std::unique_ptr<detail::Body> erased(Function body) {
    auto trace = [body = std::move(body)] {
      // Braces evaluate their arguments in order, which a call does not.
      std::tuple<typename detail::Passed<Ps>::Argument...> arguments{detail::Passed<Ps>::receive()...};
      if constexpr (std::is_void_v<Result>) {
        std::apply(body, arguments);
      } else if constexpr (DevicePointer<Result>) {
        detail::declare_pointer_result(detail::Passed<Result>::from({}).address());
        detail::return_pointer(Result{std::apply(body, arguments), {}}.address(), {});
      } else {
        detail::return_from_function(detail::evaluate(std::apply(body, arguments)), {});
      }
    };
    return std::make_unique<detail::BodyOf<decltype(trace)>>(std::move(trace));
  }

  detail::SharedDefinition definition_;
};

namespace detail {

template <class Returned, class... Ps>
DeviceFunction<typename CallResult<Returned>::type(Ps...)> function_for(Returned (*)(Ps...));

}  // namespace detail

/// Marks a lambda or function over `Value`s and pointers, so that calling the result traces a call.
template <class Function>
auto device_function(std::string_view name, Function body, Location where = Location::current()) {
  return decltype(detail::function_for(detail::as_function(body))){name, std::move(body), where};
}

/// Leaves a `device_function` that gives nothing.
inline void return_(Location where = Location::current()) { detail::return_from_function(std::nullopt, where); }

/// Leaves a `device_function` with this result.
template <Operand X>
  requires detail::ByReference<X>
void return_(X&& result, Location where = Location::current()) {
  detail::return_from_function(detail::evaluate(std::forward<X>(result)), where);
}

template <DevicePointer P>
void return_(const P& result, Location where = Location::current()) {
  detail::return_pointer(result.address(), where);
}

template <ScalarType X>
void return_(X result, Location where = Location::current()) {
  detail::return_from_function(detail::evaluate(result), where);
}

}  // namespace ptxx
