#include <ptxx/dsl/async/copies.hpp>
#include <ptxx/dsl/control/loops.hpp>
#include <ptxx/dsl/memory/vector_access.hpp>

#include "async/transfers.hpp"

namespace ptxx {

using detail::Builder;
using detail::Effect;
using emit::Modifier;
using emit::Opcode;

namespace {

detail::Intrinsic small_copy(std::string_view name, const AnyPointer& to, const AnyPointer& from, u32 bytes) {
  detail::check_direction(name, to.address(), Space::shared, from.address(), Space::global);
  if (bytes != 4 && bytes != 8 && bytes != 16) {
    Builder::current().refuse(fmt::format("{} moves 4, 8 or 16 bytes, not {}", name, bytes));
  }
  // Only a copy of 16 bytes can bypass L1.
  const Modifier level = bytes == 16 ? Modifier::cg : Modifier::ca;
  return {name,
          {Opcode::cp_async, {level, Modifier::shared, Modifier::global}},
          {detail::memory_operand(to), detail::memory_operand(from), emit::Operand::integer(bytes)}};
}

}  // namespace

void copy_async(const AnyPointer& to, const AnyPointer& from, u32 bytes, Location where) {
  const AtLine at{where};
  detail::Intrinsic copy = small_copy("copy_async", to, from, bytes);
  if (current_target() < sm_80) {
    store(to.as<u32>(), load(from.as<u32>(), bytes / 4));
    return;
  }
  copy.hinted(from.address()).trace();
}

void copy_async_padded(const AnyPointer& to, const AnyPointer& from, u32 bytes, const Value<u32>& valid_bytes,
                       Location where) {
  const AtLine at{where};
  detail::Intrinsic copy = small_copy("copy_async_padded", to, from, bytes);
  const Value<u32> read = min(valid_bytes, bytes);
  if (current_target() < sm_80) {
    for (const Value byte : range(read)) { to.as<u8>()[byte] = from.as<u8>()[byte]; }
    for (const Value byte : range(read, bytes)) { to.as<u8>()[byte] = 0; }
    return;
  }
  copy.operands.push_back(Builder::current().operand(read));
  copy.hinted(from.address()).trace();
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
