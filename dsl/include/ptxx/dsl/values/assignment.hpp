// Assignment, compound assignment, increment and decrement, for variables and for memory.
#pragma once

#include <ptxx/dsl/values/expression.hpp>

namespace ptxx {
namespace detail {

// As `Stored`, for the right side of `op=`.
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

// A target's `place()` has `evaluate()` and `write(value, where)`, with any index already evaluated.
template <class Target>
auto place_of(Target& target) {
  static_assert(check_not_const<Target>());
  return target.place();
}

struct Change {
  Handle before;
  Handle after;
};

template <class Target>
Change update_place(Operation operation, Target&& target, Handle value, Location where) {
  static_assert(form_of<Target> != Form::value, "ptxx: a Value cannot be assigned; declare it as Var");
  Change change;
  if constexpr (form_of<Target> != Form::value) {
    static_assert(check_not_named<Target>());
    const auto place = place_of(target);
    change.before = place.evaluate();
    change.after = place.write(updated(operation, change.before, value, where), where);
  }
  return change;
}

// An assignment gives a `Value`, which tells `&&` and `||` that something has happened to make it.
#define PTXX_UPDATE(function, which)                                                                                \
  template <DeviceOperand Target>                                                                                   \
  Value<ValueType<Target>> function(Target&& target, Update<ValueType<Target>, Operation::which> right) {           \
    return {Adopt{}, update_place(Operation::which, std::forward<Target>(target), right.value, right.where).after}; \
  }
#define PTXX_STEP(function, which)                                                                          \
  template <DeviceOperand Target>                                                                           \
  Value<ValueType<Target>> function(Target&& target) {                                                      \
    return {Adopt{}, update_place(Operation::which, std::forward<Target>(target), evaluate(1), {}).after};  \
  }                                                                                                         \
  template <DeviceOperand Target>                                                                           \
  Value<ValueType<Target>> function(Target&& target, int) {                                                 \
    return {Adopt{}, update_place(Operation::which, std::forward<Target>(target), evaluate(1), {}).before}; \
  }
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
#undef PTXX_UPDATE
#undef PTXX_STEP

template <class X>
concept Assignable = DeviceOperand<X> && requires(X& target) { target.place(); };

template <Assignable A, Assignable B>
void swap(A&& a, B&& b, Location where = Location::current()) {
  static_assert(check_not_named<A>() && check_not_named<B>());
  static_assert(check_store<ValueType<A>, B>() && check_store<ValueType<B>, A>());
  const AtLine at{where};
  const auto first = place_of(a);
  const auto second = place_of(b);
  const Handle held = first.evaluate();
  first.write(second.evaluate(), where);
  second.write(held, where);
}

}  // namespace detail

/// `swap(a, b)` exchanges two variables, parts of variables or elements in memory.
using detail::swap;

}  // namespace ptxx
