#include <ptxx/dsl/async/bulk.hpp>
#include <ptxx/dsl/control/loops.hpp>
#include <ptxx/dsl/memory/shared.hpp>

#include "async/direction.hpp"

namespace ptxx {

using detail::Builder;
using detail::Effect;
using emit::Modifier;
using emit::Opcode;

namespace {

void emit_intrinsic(std::string_view name, const detail::Mnemonic& mnemonic,
                    const std::vector<emit::Operand>& operands) {
  Builder& builder = Builder::current();
  builder.emit(mnemonic, operands, Effect::writes);
  builder.require_support(name);
}

emit::Operand memory_operand(const AnyPointer& pointer) { return detail::address_operand(pointer.address()); }

emit::Operand size_operand(const Value<u32>& bytes) {
  Builder& builder = Builder::current();
  if (const std::optional<u64> known = bytes.constant_bits(); known && *known % bulk_alignment != 0) {
    builder.refuse(fmt::format("a bulk copy of {} bytes is not a multiple of {}", *known, bulk_alignment));
  }
  return builder.operand(bytes);
}

}  // namespace

PhaseBarrier::PhaseBarrier(Location where) : word_(shared<u64>(1, 0, where)) {}

void PhaseBarrier::initialise(const Value<u32>& arrivals, Location where) const {
  const AtLine at{where};
  emit_intrinsic("PhaseBarrier", {Opcode::mbarrier, {Modifier::init, Modifier::shared}, {emit::Type::b64}},
                 {memory_operand(word_), Builder::current().operand(arrivals)});
  if (current_target() >= sm_90) { fence_bulk_copies(); }
}

void PhaseBarrier::arrive(Location where) const {
  const AtLine at{where};
  emit_intrinsic("PhaseBarrier", {Opcode::mbarrier, {Modifier::arrive, Modifier::shared}, {emit::Type::b64}},
                 {emit::Operand{}, memory_operand(word_)});
}

void PhaseBarrier::arrive_expecting(const Value<u32>& bytes, Location where) const {
  const AtLine at{where};
  emit_intrinsic("arrive_expecting",
                 {Opcode::mbarrier, {Modifier::arrive, Modifier::expect_tx, Modifier::shared}, {emit::Type::b64}},
                 {emit::Operand{}, memory_operand(word_), Builder::current().operand(bytes)});
}

void PhaseBarrier::wait(const Value<u32>& parity, Location where) const {
  const AtLine at{where};
  Builder& builder = Builder::current();
  // `try_wait` lets the hardware suspend the warp.
  const Modifier test = current_target() >= sm_90 ? Modifier::try_wait : Modifier::test_wait;
  const auto has_ended = [&] {
    const detail::Handle ended = builder.fresh(Scalar::boolean);
    builder.emit({Opcode::mbarrier, {test, Modifier::parity, Modifier::shared}, {emit::Type::b64}},
                 {builder.operand(ended), memory_operand(word_), builder.operand(parity)}, Effect::writes, true);
    builder.require_support("PhaseBarrier");
    return Value<bool>{detail::Adopt{}, ended};
  };
  while_ (!has_ended()) {}
}

void bulk_load(const AnyPointer& to, const AnyPointer& from, const Value<u32>& bytes, const PhaseBarrier& barrier,
               Location where) {
  const AtLine at{where};
  detail::check_direction("bulk_load", to, from, Space::shared);
  // A block is a cluster of its own, and this spelling needs an older PTX version than `.shared::cta`.
  emit_intrinsic(
      "bulk_load",
      {Opcode::cp_async_bulk, {Modifier::shared_cluster, Modifier::global, Modifier::mbarrier_complete_tx_bytes}},
      {memory_operand(to), memory_operand(from), size_operand(bytes), memory_operand(barrier.word())});
}

void bulk_store(const AnyPointer& to, const AnyPointer& from, const Value<u32>& bytes, Location where) {
  const AtLine at{where};
  detail::check_direction("bulk_store", to, from, Space::global);
  emit_intrinsic("bulk_store", {Opcode::cp_async_bulk, {Modifier::global, Modifier::shared_cta, Modifier::bulk_group}},
                 {memory_operand(to), memory_operand(from), size_operand(bytes)});
}

void wait_for_bulk_stores(BulkStage stage, Location where) {
  const AtLine at{where};
  emit_intrinsic("wait_for_bulk_stores", {Opcode::cp_async_bulk, {Modifier::commit_group}}, {});
  emit::Modifiers modifiers{Modifier::wait_group};
  if (stage == BulkStage::read) { modifiers.push_back(Modifier::read); }
  Builder::current().emit({Opcode::cp_async_bulk, modifiers}, {emit::Operand::integer(0)}, Effect::writes);
}

void bulk_prefetch(const AnyPointer& from, const Value<u32>& bytes, Location where) {
  const AtLine at{where};
  if (from.space() != Space::global) { Builder::current().refuse("bulk_prefetch needs global memory"); }
  emit_intrinsic("bulk_prefetch", {Opcode::cp_async_bulk, {Modifier::prefetch, Modifier::l2, Modifier::global}},
                 {memory_operand(from), size_operand(bytes)});
}

void fence_bulk_copies(Space space, Location where) {
  const AtLine at{where};
  if (space != Space::shared && space != Space::global) {
    Builder::current().refuse("bulk copies touch only Space::shared and Space::global");
  }
  const Modifier memory = space == Space::shared ? Modifier::shared_cta : Modifier::global;
  emit_intrinsic("fence_bulk_copies", {Opcode::fence, {Modifier::proxy, Modifier::async, memory}}, {});
}

}  // namespace ptxx
