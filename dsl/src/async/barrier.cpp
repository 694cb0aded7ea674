#include <ptxx/dsl/async/cluster.hpp>
#include <ptxx/dsl/control/loops.hpp>
#include <ptxx/dsl/memory/shared.hpp>

#include "async/transfers.hpp"

namespace ptxx {

using detail::Builder;
using detail::Effect;
using detail::Intrinsic;
using detail::memory_operand;
using emit::Modifier;
using emit::Opcode;

namespace {

// Without a scope, an arrival is a release and a wait an acquire within the block.
detail::Mnemonic barrier_mnemonic(emit::Modifiers modifiers, const AnyPointer& word, Scope scope = Scope::block,
                                  Modifier order = Modifier::release) {
  if (scope > Scope::cluster) { Builder::current().refuse("a PhaseBarrier has Scope::block or Scope::cluster"); }
  if (scope == Scope::cluster) {
    modifiers.push_back(order);
    modifiers.push_back(Modifier::cluster);
  }
  modifiers.push_back(detail::space_modifier(word.space()));
  return {Opcode::mbarrier, modifiers, {emit::Type::b64}};
}

// A barrier counts arrivals and bytes in 20 bits.
emit::Operand count_operand(const Value<u32>& count, u32 least, std::string_view things) {
  constexpr u64 most = (1U << 20) - 1;
  Builder& builder = Builder::current();
  if (const std::optional<u64> known = count.constant_bits(); known && (*known < least || *known > most)) {
    builder.refuse(fmt::format("a PhaseBarrier counts {} to {} {}, not {}", least, most, things, *known));
  }
  return builder.operand(count);
}

Intrinsic arrival(std::string_view name, const emit::Modifiers& modifiers, const AnyPointer& word, Scope scope) {
  return {name, barrier_mnemonic(modifiers, word, scope), {emit::Operand{}, memory_operand(word)}};
}

void arrive_and_expect(const AnyPointer& word, Scope scope, const Value<u32>& bytes) {
  Intrinsic arrive = arrival("arrive_expecting", {Modifier::arrive, Modifier::expect_tx}, word, scope);
  arrive.operands.push_back(count_operand(bytes, 0, "bytes"));
  arrive.trace();
}

Value<bool> phase_has_ended(Modifier test, const AnyPointer& word, Scope scope, const Value<u32>& parity) {
  Builder& builder = Builder::current();
  if (const u64 known = parity.constant_bits().value_or(0); known > 1) {
    builder.refuse(fmt::format("a parity is 0 or 1, not {}; pass the phase's number % 2", known));
  }
  const detail::Handle ended = builder.fresh(Scalar::boolean);
  builder.emit(barrier_mnemonic({test, Modifier::parity}, word, scope, Modifier::acquire),
               {builder.operand(ended), memory_operand(word), builder.operand(parity)}, Effect::writes, true);
  builder.require_support("PhaseBarrier");
  return {detail::Adopt{}, ended};
}

Scope publishing_scope(Scope scope) {
  if (scope != Scope::cluster) {
    Builder::current().refuse(
        "to publish writes to another block, make the barrier with Scope::cluster; to tell it "
        "only that reading has finished, call signal()");
  }
  return scope;
}

}  // namespace

PhaseBarrier::PhaseBarrier(Scope scope, Location where) : PhaseBarrier(shared<u64>(1, 0, where), scope) {}

PhaseBarriers::PhaseBarriers(std::size_t count, Scope scope, Location where)
    : words_(shared<u64>(count, 0, where)), scope_(scope) {}

void PhaseBarrier::initialise(const Value<u32>& arrivals, Location where) const {
  const AtLine at{where};
  Intrinsic{"PhaseBarrier",
            barrier_mnemonic({Modifier::init}, word_),
            {memory_operand(word_), count_operand(arrivals, 1, "arrivals")}}
      .trace();
  if (current_target() >= sm_90) { fence_bulk_copies(); }
}

void PhaseBarrier::invalidate(Location where) const {
  const AtLine at{where};
  Intrinsic{"PhaseBarrier", barrier_mnemonic({Modifier::inval}, word_), {memory_operand(word_)}}.trace();
}

void PhaseBarrier::arrive(const Value<u32>& count, Location where) const {
  const AtLine at{where};
  const bool single = count.constant_bits() == 1;
  Intrinsic arrive = arrival(single ? "PhaseBarrier" : "arrive with a count", {Modifier::arrive}, word_, scope_);
  if (!single) { arrive.operands.push_back(count_operand(count, 1, "arrivals")); }
  arrive.trace();
}

void PhaseBarrier::arrive_and_drop(Location where) const {
  const AtLine at{where};
  arrival("PhaseBarrier", {Modifier::arrive_drop}, word_, scope_).trace();
}

void PhaseBarrier::arrive_after_copies(Location where) const {
  const AtLine at{where};
  Intrinsic{"PhaseBarrier",
            {Opcode::cp_async_mbarrier_arrive, {Modifier::noinc, Modifier::shared}, {emit::Type::b64}},
            {memory_operand(word_)}}
      .trace();
}

void PhaseBarrier::expect(const Value<u32>& bytes, Location where) const {
  const AtLine at{where};
  Intrinsic{"expect",
            barrier_mnemonic({Modifier::expect_tx}, word_),
            {memory_operand(word_), count_operand(bytes, 0, "bytes")}}
      .trace();
}

void PhaseBarrier::arrive_expecting(const Value<u32>& bytes, Location where) const {
  const AtLine at{where};
  arrive_and_expect(word_, scope_, bytes);
}

void PhaseBarrier::wait(const Value<u32>& parity, Location where) const {
  const AtLine at{where};
  // `try_wait` lets the hardware suspend the warp.
  const Modifier test = current_target() >= sm_90 ? Modifier::try_wait : Modifier::test_wait;
  while_ (!phase_has_ended(test, word_, scope_, parity)) {}
}

Value<bool> PhaseBarrier::test(const Value<u32>& parity, Location where) const {
  const AtLine at{where};
  return phase_has_ended(Modifier::test_wait, word_, scope_, parity);
}

RemoteBarrier PhaseBarrier::in_block(const Value<u32>& rank, Location where) const {
  return {ptxx::in_block(word_, rank, where), scope_};
}

void RemoteBarrier::arrive(Location where) const {
  const AtLine at{where};
  arrival("RemoteBarrier", {Modifier::arrive}, word_, publishing_scope(scope_)).trace();
}

void RemoteBarrier::arrive_expecting(const Value<u32>& bytes, Location where) const {
  const AtLine at{where};
  arrive_and_expect(word_, publishing_scope(scope_), bytes);
}

void RemoteBarrier::signal(Location where) const {
  const AtLine at{where};
  arrival("RemoteBarrier", {Modifier::arrive}, word_, Scope::block).trace();
}

}  // namespace ptxx
