// Pointers that change on the device.
#pragma once

#include <ptxx/dsl/memory/pointer.hpp>
#include <ptxx/dsl/values/var.hpp>

namespace ptxx {
namespace detail {

// As `Stored`, for a pointer. It has no address if it is null.
template <Space Where, class T>
struct StoredPointer {
  std::optional<Address> address;
  Location where;

  template <std::convertible_to<Pointer<Where, T>> X>
    requires(!std::is_null_pointer_v<X>)
  StoredPointer(X&& pointer, Location line = Location::current())
      : address(Pointer<Where, T>(std::forward<X>(pointer), line).address()), where(line) {}

  StoredPointer(std::nullptr_t, Location line = Location::current()) : where(line) {
    static_assert(check_nullable<Where>());
  }
};

}  // namespace detail

/// A pointer variable. It keeps the space, element type and hints of its initial value. Assignments give the new value.
template <Space Where, class T>
class Var<Pointer<Where, T>> : public detail::PointerOperations<Var<Pointer<Where, T>>, Where, T> {
  using Plain = Pointer<Where, T>;

 public:
  /// Starts as null.
  Var(Location where = Location::current()) : Var(nullptr, where) {}
  template <std::convertible_to<Plain> X>
    requires(!std::same_as<std::remove_cvref_t<X>, Var>)
  Var(X&& initial, Location where = Location::current())
      : variable_(declared(Plain(std::forward<X>(initial), where).address(), where)) {}
  Var(const Var& other, Location where = Location::current()) : variable_(declared(other.address(), where)) {}

  Plain operator=(const detail::StoredPointer<Where, T>& right) {
    return assign(right.address ? *right.address : detail::null_like(variable_, right.where), right.where);
  }
  template <std::same_as<Var> Same>
  Plain operator=(const Same& other) {
    return assign(other.address(), {});
  }
  // As in `Var<T>`, this suppresses the ordinary copy assignment.
  Var& operator=(const volatile Var&) = delete;

  Plain operator+=(detail::Index count) { return assign((*this + count).address(), count.where); }
  Plain operator-=(detail::Index count) { return assign((*this - count).address(), count.where); }
  Plain operator++() { return *this += detail::Index{1, {}}; }
  Plain operator--() { return *this -= detail::Index{1, {}}; }
  Plain operator++(int) { return stepped(1); }
  Plain operator--(int) { return stepped(-1); }

  [[nodiscard]] detail::Address address() const {
    detail::Address now = variable_;
    now.value = detail::read_variable(variable_.value);
    return now;
  }

  /// As those of `Pointer`, for the present value.
  template <Element U>
  [[nodiscard]] auto as() const {
    return now().template as<U>();
  }
  template <class Hint>
  [[nodiscard]] Plain with(Hint hint) const {
    return now().with(hint);
  }
  [[nodiscard]] auto bits() const { return now().bits(); }

 private:
  static detail::Address declared(detail::Address initial, Location where) {
    initial.value = detail::declare_variable(initial.value, where);
    return initial;
  }

  [[nodiscard]] Plain now() const { return {detail::Adopt{}, address()}; }

  Plain assign(const detail::Address& pointer, Location where) {
    return {detail::Adopt{}, detail::write_pointer(variable_, pointer, where)};
  }

  Plain stepped(int step) {
    const Plain before = now();
    *this += detail::Index{step, {}};
    return before;
  }

  detail::Address variable_;
};

template <DevicePointer P>
Var(const P&) -> Var<typename P::pointer_type>;

}  // namespace ptxx
