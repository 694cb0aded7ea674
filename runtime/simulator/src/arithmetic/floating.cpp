// Floating-point arithmetic. The approximate instructions are computed accurately, which is within their error.
#include "arithmetic/formats.hpp"
#include "arithmetic/lanewise.hpp"

namespace ptxx::simulator {
namespace {

/// `a * b + c` for 16-bit values, rounded to odd so that rounding it again is as good as rounding once.
f64 fused_for_halves(f64 a, f64 b, f64 c) {
  const f64 exact_product = a * b;
  const f64 total = exact_product + c;
  const f64 from_c = total - exact_product;
  const f64 error = (exact_product - (total - from_c)) + (c - from_c);
  if (!std::isfinite(total) || error == 0 || (std::bit_cast<u64>(total) & 1) != 0) { return total; }
  return std::nextafter(total, std::copysign(HUGE_VAL, error));
}

template <class T>
Operation extreme_operation(Builder& builder) {
  const bool is_maximum = builder.opcode() == Opcode::max;
  if (builder.take(Modifier::keep_nan)) {
    return is_maximum
               ? lanewise([](T a, T b) { return std::isunordered(a, b) ? canonical(a + b) : extreme(a, b, true); })
               : lanewise([](T a, T b) { return std::isunordered(a, b) ? canonical(a + b) : extreme(a, b, false); });
  }
  return is_maximum ? lanewise([](T a, T b) { return extreme(a, b, true); })
                    : lanewise([](T a, T b) { return extreme(a, b, false); });
}

template <class T>
Operation float_operation(Builder& builder) {
  switch (builder.opcode()) {
    case Opcode::add: return lanewise([](T a, T b) { return canonical(a + b); });
    case Opcode::sub: return lanewise([](T a, T b) { return canonical(a - b); });
    case Opcode::mul: return lanewise([](T a, T b) { return canonical(a * b); });
    case Opcode::div: return lanewise([](T a, T b) { return canonical(a / b); });
    case Opcode::mad:
    case Opcode::fma: return lanewise([](T a, T b, T c) { return canonical(std::fma(a, b, c)); });
    case Opcode::min:
    case Opcode::max: return extreme_operation<T>(builder);
    case Opcode::neg: return lanewise([](T a) { return canonical(-a); });
    case Opcode::abs: return lanewise([](T a) { return canonical(std::abs(a)); });
    case Opcode::copysign: return lanewise([](T sign, T a) { return std::copysign(a, sign); });
    case Opcode::rcp: return lanewise([](T a) { return canonical(1 / a); });
    case Opcode::sqrt: return lanewise([](T a) { return canonical(std::sqrt(a)); });
    case Opcode::rsqrt: return lanewise([](T a) { return canonical(1 / std::sqrt(a)); });
    case Opcode::sin: return lanewise([](T a) { return canonical(std::sin(a)); });
    case Opcode::cos: return lanewise([](T a) { return canonical(std::cos(a)); });
    case Opcode::lg2: return lanewise([](T a) { return canonical(std::log2(a)); });
    case Opcode::ex2: return lanewise([](T a) { return canonical(std::exp2(a)); });
    case Opcode::tanh: return lanewise([](T a) { return canonical(std::tanh(a)); });
    default: return {};
  }
}

/// `.ftz` judges a result as rounded with no limit on the exponent, so even one that rounds up to a normal may vanish.
f32 flushed_if_tiny(f32 rounded, f64 precise) {
  return std::abs(static_cast<f32>(precise * 0x1p64)) < 0x1p-62F ? std::copysign(0.0F, rounded) : canonical(rounded);
}

/// The operations whose tiny results can be inexact.
Operation flushing_operation(Opcode opcode) {
  switch (opcode) {
    case Opcode::mul: return lanewise([](f32 a, f32 b) { return flushed_if_tiny(a * b, f64{a} * b); });
    case Opcode::div: return lanewise([](f32 a, f32 b) { return flushed_if_tiny(a / b, f64{a} / b); });
    case Opcode::mad:
    case Opcode::fma:
      return lanewise([](f32 a, f32 b, f32 c) { return flushed_if_tiny(std::fma(a, b, c), f64{a} * b + c); });
    default: return {};
  }
}

Operation choose_float_operation(Builder& builder, Type type) {
  const bool approximates = builder.take(Modifier::approx);
  builder.ignore({Modifier::full});
  if (is_half(type) && builder.opcode() == Opcode::fma) {
    return lanewise([](f64 a, f64 b, f64 c) { return fused_for_halves(a, b, c); });
  }
  // This one multiplies by a reciprocal, which is zero for the largest divisors.
  if (approximates && type == Type::f32 && builder.opcode() == Opcode::div) {
    return lanewise(
        [](f32 a, f32 b) { return canonical(std::abs(b) > 0x1p126F ? a * std::copysign(0.0F, b) : a / b); });
  }
  if (const Operation flushing = flushing_operation(builder.opcode());
      flushing.apply != nullptr && type == Type::f32 && builder.take(Modifier::ftz)) {
    return flushing;
  }
  return by_precision(working_type(type), [&]<class T>(T) { return float_operation<T>(builder); });
}

}  // namespace

bool decode_floating(Builder& builder) {
  if (builder.type_count() == 0 || !is_floating(builder.type())) { return false; }
  const Type type = builder.type();
  const Operation operation = choose_float_operation(builder, type);
  builder.require(operation.apply != nullptr && builder.type_count() == 1 &&
                  (is_half(type) || type == Type::f32 || type == Type::f64));
  const FloatOptions options = take_float_options(builder);
  const auto compute_element = [&](u32 element) {
    std::array<Slot, max_sources> sources;
    for (u32 index = 0; index < operation.arity; ++index) {
      sources[index] = open_float(builder, builder.source(index + 1, type), type, element, options.flushes);
    }
    return close_float(builder,
                       builder.apply_to(operation, std::span{sources}.first(operation.arity), options.rounding), type,
                       options);
  };
  const Slot low = compute_element(0);
  builder.assign(builder.operand(0), is_packed(type) ? pack_halves(builder, low, compute_element(1)) : low, type);
  return true;
}

}  // namespace ptxx::simulator
