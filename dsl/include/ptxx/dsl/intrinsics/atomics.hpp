// Atomic operations on global and shared memory. They are relaxed and device-wide unless told otherwise.
#pragma once

#include <ptxx/dsl/intrinsics/ordering.hpp>
#include <ptxx/dsl/memory/pointer.hpp>

namespace ptxx {
namespace detail {

enum class Atomic : u8 { add, subtract, min, max, bit_and, bit_or, bit_xor, exchange, increment, decrement };

struct Ordering {
  Order order;
  Scope scope;
};

namespace plain {

Handle atomic_update(Atomic operation, const Address& address, Handle value, Ordering ordering, Location where);
Handle atomic_swap_if(const Address& address, Handle expected, Handle desired, Ordering ordering, Location where);
Handle atomic_read(const Address& address, Ordering ordering, Location where);
void atomic_write(const Address& address, Handle value, Ordering ordering, Location where);

template <DevicePointer P>
Address writable(const P& pointer) {
  static_assert(!std::is_const_v<typename P::element_type>, "ptxx: this memory is read-only; drop the const");
  return pointer.address();
}

}  // namespace plain
}  // namespace detail

#define PTXX_ATOMIC(function, which)                                                                                \
  template <DevicePointer P>                                                                                        \
  Value<Pointee<P>> function(const P& pointer, detail::Stored<Pointee<P>> operand, Order order = Order::relaxed,    \
                             Scope scope = Scope::device) {                                                         \
    return {detail::Adopt{}, detail::atomic_update(detail::Atomic::which, detail::writable(pointer), operand.value, \
                                                   {order, scope}, operand.where)};                                 \
  }

/// Each combines the operand into `*pointer` and returns what was there. The element has 2, 4 or 8 bytes.
PTXX_ATOMIC(atomic_add, add)
PTXX_ATOMIC(atomic_sub, subtract)
PTXX_ATOMIC(atomic_min, min)
PTXX_ATOMIC(atomic_max, max)
PTXX_ATOMIC(atomic_and, bit_and)
PTXX_ATOMIC(atomic_or, bit_or)
PTXX_ATOMIC(atomic_xor, bit_xor)
PTXX_ATOMIC(atomic_exchange, exchange)
/// Counts a `u32` up, and back to zero after it has reached the operand.
PTXX_ATOMIC(atomic_inc, increment)
/// Counts a `u32` down, and back to the operand after it has reached zero.
PTXX_ATOMIC(atomic_dec, decrement)

#undef PTXX_ATOMIC

/// Stores `desired` if the element's bits are those of `expected`. Returns what was there.
template <DevicePointer P>
Value<Pointee<P>> atomic_cas(const P& pointer, detail::Stored<Pointee<P>> expected, detail::Stored<Pointee<P>> desired,
                             Order order = Order::relaxed, Scope scope = Scope::device) {
  return {detail::Adopt{}, detail::atomic_swap_if(detail::writable(pointer), expected.value, desired.value,
                                                  {order, scope}, desired.where)};
}

/// A load that sees other threads' stores, as a spin loop needs.
template <DevicePointer P>
Value<Pointee<P>> atomic_load(const P& pointer, Order order = Order::relaxed, Scope scope = Scope::device,
                              Location where = Location::current()) {
  return {detail::Adopt{}, detail::atomic_read(pointer.address(), {order, scope}, where)};
}

/// A store that other threads may read at the same time with `atomic_load`.
template <DevicePointer P>
void atomic_store(const P& pointer, detail::Stored<Pointee<P>> operand, Order order = Order::relaxed,
                  Scope scope = Scope::device) {
  detail::atomic_write(detail::writable(pointer), operand.value, {order, scope}, operand.where);
}

}  // namespace ptxx
