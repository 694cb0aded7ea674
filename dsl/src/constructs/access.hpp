// What loads, stores and atomics have in common.
#pragma once

#include <ptxx/dsl/memory/address.hpp>

#include "values/lowering.hpp"

namespace ptxx::detail::plain {

Modifier space_modifier(Space space);
// `[base+offset]`, some bytes past the address.
emit::Operand address_operand(const Address& address, u32 bytes = 0);
void check_writable(const Address& address);

}  // namespace ptxx::detail::plain
