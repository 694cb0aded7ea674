// Comparisons and selections.
#include "arithmetic/formats.hpp"
#include "arithmetic/lanewise.hpp"

namespace ptxx::simulator {
namespace {

/// In the order of their modifiers. The unordered ones, which are true for NaN, are the negations of others.
enum class Relation : u8 { equal, different, less, less_or_equal, greater, greater_or_equal, ordered };

template <class T>
Operation relation_operation(Relation relation) {
  switch (relation) {
    case Relation::equal: return lanewise([](T a, T b) { return a == b; });
    case Relation::different: return lanewise([](T a, T b) { return std::is_integral_v<T> ? a != b : a < b || a > b; });
    case Relation::less: return lanewise([](T a, T b) { return a < b; });
    case Relation::less_or_equal: return lanewise([](T a, T b) { return a <= b; });
    case Relation::greater: return lanewise([](T a, T b) { return a > b; });
    case Relation::greater_or_equal: return lanewise([](T a, T b) { return a >= b; });
    default: return lanewise([](T a, T b) { return a < b || a >= b; });
  }
}

constexpr Operation inversion = lanewise([](bool a) { return !a; });

Operation selection(Type type) {
  return (is_wide(type) ? lanewise([](u64 a, u64 b, bool c) { return (a & (0 - u64{c})) | (b & (u64{c} - 1)); })
                        : lanewise([](u32 a, u32 b, bool c) { return (a & (0 - u32{c})) | (b & (u32{c} - 1)); }))
      .moving(3);
}

/// Compares one element of operands 1 and 2.
Slot compare(Builder& builder, Type type, u32 element) {
  using enum emit::Modifier;
  Slot a = builder.source(1, type);
  Slot b = builder.source(2, type);
  if (!is_floating(type)) {
    const std::optional<u32> as_unsigned = builder.take_one_of({lo, ls, hi, hs});
    const auto relation =
        static_cast<Relation>(as_unsigned ? *as_unsigned + 2 : builder.require_one_of({eq, ne, lt, le, gt, ge}));
    return builder.apply(by_integer(type, [&]<class T>(T) { return relation_operation<T>(relation); }), {a, b});
  }
  a = open_float(builder, a, type, element, builder.take(ftz));
  b = open_float(builder, b, type, element, builder.take(ftz));
  const std::optional<u32> negated = builder.take_one_of({neu, equ, geu, gtu, leu, ltu, Modifier::nan});
  const auto relation =
      static_cast<Relation>(negated ? *negated : builder.require_one_of({eq, ne, lt, le, gt, ge, num}));
  const Slot holds = builder.apply(
      by_precision(working_type(type), [&]<class T>(T) { return relation_operation<T>(relation); }), {a, b});
  return negated ? builder.apply(inversion, {holds}) : holds;
}

/// Joins a comparison with operand 3, if the instruction says so.
Slot join_with_predicate(Builder& builder, Slot holds) {
  constexpr std::array joins{lanewise([](bool a, bool b) { return a && b; }).spreading(Spread::bitwise_and),
                             lanewise([](bool a, bool b) { return a || b; }).spreading(Spread::bitwise_or),
                             lanewise([](bool a, bool b) { return a != b; })};
  const std::optional<u32> which = builder.take_one_of({Modifier::and_, Modifier::or_, Modifier::xor_});
  return which ? builder.apply(joins[*which], {holds, builder.source(3, Type::pred)}) : holds;
}

void decode_set_predicate(Builder& builder) {
  const Type type = builder.type();
  const Operand& target = builder.operand(0);
  const Slot holds = compare(builder, type, 0);
  const Slot first = join_with_predicate(builder, holds);
  if (target.kind != Operand::Kind::pair) {
    builder.assign(target, first, Type::pred);
    return;
  }
  const Slot second =
      join_with_predicate(builder, is_packed(type) ? compare(builder, type, 1) : builder.apply(inversion, {holds}));
  builder.assign(target.items.at(1), second, Type::pred);
  builder.assign(target.items.at(0), first, Type::pred);
}

void decode_set(Builder& builder) {
  const Type result = builder.type(0);
  const Type type = builder.type(1);
  u64 truth = result == Type::f32 ? std::bit_cast<u32>(1.0F) : ~u64{0};
  if (is_half(result)) { truth = round_to_half(1, half_exponent_bits(result), Rounding::nearest); }
  const auto element = [&](u32 index) {
    const Slot holds = join_with_predicate(builder, compare(builder, type, index));
    return builder.apply(selection(result), {builder.constant(truth), Slot{}, holds});
  };
  const Slot low = element(0);
  builder.assign(builder.operand(0), is_packed(type) ? pack_halves(builder, low, element(1)) : low, result);
}

void decode_select_by_sign(Builder& builder) {
  const Type type = builder.type(0);
  const bool by_float = builder.type(1) == Type::f32;
  const Slot sign =
      open_float(builder, builder.source(3, builder.type(1)), Type::f32, 0, by_float && builder.take(Modifier::ftz));
  const Slot holds = builder.apply(by_float ? relation_operation<f32>(Relation::greater_or_equal)
                                            : relation_operation<i32>(Relation::greater_or_equal),
                                   {sign, Slot{}});
  builder.assign(builder.operand(0),
                 builder.apply(selection(type), {builder.source(1, type), builder.source(2, type), holds}), type);
}

/// `which` is the position of the modifier in `decode_comparison`'s list. PTX counts zero as normal.
template <class T>
bool is_of_class(T value, u32 which) {
  const std::array classes{std::isfinite(value),
                           std::isinf(value),
                           !std::isnan(value),
                           std::isnan(value),
                           std::isnormal(value) || value == 0,
                           std::fpclassify(value) == FP_SUBNORMAL};
  return classes[which];
}

}  // namespace

bool decode_comparison(Builder& builder) {
  switch (builder.opcode()) {
    case Opcode::setp: decode_set_predicate(builder); break;
    case Opcode::set: decode_set(builder); break;
    case Opcode::selp: builder.map(selection(builder.type())); break;
    case Opcode::slct: decode_select_by_sign(builder); break;
    case Opcode::testp:
      builder.map(
          by_precision(builder.type(),
                       []<class T>(T) { return lanewise([](T a, u32 which) { return is_of_class(a, which); }); }),
          {builder.require_one_of({Modifier::finite, Modifier::infinite, Modifier::number, Modifier::notanumber,
                                   Modifier::normal, Modifier::subnormal})});
      break;
    default: return false;
  }
  return true;
}

}  // namespace ptxx::simulator
