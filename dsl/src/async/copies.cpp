#include <ptxx/dsl/async/copies.hpp>
#include <ptxx/dsl/memory/vector_access.hpp>

#include "async/direction.hpp"

namespace ptxx {

using detail::Builder;
using detail::Effect;
using emit::Modifier;
using emit::Opcode;

void copy_async(const AnyPointer& to, const AnyPointer& from, u32 bytes, Location where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  detail::check_direction("copy_async", to, from, Space::shared);
  if (bytes != 4 && bytes != 8 && bytes != 16) {
    builder.refuse(fmt::format("copy_async moves 4, 8 or 16 bytes, not {}", bytes));
  }
  if (current_target() < sm_80) {
    store(to.as<u32>(), load(from.as<u32>(), bytes / 4));
    return;
  }
  // Only a copy of 16 bytes can bypass L1.
  const Modifier level = bytes == 16 ? Modifier::cg : Modifier::ca;
  builder.emit(
      {Opcode::cp_async, {level, Modifier::shared, Modifier::global}},
      {detail::address_operand(to.address()), detail::address_operand(from.address()), emit::Operand::integer(bytes)},
      Effect::writes);
}

void commit_copies(Location where) {
  const AtLine at{where};
  if (current_target() < sm_80) { return; }
  Builder::current().emit({Opcode::cp_async, {Modifier::commit_group}}, {}, Effect::writes);
}

void wait_for_copies(u32 pending, Location where) {
  const AtLine at{where};
  if (current_target() < sm_80) { return; }
  Builder::current().emit({Opcode::cp_async, {Modifier::wait_group}}, {emit::Operand::integer(pending)},
                          Effect::writes);
}

}  // namespace ptxx
