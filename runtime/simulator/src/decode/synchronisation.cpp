// Barriers, fences and warp operations.
#include "decode/builder.hpp"
#include "execute/handlers.hpp"

namespace ptxx::simulator {
namespace {

Slot post_to_mailbox(Builder& builder, const Operand& operand, Type type) {
  const Slot mailbox = mailbox_slot(is_wide(type));
  builder.move(mailbox, builder.source(operand, type));
  return mailbox;
}

/// Operand 0 is the result, with an optional predicate, and the last one is the member mask.
Step& add_warp_operation(Builder& builder, WarpOperation operation, Type result, std::array<Slot, 3> sources) {
  builder.require(builder.take(Modifier::sync));
  const Operand& target = builder.operand(0);
  const bool is_pair = target.kind == Operand::Kind::pair;
  builder.require(is_pair ? target.items.size() == 2 : operation != WarpOperation::elect);
  const Slot members = builder.source(builder.operand_count() - 1, Type::b32);
  const Slot value = builder.destination(is_pair ? target.items[0] : target, result);
  const Slot flag = is_pair ? builder.destination(target.items[1], Type::pred) : Slot{};
  Step& step = builder.add(Flow::control, gather_warp, {members, sources[0], sources[1], sources[2]},
                           static_cast<u32>(operation));
  step.results = {value, flag};
  return step;
}

WarpOperation take_operation(Builder& builder, WarpOperation first, std::initializer_list<Modifier> modifiers) {
  return static_cast<WarpOperation>(static_cast<u32>(first) + builder.require_one_of(modifiers));
}

void decode_shuffle(Builder& builder) {
  const WarpOperation mode =
      take_operation(builder, WarpOperation::shuffle_up, {Modifier::up, Modifier::down, Modifier::bfly, Modifier::idx});
  builder.require(builder.operand_count() == 5);
  add_warp_operation(builder, mode, Type::b32,
                     {post_to_mailbox(builder, builder.operand(1), Type::b32), builder.source(2, Type::b32),
                      builder.source(3, Type::b32)});
}

Step& decode_exchange(Builder& builder, WarpOperation operation, Type result, Type offered) {
  builder.require(builder.operand_count() == 3);
  return add_warp_operation(builder, operation, result, {post_to_mailbox(builder, builder.operand(1), offered)});
}

void decode_cluster_barrier(Builder& builder) {
  builder.ignore({Modifier::aligned});
  const bool waits = builder.require_one_of({Modifier::arrive, Modifier::wait}) == 1;
  const Semantics semantics = take_semantics(builder, {.releases = true});
  builder.add(waits ? Flow::control : Flow::effect, waits ? wait_at_cluster_barrier : arrive_at_cluster_barrier)
      .access.semantics = semantics;
}

void decode_barrier(Builder& builder) {
  if (builder.take(Modifier::cluster)) { return decode_cluster_barrier(builder); }
  if (builder.take(Modifier::warp)) {
    builder.require(builder.take(Modifier::sync));
    builder.add(Flow::control, gather_warp, {builder.source(0, Type::b32)}, static_cast<u32>(WarpOperation::sync));
    return;
  }
  builder.ignore({Modifier::cta});
  const u32 aligned = builder.take(Modifier::aligned) || builder.opcode() == Opcode::bar ? BarrierForm::aligned : 0;
  u32 kind = builder.require_one_of({Modifier::sync, Modifier::arrive, Modifier::red});
  const bool reduces = kind == BarrierForm::count;
  const std::size_t first = reduces ? 1 : 0;
  const Slot number = builder.source(first, Type::u32);
  const Slot threads = builder.operand_count() > 2 * first + 1 ? builder.source(first + 1, Type::u32) : Slot{};
  Slot result;
  if (reduces) {
    kind += builder.require_one_of({Modifier::popc, Modifier::and_, Modifier::or_});
    post_to_mailbox(builder, builder.operand(builder.operand_count() - 1), Type::pred);
    result = builder.destination(builder.operand(0), builder.type());
  }
  builder.add(Flow::control, arrive_at_barrier, {number, threads}, kind | aligned).results[0] = result;
}

void decode_fence(Builder& builder) {
  if (builder.take(Modifier::proxy)) {
    builder.require(builder.take(Modifier::async));
    builder.add(Flow::effect, fence_async_proxy).access.space = take_space(builder);
    return;
  }
  const Semantics semantics = take_semantics(builder, {.strong = true, .acquires = true, .releases = true});
  // The fence for the initialisation of mbarriers is taken to release everything.
  builder.ignore({Modifier::mbarrier_init});
  builder.add(Flow::effect, fence_memory).access.semantics = semantics;
}

}  // namespace

bool decode_synchronisation(Builder& builder) {
  switch (builder.opcode()) {
    case Opcode::bar:
    case Opcode::barrier: decode_barrier(builder); break;
    case Opcode::fence:
    case Opcode::membar: decode_fence(builder); break;
    case Opcode::shfl: decode_shuffle(builder); break;
    case Opcode::vote:
      decode_exchange(builder,
                      take_operation(builder, WarpOperation::vote_all,
                                     {Modifier::all, Modifier::any, Modifier::uni, Modifier::ballot}),
                      builder.type(), Type::pred);
      break;
    case Opcode::match:
      decode_exchange(builder, take_operation(builder, WarpOperation::match_any, {Modifier::any, Modifier::all}),
                      Type::b32, builder.type());
      break;
    case Opcode::redux: {
      builder.require(!is_floating(builder.type()));
      const Combine combine = take_combine(builder, builder.type());
      decode_exchange(builder, WarpOperation::reduce, builder.type(), builder.type()).combine = combine;
      break;
    }
    case Opcode::elect: add_warp_operation(builder, WarpOperation::elect, Type::b32, {}); break;
    case Opcode::activemask: {
      const Slot result = builder.destination(builder.operand(0), Type::b32);
      builder.add(Flow::effect, read_active_mask).results[0] = result;
      break;
    }
    default: return false;
  }
  return true;
}

}  // namespace ptxx::simulator
