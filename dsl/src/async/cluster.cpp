#include <ptxx/dsl/async/cluster.hpp>
#include <ptxx/dsl/memory/vector_access.hpp>

#include "async/transfers.hpp"
#include "intrinsics/axes.hpp"

namespace ptxx {

using detail::Builder;
using detail::Computed;
using detail::Intrinsic;
using emit::Modifier;
using emit::Opcode;
using emit::Special;

namespace {

Computed<u32> cluster_register(Special x, Axis axis, u64 bound, Location where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  const Special special = detail::along(x, axis);
  builder.require_target(emit::requirement_of(special).target, "a cluster");
  return Computed<u32>{bound == 0 ? builder.constant(Scalar::u32, 0) : builder.special(special, bound)};
}

u64 most_of(const Computed<u32>& value) { return Builder::current().leaf(value).bound; }

}  // namespace

Computed<u32> cluster_size(Axis axis, Location where) {
  const std::optional<BlockShape>& cluster = Builder::current(where).options.cluster;
  return cluster ? detail::declared_extent(*cluster, axis)
                 : cluster_register(Special::cluster_nctaid_x, axis, max_cluster_blocks, where);
}

Computed<u32> cluster_size(Location where) {
  return Builder::current(where).options.cluster
             ? detail::volume<u32>(cluster_size)
             : cluster_register(Special::cluster_nctarank, Axis::x, max_cluster_blocks, where);
}

Computed<u32> cluster_rank(Axis axis, Location where) {
  return cluster_register(Special::cluster_ctaid_x, axis, most_of(cluster_size(axis, where)) - 1, where);
}

Computed<u32> cluster_rank(Location where) {
  return cluster_register(Special::cluster_ctarank, Axis::x, most_of(cluster_size(where)) - 1, where);
}

Computed<u32> cluster_count(Axis axis, Location where) {
  return cluster_register(Special::nclusterid_x, axis, most_of(grid_size(axis, where)), where);
}

Computed<u32> cluster_index(Axis axis, Location where) {
  return cluster_register(Special::clusterid_x, axis, most_of(grid_size(axis, where)) - 1, where);
}

Computed<u32> cluster_count(Location where) {
  const AtLine at{where};
  return detail::volume<u32>(cluster_count);
}

Computed<u32> cluster_index(Location where) {
  const AtLine at{where};
  return detail::linear<u32>(cluster_index, cluster_count);
}

void arrive_cluster(Order order, Location where) {
  const AtLine at{where};
  if (order != Order::relaxed && order != Order::release) {
    Builder::current().refuse("arrive_cluster is Order::release or Order::relaxed");
  }
  emit::Modifiers modifiers{Modifier::cluster, Modifier::arrive};
  if (order == Order::relaxed) { modifiers.push_back(Modifier::relaxed); }
  Intrinsic{"a cluster", {Opcode::barrier, modifiers}}.trace();
}

void wait_cluster(Location where) {
  const AtLine at{where};
  Intrinsic{"a cluster", {Opcode::barrier, {Modifier::cluster, Modifier::wait}}}.trace();
}

void sync_cluster(Location where) {
  arrive_cluster(Order::release, where);
  wait_cluster(where);
  Builder& builder = Builder::current();
  builder.arena.note_barrier(builder);
}

AnyPointer in_block(const AnyPointer& pointer, const Value<u32>& rank, Location where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  if (pointer.space() != Space::shared) { builder.refuse("in_block needs a pointer to this block's shared memory"); }
  const u64 blocks = most_of(cluster_size());
  if (const u64 known = rank.constant_bits().value_or(0); known >= blocks) {
    builder.refuse(fmt::format("there is no block of rank {} in a cluster of at most {}", known, blocks));
  }
  detail::Address remote = pointer.address();
  remote.space = Space::cluster;
  remote.value =
      builder.compute(Scalar::u32, {Opcode::mapa, {Modifier::shared_cluster}, {emit::Type::u32}}, {remote.value, rank});
  return {detail::Adopt{}, remote};
}

void store_async(const AnyPointer& to, const AnyValue& value, const RemoteBarrier& barrier, Location where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  const u32 bytes = to.element().size();
  if (to.space() != Space::cluster || (bytes != 4 && bytes != 8 && bytes != 16)) {
    builder.refuse("store_async needs a pointer from in_block, to an element of 4, 8 or 16 bytes");
  }
  detail::check_writable(to.address());
  emit::Modifiers modifiers{Modifier::async, Modifier::shared_cluster, Modifier::mbarrier_complete_tx_bytes};
  std::vector<emit::Operand> words;
  for (const detail::Handle word : detail::to_words(coerce(value, to.element()), sizeof(u32))) {
    words.push_back(builder.in_register(word));
  }
  if (words.size() > 1) { modifiers.push_back(words.size() == 2 ? Modifier::v2 : Modifier::v4); }
  const emit::Operand data = words.size() > 1 ? emit::Operand::group(emit::Operand::Kind::vector, words) : words[0];
  Intrinsic{"store_async",
            {Opcode::st, modifiers, {emit::Type::b32}},
            {detail::memory_operand(to), data, detail::memory_operand(barrier.word())}}
      .trace();
}

}  // namespace ptxx
