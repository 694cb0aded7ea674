// What may stand in an expression.
#pragma once

#include <ptxx/dsl/values/handle.hpp>

#include <utility>

namespace ptxx {

/// A `Value`, a `Var`, an element in memory, or an expression over those.
template <class X>
concept DeviceOperand = std::is_base_of_v<detail::DeviceObject, std::remove_cvref_t<X>>;

/// A host value that becomes a constant: a scalar, or an array, tuple or aggregate.
template <class T>
concept HostOperand = !std::same_as<T, Location> && Element<T> && !requires { requires !Describe<T>::is_constant; };

/// A device operand, or a host value.
template <class X>
concept Operand = DeviceOperand<X> || HostOperand<std::remove_cvref_t<X>>;

/// Operands of which at least one is on the device.
template <class... Xs>
concept DeviceOperands = (DeviceOperand<Xs> || ...) && (Operand<Xs> && ...);

/// A `Pointer` or a `Var` of one.
template <class P>
concept DevicePointer = requires { typename std::remove_cvref_t<P>::pointer_type; };

namespace detail {

// What may be a condition. A pointer holds unless it is null.
template <class X>
concept Testable = Operand<X> || DevicePointer<X>;

// Host scalars are taken by value, since a lambda need not capture a `constexpr` local to copy it, but must to refer to
// it. So each function that users give them to has an overload for them, and one for all else.
template <class X>
concept ByReference = !ScalarType<std::remove_cvref_t<X>>;

template <class X>
struct OperandTraits {
  using value_type = X;
  static constexpr OperandType operand_type = plain_type_of<X>(true);
  static constexpr Form form = Form::value;
};

template <DeviceOperand X>
struct OperandTraits<X> {
  using value_type = typename X::value_type;
  static constexpr OperandType operand_type = X::operand_type;
  static constexpr Form form = X::form;
};

template <class X>
inline constexpr OperandType type_of = OperandTraits<std::remove_cvref_t<X>>::operand_type;

template <class X>
inline constexpr Form form_of = OperandTraits<std::remove_cvref_t<X>>::form;

// What may be used only where it is written. `return x;` makes a named one look like a temporary, so copying one does
// not compile, and converting one checks that nothing has changed since it was made.
struct Temporary {
  static constexpr Form form = Form::temporary;
  u32 made_at = current_position();
};

template <class X>
constexpr bool check_not_named() {
  static_assert(form_of<X> != Form::temporary || !std::is_lvalue_reference_v<X>,
                "ptxx: an expression that reads memory or a Var cannot be kept under a name, since it would be read "
                "late; write `Value x = ...` rather than `auto x = ...`");
  return true;
}

namespace plain {

// The operand as a node of a tree. A node has `evaluate()`, `position()` and `needs_guard`, and holds no reference.
template <Operand X>
auto hold(X&& operand) {
  if constexpr (DeviceOperand<X>) {
    static_assert(check_not_named<X>());
    return operand.held();
  } else {
    return host_value(layout_of<std::remove_cvref_t<X>>(), &operand);
  }
}

template <Operand X>
Handle evaluate(X&& operand) {
  return hold(std::forward<X>(operand)).evaluate();
}

template <Testable X>
Handle tested(X&& condition) {
  if constexpr (DevicePointer<X>) {
    return is_not_null(condition.address());
  } else {
    return evaluate(std::forward<X>(condition));
  }
}

}  // namespace plain

// A parameter that takes whatever `if` would.
struct Tested {
  Handle value;

  template <ScalarType X>
  Tested(X condition) : value(evaluate(condition)) {}

  template <Testable X>
    requires ByReference<X>
  Tested(X&& condition) : value(tested(std::forward<X>(condition))) {}
};

}  // namespace detail

/// The type of an operand's value: `T` for `Value<T>`, and `Dynamic` for `AnyValue`.
template <Operand X>
using ValueType = typename detail::OperandTraits<std::remove_cvref_t<X>>::value_type;

namespace detail {

template <class T, class X>
constexpr bool check_store() {
  constexpr bool both_aggregates =
      type_of<X>.category == Category::aggregate && plain_type_of<T>().category == Category::aggregate;
  constexpr bool differ = both_aggregates && !std::same_as<T, ValueType<X>>;
  constexpr Refusal refusal = differ ? Refusal::different_types : store_rule(type_of<X>, plain_type_of<T>());
  return Allowed<refusal>::value;
}

template <class X, class T>
concept PointerFor = std::is_pointer_v<T> && (std::is_null_pointer_v<X> || requires(const X& pointer) {
                       pointer.address();
                       requires std::is_convertible_v<typename X::element_type*, T>;
                     });

// What may be stored as a `T`, as far as overloading can tell.
template <class X, class T>
concept SourceFor = Operand<X> || PointerFor<std::remove_cvref_t<X>, T>;

template <class T, SourceFor<T> X>
Handle value_to_store(X&& source, [[maybe_unused]] Location where = {}) {
  if constexpr (Operand<X>) {
    static_assert(check_store<T, X>());
    return evaluate(std::forward<X>(source));
  } else if constexpr (std::is_null_pointer_v<std::remove_cvref_t<X>>) {
    return zeroed(Scalar::u64);
  } else {
    return generic_address(source.address(), where);
  }
}

}  // namespace detail
}  // namespace ptxx
