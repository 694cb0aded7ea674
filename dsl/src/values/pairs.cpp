// `f16x2` and `bf16x2`, each of which is one 32-bit word.
#include <ptxx/dsl/intrinsics/half_pairs.hpp>

#include <fmt/core.h>

#include "values/lowering.hpp"

namespace ptxx::detail::plain {
namespace {

Handle word_in(Handle pair) { return Builder::part(pair, Scalar::u32, 0); }

Handle as_pair(Handle word, Layout layout) { return Builder::current().gather(layout, {&word, 1}); }

std::array<Handle, 2> unpacked(Handle pair) {
  Builder& builder = Builder::current();
  const std::optional<Scalar> half = pair.layout().paired();
  if (!half) {
    builder.refuse_soon(fmt::format("this needs an f16x2 or a bf16x2, not {}", pair.layout().name()));
    return {zeroed(Scalar::f16), zeroed(Scalar::f16)};
  }
  const std::array halves{builder.fresh(*half), builder.fresh(*half)};
  builder.emit(
      {Opcode::mov, {}, {emit::Type::b32}},
      {emit::Operand::group(emit::Operand::Kind::vector, {builder.operand(halves[0]), builder.operand(halves[1])}),
       builder.in_register(word_in(pair))},
      Effect::none, true);
  return halves;
}

// These instructions take no immediates.
Handle on_both_halves(Opcode opcode, emit::Modifiers rounding, std::initializer_list<Handle> pairs) {
  Builder& builder = Builder::current();
  const Layout layout = pairs.begin()->layout();
  std::vector<emit::Operand> operands(1);
  for (const Handle pair : pairs) { operands.push_back(builder.in_register(word_in(convert_to(pair, layout)))); }
  const Handle word = builder.fresh(Scalar::u32);
  operands.front() = builder.operand(word);
  builder.emit({opcode, rounding, {pair_type(layout)}}, operands, Effect::none, true);
  return as_pair(word, layout);
}

bool has_instruction(Handle pair, Target for_bf16) {
  return pair.layout().paired() == Scalar::f16 || Builder::current().module.target >= for_bf16;
}

}  // namespace

emit::Type pair_type(Layout pair) { return pair.paired() == Scalar::f16 ? emit::Type::f16x2 : emit::Type::bf16x2; }

Handle packed_halves(Handle low, Handle high) {
  Builder& builder = Builder::current();
  const auto [first, second] = in_common_type(Operation::min, low, high);
  if (!is_half(scalar_in(first))) {
    builder.refuse_soon("pack_halves needs two f16 or two bf16; write convert<f16>(x)");
    return zeroed(Layout::pair_of(Scalar::f16));
  }
  const emit::Operand halves =
      emit::Operand::group(emit::Operand::Kind::vector, {builder.in_register(first), builder.in_register(second)});
  const Handle word = builder.fresh(Scalar::u32);
  builder.emit({Opcode::mov, {}, {emit::Type::b32}}, {builder.operand(word), halves}, Effect::none, true);
  return as_pair(word, Layout::pair_of(scalar_in(first)));
}

Handle low_half_of(Handle pair) { return unpacked(pair)[0]; }

Handle high_half_of(Handle pair) { return unpacked(pair)[1]; }

Handle half_by_half(Operation operation, Handle a, Handle b, Handle (*function)(Operation, Handle, Handle)) {
  const std::array left = unpacked(a);
  const std::array right = unpacked(b);
  const Handle low = function(operation, left[0], right[0]);
  return packed_halves(low, function(operation, left[1], right[1]));
}

Handle pair_operation(Operation operation, Handle a, Handle b) {
  if (operation == Operation::promote) { return a; }
  if (operation == Operation::negate) { return as_pair(word_in(a) ^ 0x80008000U, a.layout()); }
  if (operation > Operation::multiply || !has_instruction(a, sm_90)) { return half_by_half(operation, a, b, operate); }
  const bool contract = Builder::current().options.contract;
  return on_both_halves(float_opcode(operation), contract ? emit::Modifiers{} : emit::Modifiers{Modifier::rn}, {a, b});
}

Handle pair_extreme_or_nan(Opcode opcode, Handle a, Handle b) {
  return on_both_halves(opcode, {Modifier::keep_nan}, {a, b});
}

Handle pair_magnitudes(Handle pair) { return as_pair(word_in(pair) & 0x7fff7fffU, pair.layout()); }

Handle pair_multiply_add(Handle a, Handle b, Handle c) {
  if (has_instruction(a, sm_80)) { return on_both_halves(Opcode::fma, {Modifier::rn}, {a, b, c}); }
  const std::array halves{unpacked(a), unpacked(b), unpacked(c)};
  const Handle low = fused_multiply_add(halves[0][0], halves[1][0], halves[2][0]);
  return packed_halves(low, fused_multiply_add(halves[0][1], halves[1][1], halves[2][1]));
}

}  // namespace ptxx::detail::plain
