// The references to elements that pointers give.
#pragma once

#include <ptxx/dsl/memory/address.hpp>
#include <ptxx/dsl/values/assignment.hpp>

namespace ptxx {

template <Space Where, class T>
class Pointer;

namespace detail {

template <class X>
constexpr bool check_index() {
  constexpr OperandType type = type_of<X>;
  static_assert(type.category == Category::dynamic || (type.category == Category::scalar && !is_float(type.scalar)),
                "ptxx: an index must be an integer; write convert<T>(x)");
  return true;
}

// An index that is evaluated at once. Converting to it learns the line.
struct Index {
  Handle value;
  Location where;

  template <ScalarType X>
  Index(X index, Location line = Location::current()) : value(evaluate(index)), where(line) {
    static_assert(check_index<X>());
  }

  template <Operand X>
    requires ByReference<X>
  Index(X&& index, Location line = Location::current()) : value(evaluate(std::forward<X>(index))), where(line) {
    static_assert(check_index<X>());
  }
};

// The same for an index such as `n++`, so that the element's type can say that something has happened to name it.
struct CalledIndex : Index {
  template <DeviceOperand X>
    requires comes_from_call<X>
  CalledIndex(X&& index, Location line = Location::current()) : Index(std::forward<X>(index), line) {}
};

// The node and the place of an element in memory.
template <class IndexNode>
struct InMemory {
  static constexpr bool needs_guard = true;
  Address base;
  IndexNode index;
  Location where;
  u32 named_at = current_position();

  [[nodiscard]] Address address() const { return advance(base, index.evaluate()); }
  [[nodiscard]] Handle evaluate() const { return load_from(address(), base.element, base.element.alignment(), where); }
  [[nodiscard]] u32 position() const { return named_at; }
  Handle write(Handle value, Location line) const {
    const Location known = line.line != 0 ? line : where;
    const Handle stored = coerced(value, base.element, known);
    store_to(address(), stored, base.element.alignment(), known);
    return stored;
  }
};

// What `p[i]` and `*p` give.
template <Space Where, class T, bool FromCall = false, class IndexNode = Handle>
class [[nodiscard]] Reference : public DeviceObject, public Temporary {
  static constexpr bool is_array = is_indexable<std::remove_const_t<T>> && !std::same_as<T, Dynamic>;

 public:
  using value_type = std::remove_const_t<T>;
  using binds_as = value_type;
  static constexpr OperandType operand_type = called_if(FromCall, plain_type_of<value_type>());

  explicit Reference(const InMemory<IndexNode>& node) : node_(node) {}
  Reference(const Reference& named) : Temporary(named), node_(named.node_) {
    static_assert(check_not_named<Reference&>());
  }

  [[nodiscard]] InMemory<IndexNode> held() const { return node_; }
  [[nodiscard]] InMemory<Handle> place() const {
    static_assert(!std::is_const_v<T> && Where != Space::constant, "ptxx: this memory is read-only; drop the const");
    return {node_.address(), evaluate(0), node_.where};
  }

  /// Gives the value that was stored.
  Value<value_type> operator=(Stored<value_type> right) && {
    return {Adopt{}, place().write(right.value, right.where)};
  }
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): it traces a store, which may be refused
  Value<value_type> operator=(Reference&& other) && {
    return std::move(*this) = Stored<value_type>(std::move(other), node_.where);
  }
  void operator=(const Reference& /*named*/) && { static_assert(check_not_named<Reference&>()); }
  template <class X>
  void operator=(X&& /*right*/) & {
    static_assert(check_not_named<std::conditional_t<true, Reference&, X>>());
  }

  Pointer<Where, T> operator&() && { return {Adopt{}, node_.address()}; }

  /// A member of a struct, as in `points[i][&Point::x]`. Only that member is read or written.
  template <class Member, class Class>
    requires HasMembersOf<value_type, Class>
  auto operator[](Member Class::* member) && {
    return std::move(*this).template part<Normal<Member>>(offset_of<value_type>(member));
  }

  // clang-format off
  /// An element of an array.
  template <class = void>
  auto operator[](Index index) && requires is_array { return element<FromCall>(index); }
  auto operator[](CalledIndex index) && requires is_array { return element<true>(index); }

  /// A member of an `AnyPointer`'s element.
  auto operator[](std::size_t index) && requires std::same_as<T, Dynamic> {
    return Reference<Where, T, FromCall>{{member_address(node_.address(), index), evaluate(0), node_.where}};
  }
  // clang-format on

  template <class Member>
  [[nodiscard]] auto part(u32 offset) && {
    return Part<Member, FromCall>{
        {member_address(node_.address(), offset, layout_of<Member>()), evaluate(0), node_.where}};
  }

  // `auto [a, b] = p[i]` loads the element once.
  template <std::size_t Number>
  [[nodiscard]] auto get() && {
    if constexpr (Number == 0) { bound_ = node_.evaluate(); }
    return Value<value_type>{Adopt{}, bound_}.template get<Number>();
  }

 private:
  template <class Member, bool Called>
  using Part = Reference<Where, std::conditional_t<std::is_const_v<T>, const Member, Member>, Called>;

  template <bool Called>
  [[nodiscard]] auto element(const Index& index) const {
    Address first = node_.address();
    first.element = layout_of<MemberType<value_type>>();
    return Part<MemberType<value_type>, Called>{{first, index.value, index.where}};
  }

  InMemory<IndexNode> node_;
  Handle bound_;
};

}  // namespace detail
}  // namespace ptxx
