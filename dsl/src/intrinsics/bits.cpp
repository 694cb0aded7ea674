#include <ptxx/dsl/intrinsics/bits.hpp>

#include <fmt/core.h>

#include "values/lowering.hpp"

namespace ptxx::detail::plain {
namespace {

u32 width_of(Handle x) { return 8 * x.layout().size(); }

Handle inverted(Handle x) {
  const Handle bits = unsigned_bits(x);
  return convert_to(~bits, bits.layout());
}

Handle as_word(Handle count) { return convert_to(unsigned_bits(+count), Scalar::u32); }

Handle funnelled(Modifier direction, Handle low, Handle high, Handle count) {
  const std::array words{coerced(low, Scalar::u32, {}), coerced(high, Scalar::u32, {}), as_word(count)};
  return Builder::current().compute(Scalar::u32, {Opcode::shf, {direction, Modifier::wrap}, {emit::Type::b32}},
                                    {words[0], words[1], words[2]});
}

Handle rotated(Modifier direction, Handle x, Handle count) {
  const Handle bits = unsigned_bits(x);
  if (width_of(x) == 32) { return convert_to(funnelled(direction, bits, bits, count), x.layout()); }
  const Handle places = as_word(count) & (width_of(x) - 1);
  const Handle rest = width_of(x) - places;
  const bool left = direction == Modifier::l;
  return convert_to(bits << (left ? places : rest) | bits >> (left ? rest : places), x.layout());
}

}  // namespace

Handle leading_ones(Handle x) { return leading_zeros(inverted(x)); }

Handle trailing_ones(Handle x) { return trailing_zeros(inverted(x)); }

Handle significant_bits(Handle x) { return as_count(bounded(static_cast<i32>(width_of(x)) - leading_zeros(x), 64)); }

Handle is_power_of_two(Handle x) { return count_ones(x) == 1; }

// For zero the shift is over-wide, which gives zero.
Handle power_of_two_below(Handle x) {
  return convert_to(convert_to(evaluate(1), promoted(scalar_in(x))) << (significant_bits(x) - 1), x.layout());
}

Handle power_of_two_above(Handle x) {
  const Handle bits = unsigned_bits(x);
  const Handle one = convert_to(evaluate(1), bits.layout());
  return convert_to(one << significant_bits(convert_to(max(bits, one) - one, bits.layout())), x.layout());
}

Handle reversed_bytes(Handle x) {
  const Handle bits = unsigned_bits(x);
  const auto swapped = [](Handle word, u32 selector) { return byte_permute(convert<u32>(word), 0U, selector); };
  switch (x.layout().size()) {
    case sizeof(u16): return convert_to(swapped(bits, 0x4401), x.layout());
    case sizeof(u32): return convert_to(swapped(bits, 0x0123), x.layout());
    case sizeof(u64): {
      const std::vector<Handle> words = to_words(bits, sizeof(u32));
      const std::array<Handle, 2> reversed{swapped(words[1], 0x0123), swapped(words[0], 0x0123)};
      return from_words(x.layout(), reversed, sizeof(u32));
    }
    default: return x;
  }
}

Handle rotated_left(Handle x, Handle count) { return rotated(Modifier::l, x, count); }

Handle rotated_right(Handle x, Handle count) { return rotated(Modifier::r, x, count); }

Handle funnelled_left(Handle low, Handle high, Handle count) { return funnelled(Modifier::l, low, high, count); }

Handle funnelled_right(Handle low, Handle high, Handle count) { return funnelled(Modifier::r, low, high, count); }

Handle extracted_field(Handle x, Handle start, Handle length) {
  const Scalar scalar = integer_of_size(std::max<u32>(unsigned_bits(x).layout().size(), 4), is_signed(scalar_in(x)));
  const std::array sources{convert_to(x, scalar), as_word(start), as_word(length)};
  Handle field = Builder::current().compute(scalar, {Opcode::bfe, {}, {arithmetic_type(scalar)}},
                                            {sources[0], sources[1], sources[2]});
  if (const std::optional<u64> bits = sources[2].constant_bits(); bits && *bits < 64 && !is_signed(scalar)) {
    field = bounded(field, (u64{1} << *bits) - 1);
  }
  return convert_to(field, x.layout());
}

Handle inserted_field(Handle x, Handle field, Handle start, Handle length) {
  const Scalar scalar = integer_of_size(std::max<u32>(unsigned_bits(x).layout().size(), 4));
  const std::array sources{convert_to(field | 0, scalar), convert_to(x, scalar), as_word(start), as_word(length)};
  return convert_to(Builder::current().compute(scalar, {Opcode::bfi, {}, {bits_type(scalar)}},
                                               {sources[0], sources[1], sources[2], sources[3]}),
                    x.layout());
}

Handle wide_product(Handle a, Handle b) {
  const auto [left, right] = in_common_type(Operation::remainder, a, b);
  if (width_of(left) == 64) {
    Builder::current().refuse_soon("there is no 128-bit type; write a * b and mul_hi(a, b)");
  }
  const Scalar wide = integer_of_size(sizeof(u64), is_signed(scalar_in(left)));
  const Handle first = convert_to(left, wide);
  return first * convert_to(right, wide);
}

Handle dot_of_bytes(Handle a, Handle b, Handle sum) {
  Builder& builder = Builder::current();
  for (const Handle operand : {a, b, sum}) {
    if (width_of(unsigned_bits(operand)) != 32) {
      builder.refuse_soon(fmt::format("dot_bytes needs 32-bit integers, not {}", operand.layout().name()));
    }
  }
  return builder.compute(
      scalar_in(sum), {Opcode::dp4a, {}, {arithmetic_type(scalar_in(a)), arithmetic_type(scalar_in(b))}}, {a, b, sum});
}

}  // namespace ptxx::detail::plain
