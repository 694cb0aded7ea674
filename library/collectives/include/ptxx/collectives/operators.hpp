// The operators that collectives and primitives know by name, and the dynamically typed form of any operator.
#pragma once

#include <ptxx/dsl.hpp>

namespace ptxx {

/// Which of `ops` an operator is, if any.
enum class Builtin : u8 {
  none,
  plus,
  multiplies,
  minimum,
  maximum,
  bit_and,
  bit_or,
  bit_xor,
  minus,
  less,
  greater,
  equal_to
};

/// The type of an operator in `ops`.
template <Builtin Which>
struct BuiltinOperator {
  template <class A, class B>
    requires DeviceOperands<A, B>
  auto operator()(A&& first, B&& second) const {
    const Value a = std::forward<A>(first);
    const Value b = std::forward<B>(second);
    if constexpr (Which == Builtin::plus) { return a + b; }
    if constexpr (Which == Builtin::multiplies) { return a * b; }
    if constexpr (Which == Builtin::minimum) { return fminimum(a, b); }
    if constexpr (Which == Builtin::maximum) { return fmaximum(a, b); }
    if constexpr (Which == Builtin::bit_and) { return a & b; }
    if constexpr (Which == Builtin::bit_or) { return a | b; }
    if constexpr (Which == Builtin::bit_xor) { return a ^ b; }
    if constexpr (Which == Builtin::minus) { return a - b; }
    if constexpr (Which == Builtin::less) { return a < b; }
    if constexpr (Which == Builtin::greater) { return a > b; }
    if constexpr (Which == Builtin::equal_to) { return a == b; }
  }
};

/// As the function objects of `<functional>`. Knowing one lets the library use its identity and the best instruction.
namespace ops {

inline constexpr BuiltinOperator<Builtin::plus> plus;
inline constexpr BuiltinOperator<Builtin::multiplies> multiplies;
/// Propagates NaN.
inline constexpr BuiltinOperator<Builtin::minimum> minimum;
/// Propagates NaN.
inline constexpr BuiltinOperator<Builtin::maximum> maximum;
inline constexpr BuiltinOperator<Builtin::bit_and> bit_and;
inline constexpr BuiltinOperator<Builtin::bit_or> bit_or;
inline constexpr BuiltinOperator<Builtin::bit_xor> bit_xor;
inline constexpr BuiltinOperator<Builtin::minus> minus;
inline constexpr BuiltinOperator<Builtin::less> less;
inline constexpr BuiltinOperator<Builtin::greater> greater;
inline constexpr BuiltinOperator<Builtin::equal_to> equal_to;

}  // namespace ops

/// `Builtin::none` for anything but the operators in `ops`.
template <class Op>
inline constexpr Builtin builtin_of = Builtin::none;

template <Builtin Which>
inline constexpr Builtin builtin_of<BuiltinOperator<Which>> = Which;

/// Whether the operator is associative and commutative, and has an identity.
constexpr bool is_monoid(Builtin which) { return which >= Builtin::plus && which <= Builtin::bit_xor; }

/// One of `ops`, chosen while tracing.
AnyValue apply_builtin(Builtin which, const AnyValue& a, const AnyValue& b);

/// A combination of zero or more items. An operator without an identity has no value for none.
struct Partial {
  AnyValue value;
  /// A `bool`. When it is the constant `true`, testing it costs nothing.
  AnyValue present = true;
};

/// An associative operator of any type: one of `ops`, or a reference to a function, which must outlive this.
class Combine {
 public:
  Combine(Builtin which) : builtin_(which) {}
  template <Builtin Which>
  Combine(BuiltinOperator<Which> /*op*/) : builtin_(Which) {}
  /// Refers to a function of two `AnyValue`s.
  template <std::invocable<AnyValue, AnyValue> Op>
    requires(builtin_of<Op> == Builtin::none && !std::same_as<Op, Combine>)
  Combine(const Op& op) : Combine(over<Dynamic>(op)) {}

  /// Refers to a function of two `Value<T>`s.
  template <class T, class Op>
  static Combine over(const Op& op) {
    if constexpr (std::same_as<Op, Combine> || builtin_of<Op> != Builtin::none) {
      return op;
    } else {
      Combine erased{Builtin::none};
      // No cast serves both for objects and for plain functions.
      erased.object_ = __builtin_bit_cast(const void*, &op);
      erased.call_ = [](const void* object, const AnyValue& a, const AnyValue& b) -> AnyValue {
        return Value<T>{(*__builtin_bit_cast(const Op*, object))(Value<T>{a}, Value<T>{b})};
      };
      return erased;
    }
  }

  /// Which of `ops` it is, if any.
  [[nodiscard]] Builtin builtin() const { return builtin_; }

  /// The result has the type of `a`.
  AnyValue operator()(const AnyValue& a, const AnyValue& b) const;
  /// `a op b` where the condition holds, and `otherwise` elsewhere, where the operator does not run.
  [[nodiscard]] AnyValue where(const AnyValue& condition, const AnyValue& a, const AnyValue& b,
                               const AnyValue& otherwise) const;
  /// The combination of the items, of which there is at least one, in their order.
  [[nodiscard]] AnyValue fold(std::span<const AnyValue> items) const;

  /// The combination of no items. For a floating-point sum its value is -0.0, which changes nothing that it is added
  /// to.
  [[nodiscard]] Partial nothing(Layout layout) const;
  /// The result of a reduction of no items, which is +0.0 for a sum. Throws for an operator without an identity.
  [[nodiscard]] AnyValue identity(Layout layout) const;
  /// `value` where the condition holds, and elsewhere `nothing`.
  [[nodiscard]] Partial only_if(const AnyValue& condition, const AnyValue& value) const;
  /// `before op item`, or the item alone where nothing is before it.
  [[nodiscard]] AnyValue append(const Partial& before, const AnyValue& item) const;
  /// `before op after`, of which either may be nothing.
  [[nodiscard]] Partial join(const Partial& before, const Partial& after) const;

 private:
  Builtin builtin_;
  const void* object_ = nullptr;
  AnyValue (*call_)(const void*, const AnyValue&, const AnyValue&) = nullptr;
};

}  // namespace ptxx
