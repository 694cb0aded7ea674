#include <ptxx/dsl/control/loops.hpp>
#include <ptxx/dsl/intrinsics/atomics.hpp>

#include <fmt/core.h>

#include "constructs/access.hpp"
#include "intrinsics/ordering.hpp"

namespace ptxx::detail::plain {
namespace {

// The scalar that the element moves as. It must have at least `least_bytes`, in memory that threads share.
Scalar atomic_element(const Address& address, u32 least_bytes) {
  const Builder& builder = Builder::current();
  if (address.space == Space::constant || address.space == Space::local) {
    builder.refuse("atomic operations need global or shared memory");
  }
  const Layout element = address.element;
  if (element.size() < least_bytes || element.size() > sizeof(u64) || element.alignment() != element.size()) {
    builder.refuse(
        fmt::format("there is no such atomic operation on {}; use {} to 8 bytes that are aligned to their size",
                    element.name(), least_bytes));
  }
  return element.is_scalar() && element != Scalar::boolean ? element.scalar() : integer_of_size(element.size());
}

Handle as_stored(Handle value, const Address& address, Scalar scalar) {
  return reinterpret_as(coerced(value, address.element, {}), scalar);
}

// Shared memory is seen only in its block, unless the kernel or the call speaks of a cluster.
Scope useful_scope(Space space, Scope asked) {
  if (space == Space::global) { return asked; }
  const bool clustered =
      space == Space::cluster || asked == Scope::cluster || Builder::current().kernel().options.cluster.has_value();
  return clustered && asked != Scope::block ? Scope::cluster : Scope::block;
}

// `strongest` is the most that the instruction can say. Sequential consistency adds a fence before it.
emit::Modifiers ordered(const Address& address, Ordering ordering, Modifier strongest) {
  if (ordering.order == Order::seq_cst) { fence(Order::seq_cst, ordering.scope); }
  constexpr std::array orders{Modifier::relaxed, Modifier::acquire, Modifier::release, Modifier::acq_rel};
  const Modifier order =
      ordering.order == Order::seq_cst ? strongest : orders.at(static_cast<std::size_t>(ordering.order));
  if (strongest != Modifier::acq_rel && order != Modifier::relaxed && order != strongest) {
    Builder::current().refuse("an atomic load is relaxed, acquire or seq_cst, and a store relaxed, release or seq_cst");
  }
  return {order, scope_modifier(useful_scope(address.space, ordering.scope)), space_modifier(address.space)};
}

Handle emit_atomic(const Address& address, Ordering ordering, Modifier operation, emit::Type type,
                   std::initializer_list<Handle> sources) {
  check_writable(address);
  Builder& builder = Builder::current();
  emit::Modifiers modifiers = ordered(address, ordering, Modifier::acq_rel);
  modifiers.push_back(operation);
  if (emit::kind_of(type) == emit::TypeKind::floating && type != emit::Type::f32 && type != emit::Type::f64) {
    modifiers.push_back(Modifier::noftz);
  }
  const Handle old = builder.fresh(scalar_in(*sources.begin()));
  std::vector operands{builder.operand(old), address_operand(address)};
  for (const Handle source : sources) {
    operands.push_back(modifiers.contains(Modifier::noftz) ? builder.in_register(source) : builder.operand(source));
  }
  builder.emit({Opcode::atom, modifiers, {type}}, operands, Effect::writes, true);
  return old;
}

Handle combined(Atomic operation, Handle old, Handle value) {
  switch (operation) {
    case Atomic::add: return old + value;
    case Atomic::min: return fminimum(old, value);
    case Atomic::max: return fmaximum(old, value);
    case Atomic::bit_and: return old & value;
    case Atomic::bit_or: return old | value;
    case Atomic::bit_xor: return old ^ value;
    default: return value;
  }
}

Handle update_by_swapping(Atomic operation, const Address& address, Handle value, Ordering ordering) {
  const Layout bits = integer_of_size(address.element.size());
  AnyVar old = atomic_read(address, {Order::relaxed, ordering.scope}, {});
  while_ (true) {
    const AnyValue expected = old;
    old = atomic_swap_if(address, expected, convert_to(combined(operation, expected, value), address.element), ordering,
                         {});
    if_ (bit_cast(old, bits) == bit_cast(expected, bits)) { break_(); }
  }
  return evaluate(old);
}

// The instruction for an operation on a type, if the target has one.
std::optional<std::pair<Modifier, emit::Type>> native_atomic(Atomic operation, Layout element, Scalar scalar) {
  if (element.paired() && operation != Atomic::exchange) {
    const bool supported = element.paired() == Scalar::f16 || Builder::current().module.target >= sm_90;
    if (operation != Atomic::add || !supported) { return std::nullopt; }
    return {{Modifier::add, pair_type(element)}};
  }
  if (operation == Atomic::add && is_float(scalar)) {
    if (scalar == Scalar::bf16 && Builder::current().module.target < sm_90) { return std::nullopt; }
    return {{Modifier::add, arithmetic_type(scalar)}};
  }
  if (size_of(scalar) < sizeof(u32) || (is_float(scalar) && operation != Atomic::exchange)) { return std::nullopt; }
  switch (operation) {
    case Atomic::min: return {{Modifier::min, arithmetic_type(scalar)}};
    case Atomic::max: return {{Modifier::max, arithmetic_type(scalar)}};
    case Atomic::bit_and: return {{Modifier::and_, bits_type(scalar)}};
    case Atomic::bit_or: return {{Modifier::or_, bits_type(scalar)}};
    case Atomic::bit_xor: return {{Modifier::xor_, bits_type(scalar)}};
    case Atomic::exchange: return {{Modifier::exch, bits_type(scalar)}};
    case Atomic::increment: return {{Modifier::inc, emit::Type::u32}};
    case Atomic::decrement: return {{Modifier::dec, emit::Type::u32}};
    default: return {{Modifier::add, arithmetic_type(integer_of_size(size_of(scalar)))}};
  }
}

}  // namespace

Handle atomic_update(Atomic operation, const Address& address, Handle value, Ordering ordering, Location where) {
  const AtLine at{where};
  const Scalar scalar = atomic_element(address, sizeof(u16));
  const Layout element = address.element;
  if (operation >= Atomic::increment && element != Scalar::u32) {
    Builder::current().refuse(fmt::format("atomic_inc and atomic_dec need u32, not {}", element.name()));
  }
  if (!element.is_scalar() && !element.paired() && operation != Atomic::exchange) {
    Builder::current().refuse(explain(Refusal::not_a_number));
  }
  value = coerced(value, element, where);
  if (operation == Atomic::subtract) {
    operation = Atomic::add;
    value = convert_to(-value, element);
  }
  const auto native = native_atomic(operation, element, scalar);
  if (!native) { return update_by_swapping(operation, address, value, ordering); }
  return reinterpret_as(emit_atomic(address, ordering, native->first, native->second, {reinterpret_as(value, scalar)}),
                        element);
}

Handle atomic_swap_if(const Address& address, Handle expected, Handle desired, Ordering ordering, Location where) {
  const AtLine at{where};
  const Scalar scalar = atomic_element(address, sizeof(u16));
  // Only halves live in the 16-bit registers that the instruction needs.
  const Scalar held = size_of(scalar) == sizeof(u16) ? Scalar::f16 : scalar;
  const Handle before = as_stored(expected, address, held);
  const Handle after = as_stored(desired, address, held);
  return reinterpret_as(emit_atomic(address, ordering, Modifier::cas, bits_type(held), {before, after}),
                        address.element);
}

Handle atomic_read(const Address& address, Ordering ordering, Location where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  const Scalar scalar = atomic_element(address, 1);
  const emit::Modifiers modifiers = ordered(address, ordering, Modifier::acquire);
  const Handle value = builder.fresh(scalar);
  builder.emit({Opcode::ld, modifiers, {memory_type(scalar)}}, {builder.operand(value), address_operand(address)},
               Effect::writes, true);
  return reinterpret_as(value, address.element);
}

void atomic_write(const Address& address, Handle value, Ordering ordering, Location where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  check_writable(address);
  const Scalar scalar = atomic_element(address, 1);
  const Handle stored = as_stored(value, address, scalar);
  const emit::Modifiers modifiers = ordered(address, ordering, Modifier::release);
  builder.emit({Opcode::st, modifiers, {memory_type(scalar)}}, {address_operand(address), builder.operand(stored)},
               Effect::writes);
}

}  // namespace ptxx::detail::plain
