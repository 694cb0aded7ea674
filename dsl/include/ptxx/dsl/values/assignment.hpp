// Assignment, compound assignment, increment and decrement, for variables and for memory.
#pragma once

#include <ptxx/dsl/values/expression.hpp>

namespace ptxx::detail {

// An operator cannot have a default argument, so its right side converts to this, which learns the line.
template <class T>
struct Stored {
  Handle value;
  Location where;

  template <ScalarType X>
  Stored(X number, Location line = Location::current()) : value(value_to_store<T>(number)), where(line) {}

  template <SourceFor<T> X>
    requires ByReference<X>
  Stored(X&& operand, Location line = Location::current())
      : value(value_to_store<T>(std::forward<X>(operand))), where(line) {}

  template <class... Xs>
    requires MembersFor<T, Xs...>
  Stored(Xs&&... members) : value(assembled<T>(std::index_sequence_for<Xs...>{}, std::forward<Xs>(members)...)) {}
};

// The same for the right side of `op=`.
template <class T, Operation Which>
struct Update {
  Handle value;
  Location where;

  template <ScalarType X>
  Update(X number, Location line = Location::current()) : value(checked(number)), where(line) {}

  template <Operand X>
    requires ByReference<X>
  Update(X&& operand, Location line = Location::current()) : value(checked(std::forward<X>(operand))), where(line) {}

 private:
  template <class X>
  static Handle checked(X&& operand) {
    constexpr OperandType target = plain_type_of<T>();
    constexpr Typing typing = operation_rule(Which, target, update_operand(Which, target, type_of<X>));
    static_assert(Allowed<typing.refusal>::value);
    static_assert(Allowed<store_rule(typing.result, target)>::value);
    return evaluate(std::forward<X>(operand));
  }
};

template <class Target>
constexpr bool check_not_const() {
  static_assert(!std::is_const_v<std::remove_reference_t<Target>>,
                "ptxx: this Var is const; capture it by reference, with [&]");
  return true;
}

// Returns the value from before. A target's `place()` has `evaluate()` and `write(value, where)`, with any index
// already evaluated.
template <class Target>
Value<ValueType<Target>> update_place(Operation operation, Target&& target, Handle value, Location where) {
  static_assert(form_of<Target> != Form::value, "ptxx: a Value cannot be assigned; declare it as Var");
  Handle before;
  if constexpr (form_of<Target> != Form::value) {
    static_assert(check_not_const<Target>() && check_not_named<Target>());
    const auto place = target.place();
    before = place.evaluate();
    place.write(updated(operation, before, value, where), where);
  }
  return {Adopt{}, before};
}

template <class Target>
using UpdateResult = std::conditional_t<form_of<Target> == Form::variable, Target, void>;

#define PTXX_UPDATE(function, which)                                                                  \
  template <DeviceOperand Target>                                                                     \
  UpdateResult<Target> function(Target&& target, Update<ValueType<Target>, Operation::which> right) { \
    update_place(Operation::which, std::forward<Target>(target), right.value, right.where);           \
    return static_cast<UpdateResult<Target>>(target);                                                 \
  }
#define PTXX_STEP(function, which)                                                        \
  template <DeviceOperand Target>                                                         \
  UpdateResult<Target> function(Target&& target) {                                        \
    update_place(Operation::which, std::forward<Target>(target), evaluate(1), {});        \
    return static_cast<UpdateResult<Target>>(target);                                     \
  }                                                                                       \
  template <DeviceOperand Target>                                                         \
  Value<ValueType<Target>> function(Target&& target, int) {                               \
    return update_place(Operation::which, std::forward<Target>(target), evaluate(1), {}); \
  }
// NOLINTBEGIN(bugprone-use-after-move): forwarding only tells a named target from a temporary
PTXX_UPDATE(operator+=, add)
PTXX_UPDATE(operator-=, subtract)
PTXX_UPDATE(operator*=, multiply)
PTXX_UPDATE(operator/=, divide)
PTXX_UPDATE(operator%=, remainder)
PTXX_UPDATE(operator&=, bit_and)
PTXX_UPDATE(operator|=, bit_or)
PTXX_UPDATE(operator^=, bit_xor)
PTXX_UPDATE(operator<<=, shift_left)
PTXX_UPDATE(operator>>=, shift_right)
PTXX_STEP(operator++, add)
PTXX_STEP(operator--, subtract)
// NOLINTEND(bugprone-use-after-move)
#undef PTXX_UPDATE
#undef PTXX_STEP

}  // namespace ptxx::detail
