// Integer division. ptxas divides in full even by a constant, so that becomes a multiplication here.
#include <bit>

#include "values/lowering.hpp"

namespace ptxx::detail::plain {
namespace {

__extension__ using Wide = unsigned __int128;

Handle like(Handle value, Wide bits) { return Builder::current().constant(scalar_in(value), static_cast<u64>(bits)); }

Handle unsigned_quotient(Handle x, u64 divisor, u64 bound) {
  if (std::has_single_bit(divisor)) { return x >> std::countr_zero(divisor); }
  const u32 width = 8 * x.layout().size();
  const u32 shift = static_cast<u32>(std::bit_width(divisor)) - 1;
  const Wide scale = Wide{1} << (width + shift);
  const Wide reciprocal = scale / divisor + 1;
  if ((reciprocal * divisor - scale) * bound < scale) { return high_product(x, like(x, reciprocal)) >> shift; }
  // The reciprocal needs one bit more than the type has. Its top bit is added apart, in a way that cannot overflow.
  const Wide excess = (Wide{2} << shift) - divisor;
  const Handle estimate = high_product(x, like(x, (excess << width) / divisor + 1));
  return (((x - estimate) >> 1) + estimate) >> shift;
}

Handle signed_quotient(Handle x, i64 divisor) {
  const u64 magnitude = divisor < 0 ? 0 - static_cast<u64>(divisor) : static_cast<u64>(divisor);
  Handle quotient = x;
  if (magnitude != 1) {
    const u32 width = 8 * x.layout().size();
    const u32 shift = static_cast<u32>(std::bit_width(magnitude - 1)) - 1;
    // As a signed number this reciprocal is 2^width too small, which adding x makes up for.
    const Handle reciprocal = like(x, (Wide{1} << (width + shift)) / magnitude + 1);
    quotient = ((high_product(x, reciprocal) + x) >> shift) - (x >> (width - 1));
  }
  return divisor < 0 ? Handle{-quotient} : quotient;
}

Handle divide_by_constant(Operation operation, Handle x, u64 divisor) {
  const Leaf leaf = Builder::current().leaf(x);
  const Scalar scalar = leaf.type.scalar;
  const bool remainder = operation == Operation::remainder;
  if (is_signed(scalar) && (leaf.bound == unbounded || static_cast<i64>(divisor) < 0)) {
    const Handle quotient = signed_quotient(x, static_cast<i64>(divisor));
    return remainder ? Handle{x - quotient * like(x, divisor)} : quotient;
  }
  if (leaf.bound < divisor) { return remainder ? x : like(x, 0); }
  if (remainder && std::has_single_bit(divisor)) { return x & like(x, divisor - 1); }
  const Handle quotient =
      retyped(unsigned_quotient(retyped(x, integer_of_size(size_of(scalar))), divisor, leaf.bound), scalar);
  return remainder ? bounded(x - quotient * like(x, divisor), divisor - 1) : bounded(quotient, leaf.bound / divisor);
}

}  // namespace

// PTX leaves division by zero open. All ones is what the hardware tends to give, and here it is certain.
Handle integer_division(Operation operation, Handle a, Handle b) {
  const Handle all_ones = like(a, ~u64{0});
  if (const std::optional<u64> divisor = b.constant_bits()) {
    return *divisor == 0 ? all_ones : divide_by_constant(operation, a, *divisor);
  }
  const Scalar scalar = scalar_in(a);
  const Opcode opcode = operation == Operation::divide ? Opcode::div : Opcode::rem;
  const Handle result = Builder::current().compute(scalar, {opcode, {}, {arithmetic_type(scalar)}}, {a, b});
  return choose(b, result, all_ones);
}

}  // namespace ptxx::detail::plain
