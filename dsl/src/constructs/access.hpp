// What loads, stores and atomics have in common.
#pragma once

#include <ptxx/dsl/memory/address.hpp>

#include "values/lowering.hpp"

namespace ptxx::detail::plain {

Modifier space_modifier(Space space);
// The two slots of `[base+offset]`, with room for an offset of `reach` more.
using Place = std::array<Slot, 2>;
Place place_at(const Address& address, u32 reach);
// `[base+offset]`, some bytes past the address.
emit::Operand address_operand(const Address& address, u32 bytes = 0);
void check_writable(const Address& address);
// The operand that goes with `.L2::cache_hint`, if the address has an `Eviction` and the target can use it.
std::optional<Handle> eviction_policy(const Address& address);

// Adds a parameter to the kernel or function, and reads it at the start.
Handle load_parameter(Layout layout);

}  // namespace ptxx::detail::plain
