// The dynamically typed parts of a call to a primitive: its stream, its host values and its operators.
#pragma once

#include <ptxx/collectives/operators.hpp>
#include <ptxx/runtime/stream.hpp>

namespace ptxx {

/// The first argument of every primitive. A `Stream` converts to it, which tells the primitive its caller's line.
struct OnStream {
  const Stream& stream;
  Location where;

  OnStream(const Stream& own, Location line = Location::current()) : stream(own), where(line) {}
};

namespace algorithms {

/// A value on the host, which must outlive the call that it is given to.
struct HostValue {
  Layout layout;
  const void* bytes;

  template <Element T>
  static HostValue of(const T& value) {
    return {layout_of<T>(), &value};
  }
};

/// What tracing a lambda alone has shown.
struct OperatorTrace;

/// One of `ops`, or a reference to a user's lambda, which must outlive this.
class Operator {
 public:
  Operator() = default;
  template <Builtin Which>
  Operator(BuiltinOperator<Which> /*op*/) : builtin_(Which) {}

  /// A function of `Value<Parameters>...`, whose result is stored as a `Result`. That may be `void`.
  template <class Result, class... Parameters, class Function>
  static Operator of(const Function& function) {
    if constexpr (builtin_of<Function> != Builtin::none) {
      return function;
    } else {
      static_assert(std::invocable<const Function&, Value<Parameters>...>,
                    "ptxx: the operator cannot be called with these elements; it takes one Value<T> for each, and must "
                    "not be mutable");
      static const std::array<Layout, sizeof...(Parameters)> parameters{layout_of<Parameters>()...};
      Operator erased;
      erased.parameters_ = parameters;
      // No cast but this takes a plain function's address too.
      erased.object_ = __builtin_bit_cast(const void*, &function);
      erased.call_ = [](const void* object, std::span<const AnyValue> values) {
        return call_typed<Result, Parameters...>(*__builtin_bit_cast(decltype(&function), object), values,
                                                 std::index_sequence_for<Parameters...>{});
      };
      return erased;
    }
  }

  [[nodiscard]] Builtin builtin() const { return builtin_; }
  /// Traces the lambda, the first time that it is asked. An operator from `ops` has an empty trace.
  [[nodiscard]] const OperatorTrace& trace(Target target) const;
  /// Traces one use. `arguments` stand for the lambda's calls of `argument`, in order.
  [[nodiscard]] AnyValue invoke(std::span<const AnyValue> values, std::span<const AnyValue> arguments) const;
  /// The same for every closure of one lambda expression.
  [[nodiscard]] const void* site() const { return reinterpret_cast<const void*>(call_); }
  /// Throws if a second trace differs from the first, as happens when the lambda changes what it captures.
  void require_repeatable(Target target, Location where) const;

 private:
  template <class Result, class... Parameters, class Function, std::size_t... Index>
  static AnyValue call_typed(const Function& function, std::span<const AnyValue> values,
                             std::index_sequence<Index...> /*all*/) {
    if constexpr (std::is_void_v<Result>) {
      function(Value<Parameters>{values[Index]}...);
      return false;
    } else {
      return Value<Result>{function(Value<Parameters>{values[Index]}...)};
    }
  }

  [[nodiscard]] std::shared_ptr<const OperatorTrace> trace_alone(Target target) const;

  Builtin builtin_ = Builtin::none;
  std::span<const Layout> parameters_;
  const void* object_ = nullptr;
  AnyValue (*call_)(const void*, std::span<const AnyValue>) = nullptr;
  mutable std::shared_ptr<const OperatorTrace> trace_;
};

/// The type in which results of type `T` are accumulated.
template <class T>
using Accumulator = std::conditional_t<std::same_as<T, f16> || std::same_as<T, bf16>, f32, T>;

/// An associative operator over the accumulator of `T`.
template <class T, class Op>
Operator accumulating(const Op& op) {
  static_assert(builtin_of<Op> == Builtin::none || is_monoid(builtin_of<Op>), "ptxx: this operator is not associative");
  static_assert(builtin_of<Op> == Builtin::none || ScalarType<T>,
                "ptxx: the operators in ops need scalars; write a lambda");
  return Operator::of<Accumulator<T>, Accumulator<T>, Accumulator<T>>(op);
}

/// The operator that a call without one uses.
using Plus = BuiltinOperator<Builtin::plus>;

/// Stands for an initial value that was left out.
struct Identity {};

/// Holds an initial value, converted to the accumulator of `T`.
template <class T>
class Initial {
 public:
  template <class Op, class Given>
  Initial(const Op& /*op*/, const Given& given) {
    if constexpr (std::same_as<Given, Identity>) {
      static_assert(builtin_of<Op> != Builtin::none,
                    "ptxx: a lambda has no known identity; pass an initial value after it");
    } else {
      value_.emplace(static_cast<Accumulator<T>>(given));
    }
  }

  operator std::optional<HostValue>() const { return value_ ? std::optional{HostValue::of(*value_)} : std::nullopt; }

 private:
  std::optional<Accumulator<T>> value_;
};

}  // namespace algorithms
}  // namespace ptxx
