// Pointers that change on the device.
#pragma once

#include <ptxx/dsl/memory/pointer.hpp>
#include <ptxx/dsl/values/var.hpp>

namespace ptxx {

/// A pointer variable. It keeps the space, element type and hints of its initial value.
template <Space Where, class T>
class Var<Pointer<Where, T>> : public detail::PointerOperations<Var<Pointer<Where, T>>, Where, T> {
 public:
  Var(const Pointer<Where, T>& initial, Location where = Location::current()) : variable_(initial.address()) {
    variable_.value = detail::declare_variable(variable_.value, where);
  }
  Var(const Var& other, Location where = Location::current()) : Var(Pointer<Where, T>{other, where}, where) {}

  Var& operator=(const Var& other) { return assign(other, {}); }
  template <DevicePointer P>
  Var& operator=(const P& other) {
    return assign(other, {});
  }
  template <DeviceOperand X>
  Var& operator=(X&& member) {
    return assign(Pointer<Where, T>{std::forward<X>(member), {}}, {});
  }
  Var& operator+=(detail::Index count) { return assign(*this + count, count.where); }
  Var& operator-=(detail::Index count) { return assign(*this - count, count.where); }
  Var& operator++() { return *this += detail::Index{1, {}}; }
  Var& operator--() { return *this -= detail::Index{1, {}}; }
  Pointer<Where, T> operator++(int) { return stepped(1); }
  Pointer<Where, T> operator--(int) { return stepped(-1); }

  [[nodiscard]] detail::Address address() const {
    detail::Address now = variable_;
    now.value = detail::read_variable(variable_.value);
    return now;
  }

 private:
  Var& assign(const Pointer<Where, T>& pointer, Location where) {
    detail::check_pointer(pointer.address(), variable_.space, variable_.element, !variable_.read_only, where);
    if (variable_.never_written && !pointer.address().never_written) {
      throw_trace_error("this Var was declared from a never_written pointer, and may be given only those", where);
    }
    detail::write_variable(variable_.value, pointer.address().value, where);
    return *this;
  }

  Pointer<Where, T> stepped(int step) {
    const Pointer<Where, T> before{detail::Adopt{}, address()};
    *this += detail::Index{step, {}};
    return before;
  }

  detail::Address variable_;
};

template <DevicePointer P>
Var(const P&) -> Var<typename P::pointer_type>;

}  // namespace ptxx
