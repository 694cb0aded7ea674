// Variables in registers.
#pragma once

#include <ptxx/dsl/values/assignment.hpp>
#include <ptxx/dsl/values/operators.hpp>

#include <new>

namespace ptxx {
namespace detail {

// The node and the place of a variable, or of part of one.
struct Registers {
  static constexpr bool needs_guard = false;
  Handle variable;
  u32 named_at = current_position();

  [[nodiscard]] Handle evaluate() const { return read_variable(variable); }
  [[nodiscard]] u32 position() const { return named_at; }
  Handle write(Handle value, Location where) const { return write_variable(variable, value, where); }
};

template <class T>
class VarPart;

// What a variable and a part of one have in common.
template <class T>
class VarBase : public DeviceObject {
 public:
  using value_type = T;
  static constexpr OperandType operand_type = plain_type_of<T>();

  explicit VarBase(Handle variable) : variable_(variable) {}

  [[nodiscard]] Layout layout() const { return variable_.layout(); }
  [[nodiscard]] Registers held() const { return {variable_}; }
  [[nodiscard]] Registers place() const { return {variable_}; }

  /// An element of an array, or a member of an `AnyVar`.
  template <std::integral Index>
    requires is_indexable<T>
  auto operator[](Index index) const {
    return VarPart<MemberType<T>>{member_of(variable_, static_cast<std::size_t>(index))};
  }

  template <DeviceOperand Index>
  auto operator[](const Index& /*index*/) const {
    static_assert(check_host_index<Index>());
    return (*this)[0];
  }

  /// A member of a struct, as in `point[&Point::x]`.
  template <class Member, class Class>
    requires HasMembersOf<T, Class>
  auto operator[](Member Class::* member) const {
    return part<Normal<Member>>(offset_of<T>(member));
  }

  template <class Member>
  [[nodiscard]] VarPart<Member> part(u32 offset) const {
    return VarPart<Member>{member_at(variable_, offset, layout_of<Member>())};
  }

 private:
  Handle variable_;
};

template <class T>
class [[nodiscard]] VarPart : public VarBase<T>, public Temporary {
 public:
  using VarBase<T>::VarBase;
  VarPart(const VarPart&) = delete;

  Value<T> operator=(Stored<T> right) && { return {Adopt{}, this->place().write(right.value, right.where)}; }
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): it traces a store, which may be refused
  Value<T> operator=(VarPart&& other) && { return {Adopt{}, this->place().write(other.held().evaluate(), {})}; }
  void operator=(const VarPart& /*named*/) && { static_assert(check_not_named<VarPart&>()); }
};

// C++ reads the left side of a shift before it evaluates the right, which may assign it. So does converting to this.
template <class T>
struct Shifted {
  Computed<T> value;

  template <class Variable>
    requires(DeviceOperand<Variable> && form_of<Variable> == Form::variable && std::same_as<ValueType<Variable>, T>)
  Shifted(const Variable& variable) : value(evaluate(variable)) {}
};

}  // namespace detail

/// A variable in registers. Copying one makes a new variable.
template <class T>
class Var : public detail::WithBraces<detail::VarBase<T>, detail::declare_variable, T> {
  using Base = detail::WithBraces<detail::VarBase<T>, detail::declare_variable, T>;

 public:
  static constexpr detail::Form form = detail::Form::variable;

  using binds_as = T;

  /// A struct, tuple or array from its members.
  using Base::Base;

  /// Starts as zero.
  Var(Location where = Location::current()) : Var(zero_of(layout_of<T>()), where) {}

  template <ScalarType X>
  Var(X initial, Location where = Location::current()) : Var(Value<T>{initial, where}, where) {}

  template <detail::SourceFor<T> X>
    requires detail::ByReference<X>
  Var(X&& initial, Location where = Location::current())
      : Base(detail::Adopt{},
             detail::declare_variable(detail::initial_value<T>(std::forward<X>(initial), where), where)) {}

  Var(const Var& other, Location where = Location::current())
      : Base(detail::Adopt{}, detail::declare_variable(other.held().evaluate(), where)) {}

  /// Gives the value that was stored.
  Value<T> operator=(detail::Stored<T> right) {
    return {detail::Adopt{}, this->place().write(right.value, right.where)};
  }

  void operator=(detail::Stored<T> /*right*/) const { static_assert(detail::check_not_const<const Var>()); }

  template <std::same_as<Var> Same>
  Value<T> operator=(const Same& other) {
    return *this = detail::Stored<T>(other, Location{});
  }

  // An ordinary copy assignment would compete for every right side that converts to a Var. This one suppresses it,
  // and loses to the template above.
  Var& operator=(const volatile Var&) = delete;

  /// A member, by its number. As with `std::get`, a reference names that part of this variable and a copy is new.
  template <std::size_t Index>
  [[nodiscard]] auto& get() {
    return member<Index>();
  }
  template <std::size_t Index>
  [[nodiscard]] const auto& get() const {
    return member<Index>();
  }

  template <DeviceOperand Count>
  friend auto operator<<(const detail::Shifted<T>& left, Count&& count) {
    return left.value << std::forward<Count>(count);
  }
  template <DeviceOperand Count>
  friend auto operator>>(const detail::Shifted<T>& left, Count&& count) {
    return left.value >> std::forward<Count>(count);
  }

 private:
  template <std::size_t Index, class Member = detail::MemberType<T, Index>>
  [[nodiscard]] Var<Member>& member() const {
    static_assert(sizeof(Var<Member>) <= detail::variable_bytes);
    const detail::Handle part = this->template part<Member>(detail::Members<T>::offset(Index)).place().variable;
    return *new (detail::room_for_variable()) Var<Member>(detail::Adopt{}, part);
  }
};

template <Operand X>
Var(X&&) -> Var<ValueType<X>>;

/// A variable whose type is that of its initial value, known only while tracing.
using AnyVar = Var<Dynamic>;

}  // namespace ptxx
