#include "intrinsics/ordering.hpp"

namespace ptxx {
namespace {

using detail::Builder;
using detail::Effect;
using emit::Modifier;
using emit::Opcode;

template <class T>
Value<T> reducing_barrier(Modifier operation, const Value<bool>& condition, Location where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  const detail::Mnemonic mnemonic{Opcode::bar, {Modifier::red, operation}, {detail::arithmetic_type(scalar_of<T>)}};
  const detail::Handle result =
      builder.compute(scalar_of<T>, mnemonic, {detail::evaluate(0), condition}, Effect::writes);
  builder.arena.note_barrier(builder);
  return {detail::Adopt{}, result};
}

}  // namespace

void sync_block(Location where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  detail::Arena::emit_barrier(builder);
  builder.arena.note_barrier(builder);
}

Value<bool> sync_block_any(const Value<bool>& condition, Location where) {
  return reducing_barrier<bool>(Modifier::or_, condition, where);
}

Value<bool> sync_block_all(const Value<bool>& condition, Location where) {
  return reducing_barrier<bool>(Modifier::and_, condition, where);
}

Value<u32> sync_block_count(const Value<bool>& condition, Location where) {
  return reducing_barrier<u32>(Modifier::popc, condition, where);
}

void sync_warp(const Value<u32>& lanes, Location where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  builder.emit({Opcode::bar, {Modifier::warp, Modifier::sync}}, {builder.operand(lanes)}, Effect::writes);
}

void fence(Order order, Scope scope, Location where) {
  const AtLine at{where};
  if (order == Order::relaxed) { return; }
  const Modifier strength = order == Order::seq_cst ? Modifier::sc : Modifier::acq_rel;
  Builder::current().emit({Opcode::fence, {strength, detail::scope_modifier(scope)}}, {}, Effect::writes);
}

}  // namespace ptxx
