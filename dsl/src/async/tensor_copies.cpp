#include <ptxx/dsl/async/tensor_copies.hpp>

#include "async/transfers.hpp"

namespace ptxx {

using detail::Builder;
using detail::Intrinsic;
using detail::memory_operand;
using emit::Modifier;
using emit::Opcode;

namespace {

// The vocabulary lists the ranks in order.
Modifier rank_modifier(const AnyTensor& tensor) {
  return static_cast<Modifier>(static_cast<u32>(Modifier::rank_1) + tensor.rank() - 1);
}

// `[map, {x, y}]`.
emit::Operand box_operand(std::string_view call, const AnyTensor& tensor, const Coordinates& start, bool stores) {
  Builder& builder = Builder::current();
  if (start.size() != tensor.rank()) {
    builder.refuse(fmt::format("{} is given {} coordinates for {} dimensions", call, start.size(), tensor.rank()));
  }
  std::vector<emit::Operand> coordinates;
  for (const AnyValue& given : start) {
    if (!is_integer(detail::scalar_in(given))) {
      builder.refuse("a coordinate must be an integer; write convert<T>(x)");
    }
    const detail::Handle coordinate = detail::convert_to(given, Scalar::i32);
    const auto known = static_cast<i32>(builder.constant_bits(coordinate).value_or(0));
    if (stores && known < 0) { builder.refuse(fmt::format("{} cannot start at the negative {}", call, known)); }
    if (coordinates.empty() && static_cast<u32>(known) * tensor.element().size() % bulk_alignment != 0) {
      builder.refuse(fmt::format("{} starts at element {} of a row, which is no multiple of 16 bytes", call, known));
    }
    coordinates.push_back(builder.in_register(coordinate));
  }
  return emit::Operand::group(
      emit::Operand::Kind::address,
      {builder.in_register(tensor.map().value), emit::Operand::group(emit::Operand::Kind::vector, coordinates)});
}

Intrinsic box_load(std::string_view name, const AnyPointer& to, const AnyTensor& from, const Coordinates& start,
                   const PhaseBarrier& barrier) {
  detail::check_pointer(to.address(), Space::shared, from.element(), true, {});
  return {name,
          {Opcode::cp_async_bulk,
           {Modifier::tensor, rank_modifier(from), Modifier::shared_cluster, Modifier::global,
            Modifier::mbarrier_complete_tx_bytes}},
          {memory_operand(to), box_operand(name, from, start, false), memory_operand(barrier.word())}};
}

Intrinsic box_store(std::string_view name, const AnyTensor& to, const Coordinates& start, const AnyPointer& from) {
  if (to.map().read_only) { Builder::current().refuse(fmt::format("{} is given a tensor of const elements", name)); }
  detail::check_pointer(from.address(), Space::shared, to.element(), false, {});
  return {name,
          {Opcode::cp_async_bulk,
           {Modifier::tensor, rank_modifier(to), Modifier::global, Modifier::shared_cta, Modifier::bulk_group}},
          {box_operand(name, to, start, true), memory_operand(from)}};
}

}  // namespace

AnyTensor AnyTensor::parameter(Layout element, u32 rank, bool read_only, Location where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  builder.require_kernel("a kernel's parameter");
  builder.require_target(emit::requirement_of(Modifier::tensor).target, "a tensor map");
  if (rank == 0 || rank > max_tensor_rank) {
    builder.refuse(fmt::format("a tensor has 1 to 5 dimensions, not {}", rank));
  }
  const Builder::Displace at_start{builder, detail::Step::prologue};
  const u32 name = builder.add_parameter(Layout::array(Scalar::u64, tensor_map_bytes / sizeof(u64)));
  if (!builder.function.parameters.empty()) { builder.function.parameters.back().alignment = tensor_map_alignment; }
  const detail::Handle map = builder.fresh(Scalar::u64);
  builder.emit({Opcode::cvta, {Modifier::param}, {emit::Type::u64}}, {builder.operand(map), emit::Operand::named(name)},
               detail::Effect::none, true);
  return {{.value = map, .element = element, .read_only = read_only}, rank};
}

void tensor_load(const AnyPointer& to, const AnyTensor& from, const Coordinates& start, const PhaseBarrier& barrier,
                 Location where) {
  const AtLine at{where};
  box_load("tensor_load", to, from, start, barrier).hinted(from.map()).trace();
}

void tensor_multicast(const AnyPointer& to, const AnyTensor& from, const Coordinates& start,
                      const PhaseBarrier& barrier, const Value<u32>& blocks, Location where) {
  const AtLine at{where};
  box_load("tensor_multicast", to, from, start, barrier).multicast(blocks).hinted(from.map()).trace();
}

void tensor_store(const AnyTensor& to, const Coordinates& start, const AnyPointer& from, Location where) {
  const AtLine at{where};
  box_store("tensor_store", to, start, from).hinted(to.map()).trace();
}

void tensor_reduce(BulkReduction reduction, const AnyTensor& to, const Coordinates& start, const AnyPointer& from,
                   Location where) {
  const AtLine at{where};
  box_store("tensor_reduce", to, start, from).reducing(reduction, to.element()).hinted(to.map()).trace();
}

void tensor_prefetch(const AnyTensor& from, const Coordinates& start, Location where) {
  const AtLine at{where};
  Intrinsic{"tensor_prefetch",
            {Opcode::cp_async_bulk,
             {Modifier::prefetch, Modifier::tensor, rank_modifier(from), Modifier::l2, Modifier::global}},
            {box_operand("tensor_prefetch", from, start, false)}}
      .hinted(from.map())
      .trace();
}

void prefetch_map(const AnyTensor& tensor, Location where) {
  const AtLine at{where};
  Intrinsic{"prefetch_map", {Opcode::prefetch, {Modifier::tensormap}}, {detail::address_operand(tensor.map())}}.trace();
}

AnyPointer swizzled(const AnyPointer& pointer, Swizzle swizzle, Location where) {
  const AtLine at{where};
  if (pointer.space() != Space::shared) { Builder::current().refuse("swizzled needs a pointer to shared memory"); }
  detail::Address moved = pointer.address();
  if (swizzle != Swizzle::none) { moved.value = swizzled_address(moved.value, swizzle); }
  return {detail::Adopt{}, moved};
}

}  // namespace ptxx
