#include "async/transfers.hpp"

#include <ptxx/dsl/async/cluster.hpp>

namespace ptxx::detail::plain {
namespace {

// The type under which the copy engine has the operation, if it does.
std::optional<emit::Type> reduction_type(BulkReduction reduction, Scalar scalar) {
  const bool whole_word = is_integer(scalar) && size_of(scalar) >= sizeof(u32);
  const auto only_if = [](bool has, emit::Type type) { return has ? std::optional{type} : std::nullopt; };
  switch (reduction) {
    case BulkReduction::add:
      return only_if(whole_word || is_float(scalar), scalar == Scalar::i64 ? emit::Type::u64 : arithmetic_type(scalar));
    case BulkReduction::min:
    case BulkReduction::max: return only_if(whole_word || is_half(scalar), arithmetic_type(scalar));
    case BulkReduction::increment:
    case BulkReduction::decrement: return only_if(scalar == Scalar::u32, emit::Type::u32);
    default: return only_if(whole_word, bits_type(scalar));
  }
}

// A tensor's type is in its map, so its elements cannot be taken for others.
bool suits_tensor(Scalar scalar, emit::Type type) {
  return scalar != Scalar::f64 && (!is_signed(scalar) || type == arithmetic_type(scalar));
}

std::string_view space_name(Space space) {
  return space == Space::global ? "global" : space == Space::shared ? "shared" : "another block's shared";
}

}  // namespace

Intrinsic& Intrinsic::multicast(const Value<u32>& blocks) {
  Builder& builder = Builder::current();
  const u64 size = builder.leaf(cluster_size()).bound;
  if (const std::optional<u64> known = blocks.constant_bits(); known && (*known == 0 || *known >> size != 0)) {
    builder.refuse(
        fmt::format("{} is given the blocks {:#b}; set a bit for each rank, of at most {}", name, *known, size));
  }
  mnemonic.modifiers.push_back(Modifier::multicast_cluster);
  // Only halves live in the 16-bit registers that the instruction needs.
  operands.push_back(builder.in_register(reinterpret_as(convert_to(blocks, Scalar::u16), Scalar::f16)));
  return *this;
}

Intrinsic& Intrinsic::reducing(BulkReduction reduction, Layout element) {
  constexpr std::array operations{Modifier::add, Modifier::min,  Modifier::max, Modifier::and_,
                                  Modifier::or_, Modifier::xor_, Modifier::inc, Modifier::dec};
  const Modifier operation = operations.at(static_cast<std::size_t>(reduction));
  const bool is_tensor = mnemonic.modifiers.contains(Modifier::tensor);
  const std::optional<emit::Type> type =
      element.is_scalar() ? reduction_type(reduction, element.scalar()) : std::nullopt;
  if (!type || (is_tensor && !suits_tensor(element.scalar(), *type))) {
    Builder::current().refuse(fmt::format("the hardware has no {} with {} for {}; use atomic operations", name,
                                          emit::spelling(operation), element.name()));
  }
  mnemonic.opcode = Opcode::cp_reduce_async_bulk;
  mnemonic.modifiers.push_back(operation);
  if (is_tensor) { return *this; }
  if (reduction == BulkReduction::add && is_half(element.scalar())) { mnemonic.modifiers.push_back(Modifier::noftz); }
  mnemonic.types.push_back(*type);
  return *this;
}

Intrinsic& Intrinsic::hinted(const Address& global) {
  if (const std::optional<Handle> policy = eviction_policy(global)) {
    mnemonic.modifiers.push_back(Modifier::l2_cache_hint);
    operands.push_back(Builder::current().operand(*policy));
  }
  return *this;
}

void Intrinsic::trace() const {
  Builder& builder = Builder::current();
  builder.emit(mnemonic, operands, Effect::writes);
  builder.require_support(name);
}

void check_direction(std::string_view call, const Address& to, Space target, const Address& from, Space origin) {
  if (to.space != target || from.space != origin) {
    Builder::current().refuse(fmt::format("{} copies from {} to {} memory; the destination comes first", call,
                                          space_name(origin), space_name(target)));
  }
  check_writable(to);
}

}  // namespace ptxx::detail::plain
