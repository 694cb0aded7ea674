// Floating-point arithmetic.
#include "values/lowering.hpp"

namespace ptxx::detail::plain {

Opcode float_opcode(Operation operation) {
  switch (operation) {
    case Operation::add: return Opcode::add;
    case Operation::subtract: return Opcode::sub;
    case Operation::multiply: return Opcode::mul;
    default: return Opcode::div;
  }
}

Handle float_operation(Operation operation, Handle a, Handle b) {
  Builder& builder = Builder::current();
  const Scalar scalar = scalar_in(a);
  switch (operation) {
    case Operation::promote: return a;
    case Operation::min: return choose(compare_numbers(Operation::less, b, a), b, a);
    case Operation::max: return choose(compare_numbers(Operation::less, a, b), b, a);
    case Operation::negate:
      if (is_half(scalar)) { return bit_cast(convert<u16>(bit_cast<u16>(a) ^ 0x8000), scalar); }
      return builder.compute(scalar, {Opcode::neg, {}, {arithmetic_type(scalar)}}, {a});
    default: break;
  }
  const bool divides = operation == Operation::divide;
  // An f32 has more than twice a half's digits, so rounding twice gives what rounding once would.
  if (is_half(scalar) && (divides || (scalar == Scalar::bf16 && builder.module.target < sm_90))) {
    const Handle left = convert_to(a, Scalar::f32);
    return convert_to(float_operation(operation, left, convert_to(b, Scalar::f32)), scalar);
  }
  // Naming the rounding stops ptxas from fusing a product into a sum.
  const emit::Modifiers rounding =
      builder.options.contract && !divides ? emit::Modifiers{} : emit::Modifiers{Modifier::rn};
  return builder.compute(scalar, {float_opcode(operation), rounding, {arithmetic_type(scalar)}}, {a, b});
}

}  // namespace ptxx::detail::plain
