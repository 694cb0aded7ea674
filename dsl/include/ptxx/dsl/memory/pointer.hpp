// Pointers, and the references to elements that they give.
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
  void write(Handle value, Location line) const {
    const Location known = line.line != 0 ? line : where;
    store_to(address(), coerced(value, base.element, known), base.element.alignment(), known);
  }
};

// What `p[i]` and `*p` give.
template <Space Where, class T, class IndexNode = Handle>
class [[nodiscard]] Reference : public DeviceObject, public Temporary {
 public:
  using value_type = std::remove_const_t<T>;
  using binds_as = value_type;
  static constexpr OperandType operand_type = plain_type_of<value_type>();

  explicit Reference(const InMemory<IndexNode>& node) : node_(node) {}
  Reference(const Reference& named) : Temporary(named), node_(named.node_) {
    static_assert(check_not_named<Reference&>());
  }

  [[nodiscard]] InMemory<IndexNode> held() const { return node_; }
  [[nodiscard]] InMemory<Handle> place() const {
    static_assert(!std::is_const_v<T> && Where != Space::constant, "ptxx: this memory is read-only; drop the const");
    return {node_.address(), evaluate(0), node_.where};
  }

  void operator=(Stored<value_type> right) && { place().write(right.value, right.where); }
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): it traces a store, which may be refused
  void operator=(Reference&& other) && { std::move(*this) = Stored<value_type>{std::move(other), node_.where}; }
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

  /// An element of an array.
  auto operator[](Index index) &&
      requires(is_indexable<value_type> && !std::same_as<T, Dynamic>) {
        return (&std::move(*this)).template as<MemberType<value_type>>()[index];
      }

      /// A member of an `AnyPointer`'s element.
      auto operator[](std::size_t index) &&
        requires std::same_as<T, Dynamic>
  {
    return *(&std::move(*this)).member(index);
  }

  template <class Member>
  [[nodiscard]] auto part(u32 offset) && {
    using Part = Reference<Where, std::conditional_t<std::is_const_v<T>, const Member, Member>>;
    return Part{{member_address(node_.address(), offset, layout_of<Member>()), evaluate(0), node_.where}};
  }

  // `auto [a, b] = p[i]` loads the element once.
  template <std::size_t Number>
  [[nodiscard]] auto get() && {
    if constexpr (Number == 0) { bound_ = node_.evaluate(); }
    return Value<value_type>{Adopt{}, bound_}.template get<Number>();
  }

 private:
  InMemory<IndexNode> node_;
  Handle bound_;
};

// Indexing and arithmetic, for a pointer or a pointer variable: anything with `address()`.
template <class Self, Space Where, class T>
class PointerOperations {
 public:
  using element_type = T;
  using pointer_type = Pointer<Where, T>;

  Reference<Where, T> operator[](Index index) const { return Reference<Where, T>{{own(), index.value, index.where}}; }

  // An index that reads memory stays a tree, so that a guard covers both loads.
  template <DeviceOperand X>
    requires(form_of<X> == Form::temporary)
  auto operator[](X&& index) const {
    static_assert(check_index<X>());
    const auto node = hold(std::forward<X>(index));
    return Reference<Where, T, std::remove_const_t<decltype(node)>>{{own(), node, {}}};
  }

  Reference<Where, T> operator*() const { return (*this)[Index{0, {}}]; }

  friend pointer_type operator+(const Self& pointer, Index count) { return moved(pointer, count, false); }
  friend pointer_type operator+(Index count, const Self& pointer) { return moved(pointer, count, false); }
  friend pointer_type operator-(const Self& pointer, Index count) { return moved(pointer, count, true); }

 private:
  [[nodiscard]] Address own() const { return static_cast<const Self&>(*this).address(); }

  static pointer_type moved(const Self& pointer, const Index& count, bool backwards) {
    return {Adopt{}, advance(pointer.address(), noted(count.value, count.where), backwards)};
  }
};

}  // namespace detail

/// A `Pointer` or a `Var` of one.
template <class P>
concept DevicePointer = requires { typename std::remove_cvref_t<P>::pointer_type; };

/// The type that a pointer points to, without `const`.
template <DevicePointer P>
using Pointee = std::remove_const_t<typename std::remove_cvref_t<P>::element_type>;

/// A pointer that never changes; `Var<Global<T>>` is one that does. Pointers may alias, unless marked `never_written`.
template <Space Where, class T>
class Pointer : public detail::PointerOperations<Pointer<Where, T>, Where, T> {
  static constexpr bool dynamic = Where == Space::any;

 public:
  /// An `AnyPointer` that names nothing yet.
  Pointer() { static_assert(dynamic, "ptxx: a pointer needs its value at once"); }
  Pointer(const Pointer&) = default;
  Pointer(detail::Adopt /*tag*/, const detail::Address& address) : address_(address) {
    address_.read_only = address_.read_only || std::is_const_v<T>;
  }

  /// Adds `const`, reads a pointer variable, or converts to or from `AnyPointer`, which tracing checks.
  template <DevicePointer P>
    requires(dynamic || std::same_as<Pointee<P>, Dynamic> || std::same_as<typename P::pointer_type, Pointer> ||
             std::same_as<typename P::pointer_type, Pointer<Where, std::remove_const_t<T>>>)
  Pointer(const P& other, Location where = Location::current()) : Pointer(detail::Adopt{}, other.address()) {
    if constexpr (!dynamic) { detail::check_pointer(address_, Where, layout_of<T>(), !std::is_const_v<T>, where); }
  }

