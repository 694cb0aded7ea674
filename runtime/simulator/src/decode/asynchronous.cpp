// Asynchronous copies and mbarrier objects.
#include "access/handlers.hpp"
#include "arithmetic/lanewise.hpp"
#include "decode/builder.hpp"

namespace ptxx::simulator {
namespace {

bool decode_group(Builder& builder, GroupKind kind) {
  const bool waits_for_all = builder.take(Modifier::wait_all);
  const bool commits = waits_for_all || builder.take(Modifier::commit_group);
  const bool waits = waits_for_all || builder.take(Modifier::wait_group);
  if (commits) { builder.add(Flow::effect, commit_group, {}, static_cast<u32>(kind)); }
  if (waits) {
    const Slot unfinished = waits_for_all ? Slot{} : builder.source(0, Type::u32);
    builder.require(unfinished.constant);
    if (kind == GroupKind::bulk && builder.take(Modifier::read)) { kind = GroupKind::bulk_reads; }
    builder.add(Flow::effect, wait_for_groups, {unfinished}, static_cast<u32>(kind));
  }
  return commits || waits;
}

void decode_copy(Builder& builder) {
  builder.require(take_space(builder) == Space::shared && builder.take(Modifier::global));
  const i64 size = builder.operand(2).value;
  builder.require(size == 4 || size == 8 || size == 16);
  Slot read = builder.constant(static_cast<u64>(size));
  if (count_without_policy(builder) > 3) {
    const Operand& limit = builder.operand(3);
    const bool is_flag = limit.kind == Operand::Kind::reg && builder.type_of(limit) == Type::pred;
    read = is_flag ? builder.apply(lanewise([](bool skips, u32 bytes) { return skips ? 0 : bytes; }),
                                   {builder.source(limit, Type::pred), read})
                   : builder.source(limit, Type::u32);
  }
  builder
      .add(Flow::effect, copy_async,
           {builder.whole_address(0, Space::shared), builder.whole_address(1, Space::global), read})
      .access = {.space = Space::shared, .element_bytes = static_cast<u8>(size)};
}

/// The steps of all mbarrier instructions have one shape.
struct BarrierInstruction {
  Handler handler;
  std::size_t address_operand = 0;
  std::array<Slot, 2> sources{};
  Slot result{};
  Semantics usual{};
  u32 variant = 0;
  bool always_releases = false;
};

void add_barrier_step(Builder& builder, const BarrierInstruction& instruction) {
  const Address address = builder.address(builder.operand(instruction.address_operand), take_space(builder));
  Semantics semantics = take_semantics(builder, instruction.usual);
  semantics.strong = false;
  semantics.releases |= instruction.always_releases;
  Step& step =
      builder.add(Flow::effect, instruction.handler,
                  {builder.sum_of(address), instruction.sources[0], instruction.sources[1]}, instruction.variant);
  step.access = {.space = address.space, .semantics = semantics};
  step.results[0] = instruction.result;
}

BarrierInstruction decode_memory_barrier(Builder& builder) {
  if (builder.take(Modifier::init)) { return {init_memory_barrier, 0, {builder.source(1, Type::u32)}}; }
  if (builder.take(Modifier::inval)) { return {invalidate_memory_barrier}; }
  if (builder.take_one_of({Modifier::test_wait, Modifier::try_wait})) {
    const bool by_parity = builder.take(Modifier::parity);
    // A time limit may follow.
    builder.ignore_operands();
    return {test_memory_barrier,
            1,
            {builder.source(2, by_parity ? Type::u32 : Type::b64)},
            builder.destination(builder.operand(0), Type::pred),
            {.acquires = true, .scope = Scope::block},
            by_parity ? 1U : 0U};
  }
  const bool expects = builder.take(Modifier::expect_tx);
  const bool drops = builder.take(Modifier::arrive_drop);
  if (!drops && !builder.take(Modifier::arrive)) {
    builder.require(expects || builder.take(Modifier::complete_tx));
    return {.handler = arrive_at_memory_barrier,
            .sources = {Slot{}, builder.source(1, Type::u32)},
            .variant = static_cast<u32>(expects ? Arrival::plain : Arrival::completes)};
  }
  builder.ignore({Modifier::no_complete});
  const Slot one = builder.constant(1);
  const Slot number = builder.operand_count() > 2 ? builder.source(2, Type::u32) : one;
  return {arrive_at_memory_barrier,
          1,
          {expects ? one : number, expects ? number : Slot{}},
          builder.destination(builder.operand(0), Type::b64),
          {.releases = true, .scope = Scope::block},
          static_cast<u32>(drops ? Arrival::drops : Arrival::plain)};
}

}  // namespace

std::size_t count_without_policy(Builder& builder) {
  ignore_cache_hints(builder);
  if (!builder.take(Modifier::l2_cache_hint)) { return builder.operand_count(); }
  builder.ignore_operands();
  return builder.operand_count() - 1;
}

void decode_completion(Builder& builder, u32 bytes) {
  builder.require(builder.take(Modifier::mbarrier_complete_tx_bytes));
  add_barrier_step(builder, {.handler = arrive_at_memory_barrier,
                             .address_operand = 2,
                             .sources = {Slot{}, builder.constant(bytes)},
                             .variant = static_cast<u32>(Arrival::completes),
                             .always_releases = true});
}

bool decode_asynchronous(Builder& builder) {
  switch (builder.opcode()) {
    case Opcode::cp_async:
      if (!decode_group(builder, GroupKind::copies)) { decode_copy(builder); }
      break;
    case Opcode::cp_async_bulk:
      if (!decode_group(builder, GroupKind::bulk)) { decode_bulk_copy(builder); }
      break;
    case Opcode::cp_reduce_async_bulk: decode_bulk_copy(builder); break;
    case Opcode::cp_async_mbarrier_arrive:
      add_barrier_step(builder, {arrive_after_copies, 0, {builder.constant(builder.take(Modifier::noinc) ? 1 : 0)}});
      break;
    case Opcode::mbarrier: add_barrier_step(builder, decode_memory_barrier(builder)); break;
    default: return false;
  }
  return true;
}

}  // namespace ptxx::simulator
