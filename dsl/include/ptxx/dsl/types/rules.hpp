// The type rules. Typed code applies them while it compiles, and dynamically typed code while it is traced.
#pragma once

#include <ptxx/dsl/types/layout.hpp>

namespace ptxx::detail {

enum class Category : u8 { scalar, pair, aggregate, dynamic };

// All that the rules need to know about an operand.
struct OperandType {
  Category category = Category::scalar;
  Scalar scalar = Scalar::boolean;
  // The widest device operand that was promoted to make it.
  Scalar origin = Scalar::boolean;
  bool host = false;
  bool non_negative = false;
  // Whether part of it is a function's result, whose code was traced before any operator saw it.
  bool from_call = false;
};

constexpr OperandType plain_type(Scalar scalar, bool host = false) {
  return {.scalar = scalar, .origin = scalar, .host = host, .non_negative = !is_signed(scalar) && !is_float(scalar)};
}

template <class T>
constexpr OperandType plain_type_of(bool host = false) {
  if constexpr (ScalarType<T>) {
    return plain_type(scalar_of<T>, host);
  } else if constexpr (PairType<T>) {
    return {.category = Category::pair, .scalar = scalar_of<decltype(T::low)>, .host = host};
  } else {
    return {.category = std::same_as<T, Dynamic> ? Category::dynamic : Category::aggregate, .host = host};
  }
}

enum class Operation : u8 {
  add,
  subtract,
  multiply,
  divide,
  remainder,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  min,
  max,
  choose,
  negate,
  promote,
  complement,
};

constexpr bool is_shift(Operation operation) {
  return operation == Operation::shift_left || operation == Operation::shift_right;
}
constexpr bool is_comparison(Operation operation) {
  return operation >= Operation::equal && operation <= Operation::greater_equal;
}
constexpr bool picks_an_operand(Operation operation) {
  return operation >= Operation::min && operation <= Operation::choose;
}
// Whether reading a negative operand as unsigned would change the result's meaning.
constexpr bool depends_on_sign(Operation operation) {
  return operation == Operation::divide || operation == Operation::remainder ||
         (operation >= Operation::equal && operation <= Operation::max);
}

#define PTXX_REFUSALS(X)                                                                                          \
  X(not_a_number, "this needs scalars, not aggregates; apply it to their members")                                \
  X(needs_integers, "%, ~, shifts and bitwise operators need integers; write fmod, convert or bit_cast")          \
  X(host_double, "a host double would make this arithmetic f64; write 0.1f rather than 0.1, or convert<f64>")     \
  X(mixed_halves, "f16 and bf16 have no common type; convert one of them")                                        \
  X(mixed_pairs, "a pair has only arithmetic with its own type; write pack_halves, low_half or high_half")        \
  X(mixed_signs, "a possibly negative value is compared with or divided by an unsigned one; convert one of them") \
  X(float_to_integer, "a float does not become an integer by itself; write convert<T>(x)")                        \
  X(narrowing, "this store would lose bits; write convert<T>(x) if that is meant")                                \
  X(different_types, "these types differ, and aggregates do not convert; build the value member by member")

#define PTXX_ENUMERATOR(name, message) name,
enum class Refusal : u8 { none, PTXX_REFUSALS(PTXX_ENUMERATOR) };

#define PTXX_CASE(name, message) \
  case Refusal::name: return message;
constexpr std::string_view explain(Refusal refusal) {
  switch (refusal) {
    PTXX_REFUSALS(PTXX_CASE)
    default: return {};
  }
}

#define PTXX_ASSERTION(name, message) static_assert(Found != Refusal::name, "ptxx: " message);
template <Refusal Found>
struct Allowed : std::true_type {
  PTXX_REFUSALS(PTXX_ASSERTION)
};

#undef PTXX_REFUSALS
#undef PTXX_ENUMERATOR
#undef PTXX_CASE
#undef PTXX_ASSERTION

struct Typing {
  Refusal refusal = Refusal::none;
  // What the operands convert to first.
  Scalar common = Scalar::i32;
  OperandType result = plain_type(Scalar::i32);
};

constexpr Scalar promoted(Scalar scalar) { return scalar < Scalar::i32 ? Scalar::i32 : scalar; }
// The enumerators are in the order of C++'s conversion ranks.
constexpr Scalar higher_rank(Scalar a, Scalar b) { return a < b ? b : a; }

constexpr Refusal refusal_of(Operation operation, OperandType a, OperandType b, Scalar common) {
  const auto either = [&](auto test) { return test(a, b) || test(b, a); };
  const bool bitwise = operation >= Operation::remainder && operation <= Operation::shift_right;
  if ((bitwise || operation == Operation::complement) && is_float(higher_rank(a.scalar, b.scalar))) {
    return Refusal::needs_integers;
  }
  if (either([](OperandType x, OperandType y) {
        return x.host && x.scalar == Scalar::f64 && !y.host && is_float(y.scalar) && y.scalar != Scalar::f64;
      })) {
    return Refusal::host_double;
  }
  if (is_half(a.scalar) && is_half(b.scalar) && a.scalar != b.scalar) { return Refusal::mixed_halves; }
  const bool may_be_negative = either([](OperandType x, OperandType) { return !x.host && !x.non_negative; });
  const bool as_unsigned = is_integer(common) && !is_signed(common);
  return depends_on_sign(operation) && as_unsigned && may_be_negative ? Refusal::mixed_signs : Refusal::none;
}

// A host `int` or `float` does not widen the origin, so that `byte + 1` can be stored in a byte.
constexpr Scalar origin_of(OperandType a, OperandType b, Scalar common) {
  if (a.host && b.host) { return common; }
  const Scalar origin = higher_rank(a.host ? Scalar::boolean : a.origin, b.host ? Scalar::boolean : b.origin);
  return size_of(common) <= size_of(Scalar::i32) && is_float(origin) == is_float(common) ? origin : common;
}

constexpr bool stays_non_negative(Operation operation, OperandType a, OperandType b) {
  switch (operation) {
    case Operation::bit_and: return a.non_negative || b.non_negative;
    case Operation::shift_right: return a.non_negative;
    case Operation::bit_or:
    case Operation::bit_xor:
    case Operation::promote:
    case Operation::min:
    case Operation::max:
    case Operation::choose: return a.non_negative && b.non_negative;
    default: return false;
  }
}

// C++'s usual arithmetic conversions, less what it lets slip. A unary operation passes its operand twice.
constexpr Typing operation_rule(Operation operation, OperandType a, OperandType b) {
  if (a.category == Category::dynamic || b.category == Category::dynamic) {
    return {.result = is_comparison(operation) ? plain_type(Scalar::boolean) : plain_type_of<Dynamic>()};
  }
  if (a.category == Category::aggregate || b.category == Category::aggregate) {
    if (operation != Operation::choose) { return {.refusal = Refusal::not_a_number}; }
    return {.refusal = a.category == b.category ? Refusal::none : Refusal::different_types,
            .result = {.category = Category::aggregate}};
  }
  if (a.category == Category::pair || b.category == Category::pair) {
    const bool arithmetic =
        operation <= Operation::divide || (operation >= Operation::min && operation <= Operation::promote);
    const bool allowed = arithmetic && a.category == b.category && a.scalar == b.scalar;
    const Scalar half = a.category == Category::pair ? a.scalar : b.scalar;
    return {allowed ? Refusal::none : Refusal::mixed_pairs, half, {.category = Category::pair, .scalar = half}};
  }
  const OperandType other = is_shift(operation) ? a : b;
  const bool keeps_type = picks_an_operand(operation) && a.scalar == b.scalar;
  const Scalar common = keeps_type ? a.scalar : promoted(higher_rank(a.scalar, other.scalar));
  OperandType result = plain_type(is_comparison(operation) ? Scalar::boolean : common);
  if (!is_comparison(operation)) {
    result.origin = origin_of(a, other, common);
    result.non_negative = result.non_negative || stays_non_negative(operation, a, b);
  }
  return {refusal_of(operation, a, b, common), common, result};
}

// Whether a value may be stored as `to` with no `convert`. A host value must also fit, which tracing checks.
constexpr Refusal store_rule(OperandType from, OperandType to) {
  if (from.category == Category::dynamic || to.category == Category::dynamic) { return Refusal::none; }
  if (from.category != to.category) { return Refusal::different_types; }
  if (from.category == Category::aggregate || from.scalar == to.scalar) { return Refusal::none; }
  if (from.category == Category::pair) { return Refusal::different_types; }
  if (is_float(from.scalar) && !is_float(to.scalar)) { return Refusal::float_to_integer; }
  if (from.host || from.origin == to.scalar || is_float(from.scalar) != is_float(to.scalar)) { return Refusal::none; }
  const bool fits = is_float(to.scalar) ? size_of(from.origin) < size_of(to.scalar)
                                        : is_integer(to.scalar) && size_of(from.origin) <= size_of(to.scalar);
  return fits ? Refusal::none : Refusal::narrowing;
}

// How `target op= value` sees its right side: a wide host integer must fit the target, rather than widen it.
// Dividing keeps it as it is where its sign would change the result, so that the rule against mixed signs applies.
constexpr OperandType update_operand(Operation operation, OperandType target, OperandType value) {
  if (operation_rule(operation, target, value).refusal == Refusal::mixed_signs) { return value; }
  const bool too_wide = target.category == Category::scalar && is_integer(target.scalar) && value.host &&
                        is_integer(value.scalar) && size_of(value.scalar) > size_of(promoted(target.scalar));
  return too_wide ? plain_type(promoted(target.scalar), true) : value;
}

}  // namespace ptxx::detail