  /// Reads a pointer that a struct holds.
  template <DeviceOperand X>
    requires(Where == Space::global && std::is_pointer_v<ValueType<X>> && std::is_convertible_v<ValueType<X>, T*>)
  Pointer(X&& member, Location where = Location::current())
      : Pointer(detail::Adopt{}, detail::global_address(AnyValue{std::forward<X>(member), where}, layout_of<T>())) {}

  /// Makes an `AnyPointer` name another pointer. This happens while tracing, and emits nothing.
  Pointer& operator=(const Pointer& other) {
    static_assert(dynamic, "ptxx: a pointer cannot be assigned; declare it as Var");
    address_ = other.address_;
    return *this;
  }

  [[nodiscard]] const detail::Address& address() const { return address_; }
  [[nodiscard]] Layout element() const { return address_.element; }
  [[nodiscard]] Space space() const { return address_.space; }

  /// The address as a number: `u64` in global memory, and otherwise a `u32` offset in its space.
  [[nodiscard]] auto bits() const {
    using Bits = std::conditional_t<dynamic, Dynamic, std::conditional_t<Where == Space::global, u64, u32>>;
    return detail::Computed<Bits>{address_.value};
  }

  /// The same pointer, whose accesses carry a cache hint.
  [[nodiscard]] Pointer with(Cache cache) const {
    Pointer hinted = *this;
    hinted.address_.cache = cache;
    return hinted;
  }

  [[nodiscard]] Pointer with(Eviction eviction) const {
    Pointer hinted = *this;
    hinted.address_.eviction = eviction;
    return hinted;
  }

  /// Promises that nothing writes this memory while the kernel runs, which lets loads move ahead of stores.
  [[nodiscard]] Pointer<Where, std::conditional_t<dynamic, T, const T>> never_written() const {
    detail::Address marked = address_;
    marked.read_only = marked.never_written = true;
    return {detail::Adopt{}, marked};
  }

  /// The same address as a pointer to another type, as `reinterpret_cast`.
  template <Element U>
  [[nodiscard]] auto as() const {
    using Result =
        std::conditional_t<dynamic, Pointer, Pointer<Where, std::conditional_t<std::is_const_v<T>, const U, U>>>;
    return Result{detail::Adopt{}, as(layout_of<U>()).address()};
  }

  /// The same for a type chosen while tracing.
  [[nodiscard]] Pointer<Space::any, Dynamic> as(Layout element) const {
    detail::Address cast = address_;
    cast.element = element;
    return {detail::Adopt{}, cast};
  }

  /// A pointer to one member of the element.
  [[nodiscard]] Pointer<Space::any, Dynamic> member(std::size_t index) const {
    return {detail::Adopt{}, detail::member_address(address_, index)};
  }

 private:
  detail::Address address_;
};

/// Memory that the whole device shares.
template <class T>
using Global = Pointer<Space::global, T>;
/// Memory that one block shares.
template <class T>
using Shared = Pointer<Space::shared, T>;
/// The shared memory of any block of a cluster, from `in_block`.
template <class T>
using ClusterShared = Pointer<Space::cluster, T>;
/// Read-only memory that belongs to the module.
template <class T>
using Constant = Pointer<Space::constant, T>;
/// Memory that belongs to one thread.
template <class T>
using Local = Pointer<Space::local, T>;
/// A pointer whose space and element type are known only while tracing.
using AnyPointer = Pointer<Space::any, Dynamic>;

/// Starts to bring the 128 bytes around an address in global memory into L2.
void prefetch(const AnyPointer& pointer, Location where = Location::current());

namespace detail {

template <Element T>
struct Surface<T*> : std::type_identity<Global<T>> {};

template <DevicePointer A, DevicePointer B>
Computed<i64> operator-(const A& a, const B& b) {
  return Computed<i64>{distance(b.address(), a.address())};
}

#define PTXX_POINTER_COMPARISON(function, which)                                \
  template <DevicePointer A, DevicePointer B>                                   \
  Computed<bool> function(const A& a, const B& b) {                             \
    return Computed<bool>{compare(Operation::which, a.address(), b.address())}; \
  }

PTXX_POINTER_COMPARISON(operator==, equal)
PTXX_POINTER_COMPARISON(operator!=, not_equal)
PTXX_POINTER_COMPARISON(operator<, less)
PTXX_POINTER_COMPARISON(operator<=, less_equal)
PTXX_POINTER_COMPARISON(operator>, greater)
PTXX_POINTER_COMPARISON(operator>=, greater_equal)

#undef PTXX_POINTER_COMPARISON

// Only a global pointer can be null. In any other space, zero is the address of the first array.
template <DevicePointer P>
Computed<bool> operator!=(const P& pointer, std::nullptr_t) {
  const Address address = pointer.address();
  return Computed<bool>{address.space == Space::global ? truth_of(address.value) : evaluate(true)};
}

template <DevicePointer P>
Computed<bool> operator==(const P& pointer, std::nullptr_t) {
  return Computed<bool>{logical_not(pointer != nullptr)};
}

}  // namespace detail
}  // namespace ptxx
