#include <ptxx/dsl/async/bulk.hpp>

#include "async/transfers.hpp"

namespace ptxx {

using detail::Builder;
using detail::Intrinsic;
using detail::memory_operand;
using emit::Modifier;
using emit::Opcode;

namespace {

emit::Operand size_operand(const Value<u32>& bytes) {
  Builder& builder = Builder::current();
  if (const std::optional<u64> known = bytes.constant_bits(); known && *known % bulk_alignment != 0) {
    builder.refuse(fmt::format("a bulk copy of {} bytes is not a multiple of {}", *known, bulk_alignment));
  }
  return builder.operand(bytes);
}

Intrinsic counted_copy(std::string_view name, const AnyPointer& to, const AnyPointer& from, const Value<u32>& bytes,
                       const AnyPointer& barrier) {
  const bool sends = barrier.space() == Space::cluster;
  detail::check_direction(name, to.address(), barrier.space(), from.address(), sends ? Space::shared : Space::global);
  // A block is a cluster of its own, and this spelling needs an older PTX version than `.shared::cta`.
  return {name,
          {Opcode::cp_async_bulk,
           {Modifier::shared_cluster, sends ? Modifier::shared_cta : Modifier::global,
            Modifier::mbarrier_complete_tx_bytes}},
          {memory_operand(to), memory_operand(from), size_operand(bytes), memory_operand(barrier)}};
}

Intrinsic outward_copy(std::string_view name, const AnyPointer& to, const AnyPointer& from, const Value<u32>& bytes) {
  detail::check_direction(name, to.address(), Space::global, from.address(), Space::shared);
  return {name,
          {Opcode::cp_async_bulk, {Modifier::global, Modifier::shared_cta, Modifier::bulk_group}},
          {memory_operand(to), memory_operand(from), size_operand(bytes)}};
}

}  // namespace

void bulk_load(const AnyPointer& to, const AnyPointer& from, const Value<u32>& bytes, const PhaseBarrier& barrier,
               Location where) {
  const AtLine at{where};
  counted_copy("bulk_load", to, from, bytes, barrier.word()).hinted(from.address()).trace();
}

void bulk_multicast(const AnyPointer& to, const AnyPointer& from, const Value<u32>& bytes, const PhaseBarrier& barrier,
                    const Value<u32>& blocks, Location where) {
  const AtLine at{where};
  counted_copy("bulk_multicast", to, from, bytes, barrier.word()).multicast(blocks).hinted(from.address()).trace();
}

void bulk_send(const AnyPointer& to, const AnyPointer& from, const Value<u32>& bytes, const RemoteBarrier& barrier,
               Location where) {
  const AtLine at{where};
  counted_copy("bulk_send", to, from, bytes, barrier.word()).trace();
}

void bulk_store(const AnyPointer& to, const AnyPointer& from, const Value<u32>& bytes, Location where) {
  const AtLine at{where};
  outward_copy("bulk_store", to, from, bytes).hinted(to.address()).trace();
}

void bulk_reduce(BulkReduction reduction, const AnyPointer& to, const AnyPointer& from, const Value<u32>& bytes,
                 Location where) {
  const AtLine at{where};
  Intrinsic copy = outward_copy("bulk_reduce", to, from, bytes);
  detail::check_pointer(from.address(), Space::shared, to.element(), false, where);
  copy.hinted(to.address()).reducing(reduction, to.element()).trace();
}

void commit_bulk_stores(Location where) {
  const AtLine at{where};
  Intrinsic{"a group of bulk stores", {Opcode::cp_async_bulk, {Modifier::commit_group}}}.trace();
}

void wait_for_bulk_groups(u32 pending, BulkStage stage, Location where) {
  const AtLine at{where};
  emit::Modifiers modifiers{Modifier::wait_group};
  if (stage == BulkStage::read) { modifiers.push_back(Modifier::read); }
  Intrinsic{"a group of bulk stores", {Opcode::cp_async_bulk, modifiers}, {emit::Operand::integer(pending)}}.trace();
}

void wait_for_bulk_stores(BulkStage stage, Location where) {
  commit_bulk_stores(where);
  wait_for_bulk_groups(0, stage, where);
}

void bulk_prefetch(const AnyPointer& from, const Value<u32>& bytes, Location where) {
  const AtLine at{where};
  if (from.space() != Space::global) { Builder::current().refuse("bulk_prefetch needs global memory"); }
  Intrinsic{"bulk_prefetch",
            {Opcode::cp_async_bulk, {Modifier::prefetch, Modifier::l2, Modifier::global}},
            {memory_operand(from), size_operand(bytes)}}
      .hinted(from.address())
      .trace();
}

void fence_bulk_copies(Space space, Location where) {
  const AtLine at{where};
  if (space == Space::constant || space == Space::local) {
    Builder::current().refuse("bulk copies touch only shared and global memory");
  }
  emit::Modifiers modifiers{Modifier::proxy, Modifier::async};
  if (space != Space::any) {
    modifiers.push_back(space == Space::shared ? Modifier::shared_cta : detail::space_modifier(space));
  }
  Intrinsic{"fence_bulk_copies", {Opcode::fence, modifiers}}.trace();
}

}  // namespace ptxx
