#include <ptxx/collectives/items.hpp>
#include <ptxx/collectives/operators.hpp>

#include <fmt/core.h>

#include <limits>

namespace ptxx {
namespace {

// The value of an integer type that is above, or below, all others.
AnyValue integer_extreme(Layout layout, bool highest) {
  const u32 bits = 8 * layout.size();
  const u64 lowest = is_signed(layout.scalar()) ? u64{1} << (bits - 1) : 0;
  return convert(highest ? ~lowest : lowest, layout);
}

AnyValue neutral_value(Builtin which, Layout layout) {
  if (const std::optional<Scalar> half = layout.paired()) {
    const AnyValue each = neutral_value(which, *half);
    return pack_halves(each, each);
  }
  if (!layout.is_scalar()) {
    throw_trace_error(fmt::format("the operators in ops need scalars, not {}; write a lambda", layout.name()));
  }
  const bool floating = is_float(layout.scalar());
  constexpr f32 infinity = std::numeric_limits<f32>::infinity();
  switch (which) {
    case Builtin::plus: return floating ? AnyValue{convert(-0.0F, layout)} : zero_of(layout);
    case Builtin::multiplies: return convert(1, layout);
    case Builtin::minimum: return floating ? AnyValue{convert(infinity, layout)} : integer_extreme(layout, true);
    case Builtin::maximum: return floating ? AnyValue{convert(-infinity, layout)} : integer_extreme(layout, false);
    case Builtin::bit_and: return convert(-1, layout);
    default: return zero_of(layout);
  }
}

}  // namespace

AnyValue apply_builtin(Builtin which, const AnyValue& a, const AnyValue& b) {
  const bool bitwise = which == Builtin::bit_and || which == Builtin::bit_or || which == Builtin::bit_xor;
  if (bitwise && a.layout().is_scalar() && is_float(a.layout().scalar())) {
    throw Error(ErrorKind::type, "ops::bit_and, bit_or and bit_xor need integers; bit_cast the floats first");
  }
  switch (which) {
    case Builtin::plus: return ops::plus(a, b);
    case Builtin::multiplies: return ops::multiplies(a, b);
    case Builtin::minimum: return ops::minimum(a, b);
    case Builtin::maximum: return ops::maximum(a, b);
    case Builtin::bit_and: return ops::bit_and(a, b);
    case Builtin::bit_or: return ops::bit_or(a, b);
    case Builtin::bit_xor: return ops::bit_xor(a, b);
    case Builtin::minus: return ops::minus(a, b);
    case Builtin::less: return ops::less(a, b);
    case Builtin::greater: return ops::greater(a, b);
    case Builtin::equal_to: return ops::equal_to(a, b);
    default: throw_trace_error("Builtin::none is not an operator");
  }
}

AnyValue Combine::operator()(const AnyValue& a, const AnyValue& b) const {
  if (builtin_ == Builtin::none) { return coerce(call_(object_, a, b), a.layout()); }
  return convert(apply_builtin(builtin_, a, b), a.layout());
}

AnyValue Combine::where(const AnyValue& condition, const AnyValue& a, const AnyValue& b,
                        const AnyValue& otherwise) const {
  if (const std::optional<u64> known = condition.constant_bits()) { return *known != 0 ? (*this)(a, b) : otherwise; }
  return select(condition, [&] { return (*this)(a, b); }, otherwise);
}

// A tree has a shorter chain of dependent operations than a loop, and loses less to rounding.
AnyValue Combine::fold(std::span<const AnyValue> items) const {
  const Layout layout = collectives::item_layout(items);
  if (items.size() == 1) { return convert(items.front(), layout); }
  const AnyValue first = fold(items.first(items.size() / 2));
  return (*this)(first, fold(items.subspan(items.size() / 2)));
}

Partial Combine::nothing(Layout layout) const {
  return is_monoid(builtin_) ? Partial{neutral_value(builtin_, layout)} : Partial{zero_of(layout), false};
}

AnyValue Combine::identity(Layout layout) const {
  if (!is_monoid(builtin_)) {
    throw_trace_error("this operator has no known identity; pass an initial value after it");
  }
  return builtin_ == Builtin::plus ? zero_of(layout) : neutral_value(builtin_, layout);
}

Partial Combine::only_if(const AnyValue& condition, const AnyValue& value) const {
  if (!is_monoid(builtin_)) { return {value, condition}; }
  const AnyValue neutral = neutral_value(builtin_, value.layout());
  return {select(condition, value, neutral)};
}

AnyValue Combine::append(const Partial& before, const AnyValue& item) const {
  const std::optional<u64> known = before.value.constant_bits();
  if (known && is_monoid(builtin_) && known == neutral_value(builtin_, item.layout()).constant_bits()) { return item; }
  return where(before.present, before.value, item, item);
}

Partial Combine::join(const Partial& before, const Partial& after) const {
  if (after.present.constant_bits() == 1) { return {append(before, after.value)}; }
  const AnyValue either = select(after.present, after.value, before.value);
  return {where(before.present && after.present, before.value, after.value, either), before.present || after.present};
}

}  // namespace ptxx
