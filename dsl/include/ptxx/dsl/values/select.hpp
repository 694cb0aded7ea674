// `select`, which evaluates only the side that `?:` would.
#pragma once

#include <ptxx/dsl/values/logic.hpp>

namespace ptxx {
namespace detail {

// The node of a function that is called only when its value is needed.
template <class Function>
struct Deferred {
  static constexpr bool needs_guard = true;
  mutable Function function;

  [[nodiscard]] Handle evaluate() const { return detail::evaluate(function()); }
  [[nodiscard]] u32 position() const { return 0; }
};

template <Alternative X>
auto hold_alternative(X&& alternative) {
  if constexpr (Operand<X>) {
    return hold(std::forward<X>(alternative));
  } else {
    return Deferred<std::remove_cvref_t<X>>{std::forward<X>(alternative)};
  }
}

template <class X>
struct AlternativeResult : std::type_identity<X> {};

template <class X>
  requires(!Operand<X>)
struct AlternativeResult<X> : std::invoke_result<X&> {};

template <class Condition, class IfTrue, class IfFalse>
struct Choice {
  static constexpr bool needs_guard = Condition::needs_guard || IfTrue::needs_guard || IfFalse::needs_guard;
  Condition condition;
  IfTrue if_true;
  IfFalse if_false;
  Location where;

  [[nodiscard]] Handle evaluate() const {
    const Handle holds = condition.evaluate();
    if constexpr (IfFalse::needs_guard) {
      const Handle first = first_alternative(holds);
      Guard guard{logical_not(holds), where};
      return guard.close(if_false.evaluate(), first);
    } else if constexpr (IfTrue::needs_guard) {
      const Handle second = if_false.evaluate();
      Guard guard{holds, where};
      return guard.close(if_true.evaluate(), second);
    } else {
      const Handle first = if_true.evaluate();
      return choose(holds, first, if_false.evaluate());
    }
  }
  [[nodiscard]] u32 position() const { return latest({condition.position(), if_true.position(), if_false.position()}); }

 private:
  [[nodiscard]] Handle first_alternative(Handle holds) const {
    if constexpr (IfTrue::needs_guard) {
      Guard guard{holds, where};
      const Handle first = if_true.evaluate();
      return guard.close(first, zeroed(first.layout()));
    } else {
      return if_true.evaluate();
    }
  }
};

// Compilers evaluate arguments from one end or the other. The condition marks one end and a default argument the
// other, so whatever the alternatives traced comes after the earlier mark.
template <bool TakesTemporaries = false>
struct MarkedCondition {
  Handle value;
  u32 position = current_position();

  template <ScalarType X>
  MarkedCondition(X condition) : value(evaluate(condition)) {}

  template <Testable X>
    requires(ByReference<X> && (TakesTemporaries || form_of<X> != Form::temporary))
  MarkedCondition(X&& condition) : value(tested(std::forward<X>(condition))) {}
};

// Throws if the alternatives, which end at `end`, traced something that must not run unless they are chosen.
void check_alternatives(u32 condition_position, Mark mark, u32 end);

template <bool ConditionIsValue, class Condition, class A, class B>
auto make_choice(const Condition& condition, u32 condition_position, A&& a, B&& b, Mark mark) {
  using First = typename AlternativeResult<A>::type;
  using Second = typename AlternativeResult<B>::type;
  constexpr Typing typing = operation_rule(Operation::choose, type_of<First>, type_of<Second>);
  static_assert(Allowed<typing.refusal>::value);
  constexpr bool same = std::same_as<ValueType<First>, ValueType<Second>>;
  using T = std::conditional_t<same, ValueType<First>, ResultType<typing.result, ValueType<First>>>;
  constexpr OperandType type = made_from<First, Second>(typing.result);

  const Choice node{condition, hold_alternative(std::forward<A>(a)), hold_alternative(std::forward<B>(b)), mark.where};
  // A temporary may have read something, and a variable may be what an assignment returned.
  constexpr bool first_is_new = DeviceOperand<A> && !std::is_reference_v<A>;
  constexpr bool second_is_new = DeviceOperand<B> && !std::is_reference_v<B>;
  if constexpr (first_is_new || second_is_new || form_of<A> == Form::variable || form_of<B> == Form::variable) {
    check_alternatives(
        condition_position, mark,
        latest({first_is_new ? node.if_true.position() : 0, second_is_new ? node.if_false.position() : 0}));
  }
  // A function may refer to locals that a tree would outlive.
  constexpr bool has_function = !Operand<A> || !Operand<B>;
  if constexpr (has_function || (ConditionIsValue && form_of<A> == Form::value && form_of<B> == Form::value)) {
    return Computed<T, type>{node.evaluate()};
  } else {
    return Expression<T, type, std::remove_const_t<decltype(node)>>{node};
  }
}

template <class X>
concept OtherAlternative = Alternative<X> && ByReference<X>;

template <class Condition, class IfTrue, class IfFalse>
Choice(Condition, IfTrue, IfFalse, Location) -> Choice<Condition, IfTrue, IfFalse>;

}  // namespace detail

#define PTXX_SELECT(first_kind, first_type, second_kind, second_type)                                             \
  template <first_kind A, second_kind B>                                                                          \
  auto select(detail::MarkedCondition<> condition, first_type if_true, second_type if_false,                      \
              detail::Mark mark = {Location::current()}) {                                                        \
    return detail::make_choice<true>(condition.value, condition.position, std::forward<A>(if_true),               \
                                     std::forward<B>(if_false), mark);                                            \
  }                                                                                                               \
  template <DeviceOperand Condition, first_kind A, second_kind B>                                                 \
    requires(detail::form_of<Condition> == detail::Form::temporary)                                               \
  auto select(Condition&& condition, first_type if_true, second_type if_false,                                    \
              detail::Mark mark = {Location::current()}) {                                                        \
    const auto node = detail::hold(std::forward<Condition>(condition));                                           \
    return detail::make_choice<false>(node, node.position(), std::forward<A>(if_true), std::forward<B>(if_false), \
                                      mark);                                                                      \
  }

/// `select(condition, if_true, if_false)` is `condition ? if_true : if_false`. Only the chosen side reads memory. A
/// side that calls a function which reads or writes memory must be wrapped in `[&] { return ...; }`.
PTXX_SELECT(detail::OtherAlternative, A&&, detail::OtherAlternative, B&&)
PTXX_SELECT(detail::OtherAlternative, A&&, ScalarType, B)
PTXX_SELECT(ScalarType, A, detail::OtherAlternative, B&&)
PTXX_SELECT(ScalarType, A, ScalarType, B)

#undef PTXX_SELECT

}  // namespace ptxx
