// Bulk and tensor copies.
#include "access/handlers.hpp"
#include "arithmetic/lanewise.hpp"
#include "decode/builder.hpp"

#include <ptxx/emit/tensor.hpp>

namespace ptxx::simulator {
namespace {

BulkForm take_bulk_form(Builder& builder) {
  const bool global = builder.take(Modifier::global);
  if (builder.take(Modifier::prefetch)) { return BulkForm::prefetch; }
  builder.require(take_space(builder) == Space::shared);
  if (builder.require_one_of({Modifier::bulk_group, Modifier::mbarrier_complete_tx_bytes}) == 0) {
    builder.require(global);
    return BulkForm::store;
  }
  if (global) { return builder.take(Modifier::multicast_cluster) ? BulkForm::multicast : BulkForm::load; }
  builder.require(builder.take(Modifier::shared_cluster));
  return BulkForm::send;
}

void decode_linear_copy(Builder& builder, BulkForm form) {
  if (form == BulkForm::prefetch) {
    builder.add(Flow::effect, prefetch_bulk, {builder.whole_address(0, Space::global), builder.source(1, Type::u32)});
    return;
  }
  const bool stores = form == BulkForm::store;
  const Space to = stores ? Space::global : Space::shared;
  Step& step = builder.add(Flow::effect, copy_bulk,
                           {builder.whole_address(0, to),
                            builder.whole_address(1, stores || form == BulkForm::send ? Space::shared : Space::global),
                            builder.source(2, Type::u32), stores ? Slot{} : builder.whole_address(3, Space::shared),
                            form == BulkForm::multicast ? builder.source(4, Type::u16) : Slot{}},
                           static_cast<u32>(form));
  step.access.space = to;
  if (builder.opcode() == Opcode::cp_reduce_async_bulk) {
    step.combine = take_combine(builder, builder.type());
    step.access.element_bytes = static_cast<u8>(emit::bits_of(builder.type()) / 8);
  }
}

/// The generic address of the map in `[map, {coordinates}]`.
Slot map_address(Builder& builder, const Operand& box) {
  const Address map =
      builder.address(Operand::group(Operand::Kind::address, {box.items[0]}, box.value), Space::generic);
  return builder.sum_of({map.base, map.offset + window_of(map.space), Space::generic});
}

void decode_tensor_copy(Builder& builder, BulkForm form) {
  builder.ignore({Modifier::tile});
  const u32 rank = 1 + builder.require_one_of(
                           {Modifier::rank_1, Modifier::rank_2, Modifier::rank_3, Modifier::rank_4, Modifier::rank_5});
  const bool loads = form == BulkForm::load || form == BulkForm::multicast;
  const Operand& box = builder.operand(loads ? 1 : 0);
  builder.require(form != BulkForm::send && box.items.size() == 2 && box.items[1].items.size() == rank);

  std::array<Slot, TensorWords::count> words{};
  for (u32 axis = 0; axis < rank; ++axis) { words[axis] = builder.source(box.items[1].items[axis], Type::s32); }
  if (form != BulkForm::prefetch) { words[TensorWords::tile] = builder.whole_address(loads ? 0 : 1, Space::shared); }
  if (loads) { words[TensorWords::barrier] = builder.whole_address(2, Space::shared); }
  if (form == BulkForm::multicast) { words[TensorWords::extra] = builder.source(3, Type::u16); }
  if (form == BulkForm::store && builder.opcode() == Opcode::cp_reduce_async_bulk) {
    form = BulkForm::reduce;
    words[TensorWords::extra] = builder.constant(take_reduction(builder));
  }
  const auto pair = [&](std::size_t first) {
    return builder.apply(lanewise([](u32 low, u32 high) { return u64{high} << 32 | low; }),
                         {words[first], words[first + 1]});
  };
  builder
      .add(Flow::effect, copy_tensor, {map_address(builder, box), pair(0), pair(2), pair(4), pair(6)},
           static_cast<u32>(form))
      .access.count = static_cast<u8>(rank);
}

}  // namespace

void decode_bulk_copy(Builder& builder) {
  count_without_policy(builder);
  const BulkForm form = take_bulk_form(builder);
  if (builder.take(Modifier::tensor)) {
    decode_tensor_copy(builder, form);
  } else {
    decode_linear_copy(builder, form);
  }
}

}  // namespace ptxx::simulator
