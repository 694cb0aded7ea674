// Pointers.
#pragma once

#include <ptxx/dsl/memory/reference.hpp>

namespace ptxx {
namespace detail {

template <class X>
concept TemporaryIndex = DeviceOperand<X> && form_of<X> == Form::temporary && check_index<X>();

template <Space Where>
constexpr bool check_nullable() {
  static_assert(Where == Space::global || Where == Space::any,
                "ptxx: only a Global can be null, since zero is an address in every other space");
  return true;
}

template <class P>
constexpr bool check_pointer_moves() {
  static_assert(sizeof(P) == 0,
                "ptxx: this pointer cannot move; declare it as Var, or as Var<Global<T>> for a parameter");
  return true;
}

// Indexing and arithmetic, for a pointer or a pointer variable: anything with `address()`.
template <class Self, Space Where, class T>
class PointerOperations {
 public:
  using element_type = T;
  using pointer_type = Pointer<Where, T>;

  // A template, so that it loses to the next one.
  template <class = void>
  Reference<Where, T> operator[](Index index) const& {
    return at<false>(index.value, index.where);
  }
  Reference<Where, T, true> operator[](CalledIndex index) const& { return at<true>(index.value, index.where); }
  Reference<Where, T, true> operator[](Index index) const&& { return at<true>(index.value, index.where); }

  // An index that reads memory stays a tree, so that a guard covers both loads.
  template <TemporaryIndex X>
  auto operator[](X&& index) const& {
    return at<comes_from_call<X>>(hold(std::forward<X>(index)), {});
  }
  template <TemporaryIndex X>
  auto operator[](X&& index) const&& {
    return at<true>(hold(std::forward<X>(index)), {});
  }

  Reference<Where, T> operator*() const& { return at<false>(evaluate(0), {}); }
  Reference<Where, T, true> operator*() const&& { return at<true>(evaluate(0), {}); }

  template <std::same_as<bool> Host>
  explicit operator Host() const {
    static_assert(sizeof(Host) == 0, "ptxx: the host cannot test a device pointer; write if_, while_ or select");
    return {};
  }

  friend pointer_type operator+(const Self& pointer, Index count) { return moved(pointer, count, false); }
  friend pointer_type operator+(Index count, const Self& pointer) { return moved(pointer, count, false); }
  friend pointer_type operator-(const Self& pointer, Index count) { return moved(pointer, count, true); }

 private:
  [[nodiscard]] Address own() const { return static_cast<const Self&>(*this).address(); }

  template <bool FromCall, class IndexNode>
  [[nodiscard]] Reference<Where, T, FromCall, IndexNode> at(const IndexNode& index, Location where) const {
    return Reference<Where, T, FromCall, IndexNode>{{own(), index, where}};
  }

  static pointer_type moved(const Self& pointer, const Index& count, bool backwards) {
    return {Adopt{}, advance(pointer.address(), noted(count.value, count.where), backwards)};
  }
};

}  // namespace detail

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

  /// A null pointer to global memory.
  template <std::same_as<std::nullptr_t> Null>
    requires(!dynamic)
  Pointer(Null /*null*/, Location where = Location::current())
      : Pointer(detail::Adopt{}, detail::null_like({{}, layout_of<T>()}, where)) {
    static_assert(detail::check_nullable<Where>());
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

  template <class Count>
  void operator+=(const Count& /*count*/) const {
    static_assert(detail::check_pointer_moves<Pointer>());
  }
  template <class Count>
  void operator-=(const Count& /*count*/) const {
    static_assert(detail::check_pointer_moves<Pointer>());
  }
  void operator++() const { static_assert(detail::check_pointer_moves<Pointer>()); }
  void operator--() const { static_assert(detail::check_pointer_moves<Pointer>()); }
  Pointer operator++(int) const { return ++*this, *this; }
  Pointer operator--(int) const { return --*this, *this; }

  [[nodiscard]] const detail::Address& address() const { return address_; }
  /// The type that it points to.
  [[nodiscard]] Layout element() const { return address_.element; }
  /// The memory that it points into.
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

  /// The same with a hint for L2.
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

template <class T, class... Ps>
using FromPointers = Computed<T, made_from<Ps...>(plain_type_of<T>())>;

template <DevicePointer A, DevicePointer B>
auto operator-(A&& a, B&& b) {
  return FromPointers<i64, A, B>{distance(b.address(), a.address())};
}

#define PTXX_POINTER_COMPARISON(function, which)                                          \
  template <DevicePointer A, DevicePointer B>                                             \
  auto function(A&& a, B&& b) {                                                           \
    return FromPointers<bool, A, B>{compare(Operation::which, a.address(), b.address())}; \
  }

PTXX_POINTER_COMPARISON(operator==, equal)
PTXX_POINTER_COMPARISON(operator!=, not_equal)
PTXX_POINTER_COMPARISON(operator<, less)
PTXX_POINTER_COMPARISON(operator<=, less_equal)
PTXX_POINTER_COMPARISON(operator>, greater)
PTXX_POINTER_COMPARISON(operator>=, greater_equal)

#undef PTXX_POINTER_COMPARISON

template <DevicePointer P>
auto operator!(P&& pointer) {
  return FromPointers<bool, P>{logical_not(tested(pointer))};
}

template <DevicePointer P>
auto operator==(P&& pointer, std::nullptr_t) {
  return !std::forward<P>(pointer);
}
template <DevicePointer P>
auto operator==(std::nullptr_t, P&& pointer) {
  return !std::forward<P>(pointer);
}
template <DevicePointer P>
auto operator!=(P&& pointer, std::nullptr_t) {
  return FromPointers<bool, P>{tested(pointer)};
}
template <DevicePointer P>
auto operator!=(std::nullptr_t, P&& pointer) {
  return FromPointers<bool, P>{tested(pointer)};
}

}  // namespace detail
}  // namespace ptxx
