#include "intrinsics/ordering.hpp"

#include <ptxx/dsl/intrinsics/indices.hpp>

#include <fmt/core.h>

namespace ptxx {
namespace {

using detail::Builder;
using detail::Effect;
using emit::Modifier;
using emit::Opcode;

template <class T>
Value<T> reducing_barrier(Modifier operation, detail::Tested condition, Location where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  const detail::Mnemonic mnemonic{Opcode::bar, {Modifier::red, operation}, {detail::arithmetic_type(scalar_of<T>)}};
  const detail::Handle result =
      builder.compute(scalar_of<T>, mnemonic, {detail::evaluate(0), detail::truth_of(condition.value)}, Effect::writes);
  builder.arena.note_barrier(builder);
  return {detail::Adopt{}, result};
}

// Waiting for more warps than the block has would never end.
void check_named_barrier(const NamedBarrier& barrier) {
  Builder& builder = Builder::current();
  const u64 number = barrier.number.constant_bits().value_or(1);
  const u64 threads = barrier.threads.constant_bits().value_or(warp_size);
  const u64 most = detail::aligned_up(builder.leaf(block_size()).bound, warp_size);
  if (number < 1 || number > 15 || threads == 0 || threads % warp_size != 0 || threads > most) {
    builder.refuse(
        fmt::format("a named barrier has a number from 1 to 15, and a multiple of 32 threads up to {}", most));
  }
}

void named_barrier(Modifier operation, const NamedBarrier& barrier, Location where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  check_named_barrier(barrier);
  builder.emit({Opcode::bar, {operation}}, {builder.operand(barrier.number), builder.operand(barrier.threads)},
               Effect::writes);
}

}  // namespace

void sync_block(Location where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  detail::Arena::emit_barrier(builder);
  builder.arena.note_barrier(builder);
}

Value<bool> sync_block_any(detail::Tested condition, Location where) {
  return reducing_barrier<bool>(Modifier::or_, condition, where);
}

Value<bool> sync_block_all(detail::Tested condition, Location where) {
  return reducing_barrier<bool>(Modifier::and_, condition, where);
}

Value<u32> sync_block_count(detail::Tested condition, Location where) {
  return reducing_barrier<u32>(Modifier::popc, condition, where);
}

void sync_block(const NamedBarrier& barrier, Location where) { named_barrier(Modifier::sync, barrier, where); }

void arrive(const NamedBarrier& barrier, Location where) { named_barrier(Modifier::arrive, barrier, where); }

Value<u32> sync_block_count(const NamedBarrier& barrier, detail::Tested condition, Location where) {
  const AtLine at{where};
  check_named_barrier(barrier);
  const detail::Mnemonic mnemonic{Opcode::bar, {Modifier::red, Modifier::popc}, {emit::Type::u32}};
  return {detail::Adopt{}, Builder::current().compute(
                               Scalar::u32, mnemonic,
                               {barrier.number, barrier.threads, detail::truth_of(condition.value)}, Effect::writes)};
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
